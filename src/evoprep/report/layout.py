"""Where the templates are. Rule files import this module, so it stays light."""

import hashlib
from pathlib import Path

TEMPLATES = Path(__file__).parent / "templates"


def template_fingerprint(*packages: str) -> str:
    """Hash the shared templates, and those in packages such as ``evoprep.compare``.

    A rule has this among its params, so that an edit to a template redraws its page.
    """
    folders = [Path(__file__).parents[2].joinpath(*name.split(".")) for name in packages]
    files = [*TEMPLATES.iterdir(), *(file for each in folders for file in each.glob("*.html"))]
    return hashlib.sha256(b"\0".join(map(Path.read_bytes, sorted(files)))).hexdigest()[:16]
