"""A pickle names only public classes and plain data, so moving a file cannot break one."""

import pickle
import pickletools
import subprocess
import sys
from copy import deepcopy

import pandas as pd
import pytest

import evoprep
from evoprep import GPClassifier, Standardizer
from evoprep.core.errors import InputError
from tests.golden import test_668f4b0, test_stored
from tests.golden.test_668f4b0 import VISITS, X

PLAIN = {"numpy", "_codecs", "builtins", "copyreg"}


def names_in(estimator):
    """Return the module and name of each global, which protocol 3 writes in one opcode."""
    opcodes = pickletools.genops(pickle.dumps(estimator, protocol=3))
    return {tuple(argument.split()) for opcode, argument, _ in opcodes if opcode.name == "GLOBAL"}


def assert_public(estimator):
    ((module, name),) = (each for each in names_in(estimator) if each[0].split(".")[0] not in PLAIN)
    assert module == "evoprep" and name in evoprep.__all__


@pytest.mark.parametrize("name", test_668f4b0.OUTPUTS)
def test_each_fitted_estimator_pickles_as_a_public_name_and_plain_data(name):
    estimator = test_668f4b0.unpickled(name)
    assert_public(estimator)
    if name != "loaded_model":
        estimator.fit(X.select_dtypes("number") if name == "standardizer" else X, VISITS["outcome"])
        assert_public(estimator)
    restored = pickle.loads(pickle.dumps(estimator))
    assert type(restored) is type(estimator) and vars(restored).keys() == vars(estimator).keys()
    for key, value in vars(estimator).items():
        if isinstance(value, pd.DataFrame):
            pd.testing.assert_frame_equal(getattr(restored, key), value, check_exact=True)


@pytest.mark.parametrize("name", test_stored.OUTPUTS)
def test_a_pickle_of_the_first_release_is_saved_again_in_todays_format(name):
    assert_public(test_stored.unpickled(name))


def test_stages_survive_a_copy():
    model = GPClassifier(20, 30, "paper", checkpoints=[0, 1, 30]).fit(X, VISITS["outcome"])
    assert_public(model)
    assert [s.rule_ for s in deepcopy(model).staged()] == [s.rule_ for s in model.staged()]


class Subclass(Standardizer):
    def __init__(self, note):
        super().__init__("zscore")
        self.note = note


def test_a_users_subclass_keeps_its_class_and_parameters():
    restored = pickle.loads(pickle.dumps(Subclass({"a": (1, [2])}).fit([[1.0], [3.0]])))
    assert type(restored) is Subclass and restored.note == {"a": (1, [2])}
    assert restored.transform([[2.0]]).tolist() == [[0.0]]


def test_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("evoprep.estimators.pickling.FORMAT", 99)
        stored = pickle.dumps(GPClassifier())
    with pytest.raises(InputError, match="has format 99"):
        pickle.loads(stored)


def test_importing_the_package_loads_no_library():
    code = "import sys, evoprep; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "evoprep.models.migrations" in loaded
    assert not {"numpy", "pandas", "pydantic", "sklearn"} & set(loaded)
