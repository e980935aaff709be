# evoprep: how should a table's features be prepared before classifying?


include: "workflow/Snakefile"


start_from("all")
