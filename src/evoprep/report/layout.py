"""Where the page's templates are. Rule files import this, so it stays light."""

import hashlib
from pathlib import Path

TEMPLATES = Path(__file__).parent / "templates"


def template_fingerprint() -> str:
    """Identify the templates, so that an edit to one redraws the page."""
    text = b"\0".join(path.read_bytes() for path in sorted(TEMPLATES.iterdir()))
    return hashlib.sha256(text).hexdigest()[:16]
