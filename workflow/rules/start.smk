# What happens before the first job of a real run.

from evoprep.core.folder import claim_folder


onstart:
    stop_polling()
    with plain_errors():
        claim_folder(located("results"), executor_name())
        supplier()
