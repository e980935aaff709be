"""Seeds that depend on what a run is, never on when or where it runs."""

import hashlib
from numbers import Integral
from typing import Any

# scikit-learn's integer states lie below this. Added to a study's seed, it gives the state with
# which an estimator repeats that run.
STORED = 2**32


def derive_seed(seed: int, *keys: str | int) -> int:
    """Return a 32-bit seed for the run that ``keys`` name."""
    text = "\0".join(str(part) for part in (seed, *keys))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4])


def is_stored(random_state: Any) -> bool:
    return isinstance(random_state, Integral) and int(random_state) >= STORED


def search_seed(random_state: Any) -> int:
    """Draw a seed from an estimator's ``random_state``, or take a stored run's as it is."""
    from sklearn.utils import check_random_state  # the workflow's smallest jobs do without it

    if is_stored(random_state):
        return int(random_state) % STORED
    return int(check_random_state(random_state).randint(2**31))


def unseeded(estimator: Any) -> list[str]:
    """Name each ``random_state`` that is left at None, in an estimator and in its parts."""
    parameters = estimator.get_params().items()
    return [k for k, x in parameters if k.rpartition("__")[2] == "random_state" and x is None]
