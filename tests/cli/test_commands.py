"""The command, as users type it: the tutorial, mistakes, and an installed wheel."""

import html
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from evoprep import load_model
from evoprep.advise.plan import table_name
from evoprep.cli import main
from evoprep.cli.launch import Launch
from tests.advise.examples import TINY, planted
from tests.reference.test_verify import copy_of

CHECKOUT = Path(__file__).parents[2]
EVOPREP = [sys.executable, "-c", "from evoprep.cli import main; main()"]


def succeed(command, folder, **environment):
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("", ["t.csv", "--target", "y"], "'t.csv' is empty."),
        ("x,y\n1,a\n2,b\n", ["t.csv", "--target", "z"], "The table has no column 'z'"),
        ("x,y\n1,a\n2,a\n", ["t.csv", "--target", "y"], "only one class"),
        ("x,y\n1,a\n2,b\n", ["t.csv", "--target", "y"], "too few to split"),
        ("x,y\n1,0.3\n2,1.7\n", ["t.csv", "--target", "y"], "looks continuous"),
        ("x,y\n" + "1,a\n1,b\n" * 6, ["t.csv", "--target", "y"], "No column varies"),
        ("x,y\n" + "1,a\n2,b\n" * 6, ["t.csv", "--target=y", "--test=t.csv"], "other rows"),
        ("x,y\n" + "1,a\n2,b\n" * 6, ["t.csv", "--metric", "f1"], "--metric needs a --target"),
        ("", ["t.csv", "--target=y", "--cost=0"], "--cost must be above"),
        ("", ["t.csv", "--target=y", "--cost=nan"], "--cost must be a number"),
        ("", ["t.csv", "--target=y", "--model=tree"], "not a valid value for --model"),
        ("", ["absent.csv"], "There is no file"),
        ("", ["--target", "y"], "--target needs a table"),
        ("", ["--out", "t.csv"], "--out must name a folder"),
        ("", ["--", "--configfile", "absent.yaml"], "no config file 'absent.yaml'"),
        ("seed: [1\n\tx", ["--", "--configfile", "t.csv"], "t.csv is not valid YAML"),
        ("x,y\n1,2\n", ["--", "--configfile", "t.csv"], "t.csv must hold keys and values"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(
    tmp_path, monkeypatch, content, arguments, message
):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(content)
    with pytest.raises(SystemExit) as stop:
        main(["run", *arguments])
    assert message in stop.value.code and "\n" not in stop.value.code
    assert os.listdir() == ["t.csv"]  # noqa: PTH208


def test_tables_named_in_other_alphabets_keep_apart():
    names = [table_name(Path(f"{stem}.csv")) for stem in ("客户", "贷款", "my data")]
    assert len(set(names)) == 3 and names[2] == "my_data"
    assert all(re.fullmatch(r"[A-Za-z0-9][\w-]*", name, re.ASCII) for name in names)


def test_snakemakes_own_word_for_the_folder_counts_as_out():
    launch = Launch(Path("usual"), False, 1, ["-d", "other", "-k"])
    assert (launch.folder, launch.extra) == (Path("other"), ["-k"])


@pytest.mark.slow
def test_the_tutorial_works_as_written(tmp_path):
    tutorial = (CHECKOUT / "docs/tutorial.md").read_text()
    commands = "".join(re.findall(r"```sh\n(.*?)```", tutorial, re.DOTALL))
    functions = f"""
        python() {{ "$PYTHON" "$@"; }}
        evoprep() {{ python -c '{EVOPREP[-1]}' "$@"; }}
    """
    done = succeed(["bash", "-ec", functions + commands], tmp_path, PYTHON=sys.executable)
    assert "Model: loans-evoprep/model.json\nReport: loans-evoprep/report.html" in done.stdout
    assert "localrule" not in done.stdout + done.stderr
    assert "The columns predict the class" in (tmp_path / "loans-evoprep/report.html").read_text()
    predicted, new = (pd.read_csv(tmp_path / name) for name in ("predictions.csv", "new.csv"))
    assert roc_auc_score(new["status"] == "bad", predicted["p_bad"]) > 0.75
    card = pd.read_csv(tmp_path / "scorecard.csv").query("bin != '(empty)'")
    points = card.groupby("column")["points"]
    debt, income = (points.get_group(name).diff()[1:] for name in ("debt_ratio", "income"))
    assert (np.outer(debt, income) <= 0).all() and debt.any() and income.any()

    (code,) = re.findall(r"```python\n(.*?)```", tutorial, re.DOTALL)
    assert "The odds of 'bad'" in succeed([sys.executable, "-c", code], tmp_path).stdout
    ours, theirs = (
        load_model(tmp_path / folder / "model.json") for folder in ("", "loans-evoprep")
    )
    assert ours.formula_ == theirs.formula_


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_brings_its_workflow(tmp_path, source):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if source == "wheel":
        succeed([*pip, "wheel", "--no-deps", CHECKOUT], tmp_path)
        (package,) = tmp_path.glob("evoprep-*.whl")
    elif (CHECKOUT / ".git").exists():
        package = f"git+{CHECKOUT.as_uri()}"
    else:
        pytest.skip("this copy of the project is not a git repository")
    site, folder = tmp_path / "site", tmp_path / "empty folder"
    succeed([*pip, "install", "--no-deps", "--target", site, package], tmp_path)
    folder.mkdir()

    def evoprep(*arguments):
        return succeed([site / "bin/evoprep", "run", *arguments], folder, PYTHONPATH=str(site))

    if source == "git":
        assert "results/report.html" in evoprep("--quick", "--", "--dry-run").stdout
        copy_of(folder, "project", "runs")
        verified = succeed([site / "bin/evoprep", "verify"], folder, PYTHONPATH=str(site))
        assert "project: identical" in verified.stdout
    else:
        name = "x; touch y '$HOME' é.csv"
        planted(60).to_csv(folder / name, index=False)
        evoprep(name, "--exclude", "outcome", "--out", "my advice", "--", "--configfile", TINY)
        page = (folder / "my advice/report.html").read_text()
        assert html.unescape(page).count(name) and "Dropped as excluded" in page
        assert {path.name for path in folder.iterdir()} == {name, "my advice"}
