"""Whether the advice's promise holds: its promised AUC against the AUC on rows that it never saw.

To be quick, it uses the budget of --quick and leaves out the rivals, on which no promise depends.
The advice gets 70% of each table, and at most 1,000 rows. Copies and subjects stay on one side.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import quick_advice_settings, show
from benchmarks.suite import load
from evoprep.advise.advice import advise
from evoprep.advise.goal import AUC
from evoprep.advise.holdout import read_holdout
from evoprep.advise.problem import read_problem
from evoprep.datasets.suite import read_suite
from evoprep.experiment.contrast import POINTS, Contrast

SHARE, MOST_ROWS = 0.7, 1000


def promised_and_held_out(name, data_dir, folder):
    X, y = load(name, data_dir)
    X.assign(target=np.asarray(y)).to_parquet(folder / "whole.parquet", index=False)
    whole, options = read_problem(folder / "whole.parquet", {"target": "target"}), {}
    dataset = whole.dataset
    table = dataset.X.assign(target=np.take(whole.classes, dataset.y))
    if dataset.groups is not None:
        table, options = table.assign(group_of_rows=dataset.groups), {"groups": "group_of_rows"}
    train, test = dataset.holdout(min(SHARE, MOST_ROWS / len(table)), seed=0)
    table.iloc[train].to_parquet(folder / "part.parquet", index=False)
    table.iloc[test].to_parquet(folder / "rest.parquet", index=False)

    problem = read_problem(folder / "part.parquet", {"target": "target", **options})
    holdout = read_holdout(problem, folder / "rest.parquet")
    advice = advise(problem, quick_advice_settings(), seed=0, with_rivals=False, holdout=holdout)
    held_out = advice.tested
    lead = held_out.against(advice.scores)[AUC].interval
    return {
        "Rows": len(train),
        "Promised": advice.scores.level("saved", AUC).interval.estimate / POINTS,
        "Held out": held_out.level(AUC).interval.estimate / POINTS,
        "Agrees": lead.low <= 0 <= lead.high,
    }


def main(data_dir):
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in read_suite().members:
            rows[name] = promised_and_held_out(name, data_dir, Path(scratch))
            print(name, *rows[name].values(), flush=True)
    results = pd.DataFrame(rows.values(), list(rows))
    show(results, ".3f")
    difference = Contrast(results["Promised"], results["Held out"]).interval
    print(f"Promised minus held-out AUC: {difference.describe('+.4f')}")
    print(f"{results['Agrees'].sum()} of {len(results)} promises agree with the held-out AUC.")
