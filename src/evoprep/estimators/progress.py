"""What an estimator prints during ``fit``, as far as its ``verbose`` asks."""

from time import monotonic

from evoprep.estimators.parameters import BOOLEAN, whole

VERBOSE = whole(0) | BOOLEAN
_PAUSE = 1.0  # At verbose=1, this many seconds pass between lines.


class Progress:
    """Prints nothing at ``verbose=0``, about a line a second at 1, and every step from 2 up."""

    def __init__(self, name: str = "", verbose: int = 0) -> None:
        self._name, self.verbose = name, verbose
        self._start, self._due = monotonic(), -float("inf")

    def say(self, text: str) -> None:
        """Print a line that ``verbose=1`` never leaves out, such as a stage or the result."""
        if self.verbose:
            print(f"[{self._name} {monotonic() - self._start:.1f} s] {text}", flush=True)

    def step(self, unit: str, done: int, total: int | None = None, **figures: float) -> None:
        """Report a step, as in "generation 3 of 50: loss 0.1234". The first and last are shown."""
        if self.verbose > 1 or (self.verbose and (done == total or monotonic() >= self._due)):
            self._due = monotonic() + _PAUSE
            place = f"{unit} {done}" if total is None else f"{unit} {done} of {total}"
            texts = [
                f"{name.replace('_', ' ')} {value:{'.4g' if isinstance(value, float) else ''}}"
                for name, value in figures.items()
            ]
            self.say(f"{place}: {', '.join(texts)}" if texts else place)


SILENT = Progress()
