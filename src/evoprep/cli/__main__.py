"""``python -m evoprep.cli`` is the command ``evoprep``."""

from evoprep.cli.commands import main

main()
