"""Where the Snakefile and its folders lie: inside an installed wheel, or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

PIPELINE = _PACKAGE / "pipeline" if (_PACKAGE / "pipeline").is_dir() else _PACKAGE.parents[1]
