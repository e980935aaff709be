import re

import numpy as np
import pytest

from evoprep import GPClassifier
from evoprep.estimators import progress

X = np.random.default_rng(0).normal(size=(60, 3))
y = (X[:, 0] > X[:, 1]).astype(int)


def lines(capsys):
    return [line.split("] ")[1] for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(("verbose", "shown"), [(0, []), (1, [0, 4, 8, 9]), (2, range(10))])
def test_steps_are_shown_never_once_a_second_or_always(verbose, shown, monkeypatch, capsys):
    step = 0
    monkeypatch.setattr(progress, "monotonic", lambda: step / 4)
    printer = progress.Progress("Name", verbose)
    for step in range(10):
        printer.step("round", step, 9, best_loss=1 / 3, terms=12345)
    assert lines(capsys) == [f"round {n} of 9: best loss 0.3333, terms 12345" for n in shown]


@pytest.mark.parametrize("preset", ["modern", "paper"])
def test_a_verbose_classifier_prints_its_history_and_finds_the_same(preset, capsys):
    quiet = GPClassifier(20, 5, preset).fit(X, y)
    assert lines(capsys) == []
    assert GPClassifier(20, 5, preset, verbose=2).fit(X, y).formula_ == quiet.formula_
    first, *steps, last = lines(capsys)
    assert first == "60 rows, 3 columns, 2 classes"
    assert [float(step.split()[-1]) for step in steps] == pytest.approx(quiet.history_, rel=1e-3)
    assert re.match(f"done: {quiet.length_} nodes", last)


@pytest.mark.parametrize("verbose", [-1, "yes", None])
def test_a_bad_verbose_is_refused(verbose):
    with pytest.raises(ValueError, match="verbose must be"):
        GPClassifier(verbose=verbose).fit(X, y)
