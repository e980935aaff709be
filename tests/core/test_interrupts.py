import signal
import threading
from contextlib import contextmanager

import numpy as np
import pytest

from evoprep import GPClassifier
from evoprep.core import interrupts
from evoprep.core.interrupts import BRIEF, interruptibly
from evoprep.gp import regression

X = np.random.default_rng(0).normal(size=(80, 3))
y = (X[:, 0] * X[:, 1] > 0).astype(int)


@contextmanager
def ctrl_c_after(seconds):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(seconds, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


def test_a_long_call_is_left_behind():
    release, threads = threading.Event(), []

    def call():
        threads.append(threading.current_thread())
        release.wait(60)

    with ctrl_c_after(0.1):
        interruptibly(2 * BRIEF, call)
    assert threads[0].daemon and threads[0].is_alive()
    release.set()


def test_a_long_call_passes_on_its_error():
    with pytest.raises(ZeroDivisionError):
        interruptibly(2 * BRIEF, divmod, 1, 0)


def test_the_papers_search_pauses_for_ctrl_c_without_changing_its_result(monkeypatch):
    model = GPClassifier(preset="paper", population_size=30, generations=25, random_state=0)
    whole = model.fit(X, y).formula_, model.train_loss_
    with ctrl_c_after(0.1):
        GPClassifier(preset="paper", population_size=2000, generations=100_000).fit(X, y)
    for module in (regression, interrupts):
        monkeypatch.setattr(module, "BRIEF", 1)
    assert (model.fit(X, y).formula_, model.train_loss_) == whole
