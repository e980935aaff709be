# evoprep: how should a table's features be prepared before classifying?
# The workflow is imported as a module, because an included file cannot set the default target.


module evoprep:
    snakefile:
        "workflow/Snakefile"
    config:
        config


use rule * from evoprep


onstart:
    evoprep.onstart()


onsuccess:
    evoprep.onsuccess()


evoprep.print_closing_lines()
