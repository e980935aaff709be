"""Would a finding carry to other tables? Here the unit is the data set, not the repeat."""

import pandas as pd

from evoprep.estimators.scalings import CONTROL
from evoprep.stats.intervals import ALPHA
from evoprep.stats.significance import (
    describe_p,
    friedman,
    wilcoxon,
    wilcoxon_against,
    wilcoxon_can_reject,
)
from evoprep.studies.scale.scores import AREA, OURS, mean_by
from evoprep.studies.scaling_claims import LABELS, Case, six_minus_original
from evoprep.studies.tidy import Frames

TOO_FEW = "too few tables"


def elsewhere(case: Case, scenarios: Frames) -> str:
    """Return the column ``elsewhere`` for one row of a claim, given each scenario's runs."""
    runs = scenarios[case.budgets[0]]
    means = mean_by(runs, "dataset", AREA if case.claim == "S8" else OURS)
    if case.method and CONTROL not in means:
        return ""
    if case.method:
        answer = _gain(runs, case.method)
    elif case.claim == "S1":
        answer = _any_difference(means)
    elif case.claim == "S6":
        later = mean_by(scenarios[case.budgets[-1]], "dataset")
        answer = _shift(means.std(axis="columns") - later.std(axis="columns"), "fades")
    elif case.claim == "S7":
        spreads = runs.groupby(["dataset", "method"])[OURS].std().unstack()
        answer = _shift(-six_minus_original(spreads), "steadies the runs")
    else:
        answer = _shift(six_minus_original(means), "helps")
    return f"Other tables: {answer or f'{TOO_FEW} to say'}."


def against_original(runs: pd.DataFrame) -> pd.DataFrame:
    """Test each standardization against none, and put the ``outcome`` into words."""
    means = mean_by(runs, "dataset")
    tests = wilcoxon_against(means, CONTROL)
    direction = (tests["difference"] > 0).map({True: "better", False: "worse"})
    outcome = direction.where(tests["p_holm"] < ALPHA, "not shown to differ")
    return tests.assign(outcome=outcome if wilcoxon_can_reject(len(means), len(tests)) else TOO_FEW)


def _any_difference(means: pd.DataFrame) -> str | None:
    if pd.isna(p := friedman(means)):
        return None
    answer = "the methods would differ too" if p < ALPHA else "no difference is established"
    return f"{answer} (Friedman's test over {len(means)} tables, {describe_p(p)})"


def _gain(runs: pd.DataFrame, method: str) -> str | None:
    test = against_original(runs).loc[method]
    if test["outcome"] == TOO_FEW:
        return None
    return (
        f"against Original, {LABELS[method]} is {test['outcome']} (ahead on {test['wins']}, "
        f"behind on {test['losses']}; Wilcoxon with Holm, {describe_p(test['p_holm'])})"
    )


def _shift(by_dataset: pd.Series, verb: str) -> str | None:
    """Describe a difference that is positive on the tables where the claim holds."""
    if not wilcoxon_can_reject(len(by_dataset)):
        return None
    p = wilcoxon(by_dataset)
    likely = "likely to hold" if by_dataset.median() > 0 else "the reverse is likely"
    return (
        f"{likely if p < ALPHA else 'not established'} (it {verb} on "
        f"{(by_dataset > 0).sum()} of these {len(by_dataset)}; Wilcoxon, {describe_p(p)})"
    )
