"""The threads that an estimator's ``n_jobs`` asks for."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral
from typing import NamedTuple

from evoprep.estimators.parameters import NONE, Rule

N_JOBS = Rule(lambda x: isinstance(x, Integral) and x != 0, "a whole number other than 0") | NONE


class Threads(NamedTuple):
    size: int = 1
    map: Callable = map


ONE_THREAD = Threads()


@contextmanager
def threads_for(n_jobs: int | None) -> Iterator[Threads]:
    from joblib import effective_n_jobs  # Jobs that use no threads need not load it.

    with ThreadPoolExecutor(size := effective_n_jobs(n_jobs)) as pool:
        yield Threads(size, pool.map) if size > 1 else ONE_THREAD
