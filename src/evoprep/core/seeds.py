"""Seeds that depend on what a run is, never on when or where it runs."""

import hashlib


def derive_seed(seed: int, *keys: str | int) -> int:
    """Return a 32-bit seed for the run that ``keys`` name."""
    text = "\0".join(str(part) for part in (seed, *keys))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4])
