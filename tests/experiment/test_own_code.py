"""Which edits to a user's code change an entry's hash, and how an entry is loaded."""

import sys
from pathlib import Path

import joblib
import pytest

from evoprep.core.errors import InputError
from evoprep.core.installation import PIPELINE
from evoprep.experiment.own_code import use_folder
from evoprep.experiment.steps import checked, load

PACKAGE = {
    "lab/__init__.py": "",
    "lab/unused.py": "",
    "lab/inner/__init__.py": "",
    "lab/inner/deep.py": "A = 1\n",
}


def write(folder, files):
    use_folder(folder)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def counts(path, reference):
    """Tell whether an edit to this file changes the entry."""
    before = checked({"function": reference}, "function")
    path.write_text(path.read_text() + "\nB = 2\n")
    return checked({"function": reference}, "function") != before


@pytest.mark.parametrize("reference", ["lab/main.py:f", "lab.main.f", "mine.py:f"])
@pytest.mark.parametrize(
    "code",
    [
        "import lab.inner.deep\ndef f(): pass",
        "from .inner.deep import A\ndef f(): pass",
        "def f():\n    from .inner import deep",
    ],
)
def test_the_modules_that_are_imported_count_and_no_others(tmp_path, reference, code):
    write(tmp_path, PACKAGE | {"lab/main.py": code, "mine.py": "from lab.main import f"})
    names = ["inner/deep.py", "inner/__init__.py", "unused.py"]
    assert [counts(tmp_path / "lab" / name, reference) for name in names] == [True, True, False]


@pytest.mark.parametrize(
    "code",
    [
        "import importlib\ndef f(name='deep'):\n    importlib.import_module(f'lab.inner.{name}')",
        "def f(name):\n    __import__(name)",
        "import sys\ndef f():\n    sys.path.append(__file__ + '/../lab/inner')\n    import deep",
    ],
)
def test_an_import_that_only_running_would_show_counts_too(tmp_path, code):
    write(tmp_path, PACKAGE | {"mine.py": code})
    assert counts(tmp_path / "lab/inner/deep.py", "mine.py:f")


def test_an_editable_package_elsewhere_counts(tmp_path):
    write(tmp_path / "checkout", PACKAGE)
    sys.path.append(str(tmp_path / "checkout"))
    write(tmp_path / "study", {"mine.py": "def f():\n    import lab.inner.deep"})
    assert counts(tmp_path / "checkout/lab/inner/deep.py", "mine.py:f")


def test_neither_a_comment_nor_the_folder_changes_the_hash(tmp_path):
    codes = []
    for name, comment in [("here", ""), ("there", "# Why.\n")]:
        write(tmp_path / name, {"mine.py": f"{comment}import pandas\ndef f(): return __file__"})
        entry = checked({"function": "mine.py:f"}, "function")
        assert Path(load(entry)()).parent.name == name
        codes.append(entry["code"])
    assert codes[0] == codes[1]


def test_an_edit_during_the_run_is_refused(tmp_path):
    write(tmp_path, {"mine.py": "def f(): return 1"})
    entry = checked({"function": "mine.py:f"}, "function")
    write(tmp_path, {"mine.py": "def f(): return 2"})
    with pytest.raises(InputError, match="changed during the run"):
        load(entry)


def test_two_helpers_of_one_name_are_not_confused(tmp_path):
    for folder in ("old", "new"):
        write(tmp_path, {f"{folder}/mine.py": "import aid\ndef f(): pass", f"{folder}/aid.py": ""})
    checked({"function": "old/mine.py:f"}, "function")
    with pytest.raises(InputError, match="imports aid, but two folders have one"):
        checked({"function": "new/mine.py:f"}, "function")


def test_a_file_may_have_the_name_of_an_installed_module(tmp_path):
    write(tmp_path, {"random.py": "def f(): return 4"})
    assert load(checked({"function": "random.py:f"}, "function"))() == 4


def test_our_scripts_hide_none_of_the_users_modules(tmp_path):
    sys.path.append(str(PIPELINE / "workflow/../scripts"))
    write(tmp_path, {"mine.py": "from score import f", "score.py": "def f(): return 4"})
    assert load(checked({"function": "mine.py:f"}, "function"))() == 4


@pytest.mark.slow
def test_a_worker_process_can_import_the_users_file(tmp_path):
    write(tmp_path, {"mine.py": "def f(x): return 2 * x"})
    double = load({"function": "mine.py:f"})
    with joblib.externals.loky.ProcessPoolExecutor(1) as pool:
        assert pool.submit(double, 2).result() == 4


def test_threads_are_cut_to_one_also_in_an_inner_estimator():
    inner = {"class": "sklearn.ensemble.RandomForestClassifier", "params": {"n_jobs": -1}}
    bag = load({"class": "sklearn.ensemble.BaggingClassifier", "params": {"estimator": inner}})
    assert (bag.n_jobs, bag.estimator.n_jobs) == (None, 1)


def test_a_parameter_that_a_clone_would_drop_is_refused(tmp_path):
    code = (
        "from sklearn.base import BaseEstimator\n"
        "class Open(BaseEstimator):\n    def __init__(self, **options):\n        self.o = options"
    )
    write(tmp_path, {"mine.py": code})
    with pytest.raises(InputError, match="would lose 'depth'"):
        load({"class": "mine.py:Open", "params": {"depth": 3}})
