import ast
from pathlib import Path

import numpy as np
import pytest

import evoprep
from evoprep.core.fingerprint import code_fingerprint, code_of, imported_modules

AWKWARD = '''
"""A docstring with a # and a ( in it."""
texts = [  # a comment with a " and a ]
    "# no comment"
    """no docstring

    """
]
joined = "a" \\
    "b"
"%s" % texts
'''


def test_imports_are_followed_and_packages_count():
    inside = ["core", "core.errors", "core.seeds", "datasets", "datasets.dataset"]
    expected = ["evoprep", *(f"evoprep.{name}" for name in inside)]
    assert list(imported_modules("evoprep.datasets.dataset")) == expected


@pytest.mark.slow
def test_only_comments_and_docstrings_are_dropped_as_the_parser_sees_them():
    def without_docstrings(source):
        tree = ast.parse(source)
        for node in ast.walk(tree):
            if isinstance(getattr(node, "body", None), list):
                node.body = [
                    line
                    for line in node.body
                    if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
                ]
        return ast.dump(tree)

    def with_bodies(code):
        """Give a class or function that held a docstring alone a body again."""
        lines = code.splitlines()
        while True:
            try:
                ast.parse("\n".join(lines))
            except IndentationError as error:
                lines[int(error.msg.split()[-1]) - 1] += " ..."
            else:
                return "\n".join(lines)

    for source in [AWKWARD, *map(Path.read_text, Path(evoprep.__file__).parent.rglob("*.py"))]:
        assert without_docstrings(with_bodies(code_of(source))) == without_docstrings(source)


def test_a_comment_or_a_docstring_changes_nothing():
    plain = "def f(x):\n    return x\n"
    explained = '"""Why."""\n\n# How.\ndef f(x):  # here\n    """What."""\n\n    return x\n'
    assert code_of(explained) == code_of(plain) != code_of(plain.replace("n x", "n -x"))


def test_the_fingerprint_names_only_the_numerical_libraries_in_use():
    assert code_fingerprint("evoprep.estimators.scalings").split()[1:] == [
        f"numpy={np.__version__}"
    ]


def test_a_mistyped_module_is_refused():
    with pytest.raises(ModuleNotFoundError):
        code_fingerprint("evoprep.datasets.split")


@pytest.mark.parametrize("study", ["scale", "select", "project"])
def test_runs_do_not_depend_on_how_they_are_shown(study):
    modules = imported_modules(f"evoprep.studies.{study}.design")
    presentation = {"report", "stats", "figures", "tables", "claims", "section"}
    assert f"evoprep.studies.{study}.design" in modules
    assert [module for module in modules if presentation & set(module.split("."))] == []
