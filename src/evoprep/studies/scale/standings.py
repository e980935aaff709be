"""The methods and classifiers that the user added, against the paper's on the same splits."""

import pandas as pd

from evoprep.experiment.contrast import POINTS
from evoprep.experiment.findings import lacking
from evoprep.studies.added import Standing
from evoprep.studies.scale.plan import Config, added_classifiers, added_methods
from evoprep.studies.scale.scores import OURS, difference, of_papers_gp, papers_methods
from evoprep.studies.scaling_claims import LABELS
from evoprep.studies.tidy import Frames, rows_where


def standings(frames: Frames, config: Config) -> list[Standing]:
    """Judge each added method in each scenario, and each added classifier against each budget."""
    runs, own, found = frames["runs"], papers_methods(frames["runs"]), []
    for name in added_methods(config):
        for scenario in (each["name"] for each in config["scenarios"]):
            theirs = rows_where(own, scenario=scenario)
            rivals = theirs.assign(rival=theirs["method"].map(LABELS), method=name)
            keys = {"method": name, "scenario": scenario}
            found.append(_standing(frames, name, scenario, keys, rivals, "the paper's methods"))
    # A classifier is averaged over the paper's methods, since picking its best would flatter it.
    budgets = of_papers_gp(own if len(own) else runs, config)
    rivals = budgets.assign(rival=budgets["scenario"].map("GP {}".format))
    for name in added_classifiers(config):
        found.append(_standing(frames, name, "", {"scenario": name}, rivals, "the paper's GP"))
    return found


def _standing(
    frames: Frames, name: str, case: str, keys: dict[str, str], rivals: pd.DataFrame, words: str
) -> Standing:
    """Pair the runs that have these ``keys`` with each rival's, on the tables that both have."""
    ours = rows_where(frames["runs"], **keys)
    pairs = rivals.merge(ours, on=["dataset", "method", "repeat"], suffixes=("_rival", ""))
    gaps = (pairs[OURS] - pairs[f"{OURS}_rival"]).groupby(pairs["rival"], sort=False)
    leads = {
        str(rival): difference(POINTS * gap.groupby(pairs["repeat"]).mean(), comparisons=len(gaps))
        for rival, gap in gaps
    }
    absent = lacking(rows_where(frames["failures"], **keys))(f"runs of {name} and of {words}")
    if 0 < (tables := pairs["dataset"].nunique()) < (total := frames["runs"]["dataset"].nunique()):
        words += f" on the tables where it did not fail, {tables} of {total}"
    return Standing(name, case, leads, rivals=words, lacking=absent)
