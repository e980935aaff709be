"""Small tables with a known answer, and the advice on them without Snakemake."""

from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import yaml

from evoprep.advise.advice import advise as advise_on_problem
from evoprep.advise.holdout import read_inputs
from evoprep.advise.problem import read_problem
from evoprep.advise.report import write_advice

TINY = Path(__file__).with_name("tiny.yaml")
SETTINGS = yaml.safe_load(TINY.read_text())["advise"]
# This leaves out the seven scalings of the paper's GP, which one test covers.
SMALL = SETTINGS | {"folds": 3, "scaling": SETTINGS["scaling"] | {"classifiers": ["neighbours"]}}


def planted(rows=200, seed=0):
    """Three classes that follow from a tiny-scaled number and a category. All names are awkward."""
    rng = np.random.default_rng(seed)
    level = rng.choice([-1, 1], rows) * rng.uniform(0.001, 0.002, rows)
    site = rng.choice(["north", "south", "$x^$"], rows)
    return pd.DataFrame(
        {
            "id": [f"P{row}" for row in range(rows)],
            "a_b%": level,
            "<b>": site,
            "=1+1": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(0, 1000, rows)),
            "x; rm": rng.normal(-9000, 1000, rows),
            "zeros": 0,
            "outcome": np.where(level > 0, "<i>ill", np.where(site == "north", "=2+2", "-1")),
        }
    )


def loans(rows=600, seed=0):
    """One loan in ten goes bad. A rate near 5e-9 and an empty income tell; the branch does not."""
    rng = np.random.default_rng(seed)
    rate, silent = rng.normal(size=rows), rng.random(rows) < 0.2
    bad = 1.5 * rate + 2.5 * silent + rng.logistic(size=rows) > 3.8
    return pd.DataFrame(
        {
            "rate": 5e-9 + 1e-9 * rate,
            "income": np.where(silent, np.nan, rng.lognormal(10, 0.4, rows).round()),
            "branch": rng.choice(["east", "west", "south"], rows),
            "age": rng.integers(20, 70, rows),
            "status": np.where(bad, "bad", "good"),
        }
    )


def problem_in(frame, folder, **entry):
    frame.to_csv(folder / "table.csv", index=False)
    return read_problem(folder / "table.csv", entry)


def advise(frame, folder, settings=SETTINGS, store=None, processes=0, test=None, **entry):
    frame.to_csv(folder / "table.csv", index=False)
    problem, holdout = read_inputs(folder / "table.csv", entry, settings["folds"], test)
    return advise_on_problem(problem, settings, 0, store, processes, holdout=holdout)


def first_screen(advice, folder):
    """Write the advice's files, but for the figures, which take seconds to draw."""
    with patch("evoprep.report.style.figure_bytes", return_value=b""):
        write_advice(advice, "table.csv", folder)
    return (folder / "recommendation.txt").read_text()
