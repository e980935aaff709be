import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import evoprep

PACKAGE = Path(evoprep.__file__).parent
# A package imports only from itself and from those before its group.
LAYERS = [
    {"core"},
    {"gp", "stats"},
    {"report"},
    {"reading"},
    {"datasets"},
    {"models"},
    {"estimators"},
    {"experiment"},
    {"compare"},
    {"studies"},
    {"advise", "reference"},
    {"config"},
    {"cli", "recommendation", "__init__"},
]
LEVELS = {name: level for level, names in enumerate(LAYERS) for name in names}


def imports():
    for path in PACKAGE.rglob("*.py"):
        home = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((home, "import", alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield home, "relative" if node.level else "from", (node.module or "").split(".")


def test_imports_point_one_way():
    pairs = {(home, parts[1]) for home, _, parts in imports() if parts[0] == "evoprep"}
    assert ("estimators", "gp") in pairs
    assert [(a, b) for a, b in pairs if a != b and LEVELS[a] <= LEVELS[b]] == []


def test_only_the_commands_know_of_snakemake():
    assert {home for home, _, parts in imports() if parts[0] == "snakemake"} == {"cli"}


def test_fingerprints_can_follow_every_import():
    assert {
        form for _, form, parts in imports() if parts[0] == "evoprep" or form == "relative"
    } == {"from"}


def test_the_public_names_exist():
    assert [getattr(evoprep, name).__name__ for name in evoprep.__all__] == evoprep.__all__


def test_no_study_imports_another():
    studies = PACKAGE / "studies"
    for path in studies.glob("*/*.py"):
        named = set(
            re.findall(r"from evoprep\.studies\.(scale|select|project|suite)\b", path.read_text())
        )
        assert named <= {path.parent.name}, path


def test_only_public_parts_of_scikit_learn_are_used():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("sklearn"):
                names = [*node.module.split("."), *(alias.name for alias in node.names)]
                assert not any(name.startswith("_") for name in names), path


@pytest.mark.slow
def test_the_library_loads_no_study_snakemake_or_plotting():
    code = "import sys; from evoprep import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "evoprep.estimators.classifier.estimator" in loaded
    unwanted = ("evoprep.studies", "evoprep.advise", "evoprep.report", "snakemake", "matplotlib")
    assert [name for name in loaded if name.startswith(unwanted)] == []
