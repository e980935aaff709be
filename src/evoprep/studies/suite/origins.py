"""Where an effect comes from: how it goes with the traits of the tables."""

from collections.abc import Iterator, Mapping

import pandas as pd
from scipy import stats

from evoprep.estimators.scalings import CONTROL
from evoprep.stats.intervals import ALPHA, paired_interval
from evoprep.stats.significance import holm
from evoprep.studies.suite.effects import lead
from evoprep.studies.suite.labels import classifier_label, method_label
from evoprep.studies.suite.plan import ALL, OBJECTIVES
from evoprep.studies.suite.results import TWO, Results

TRAITS = {
    "scale_ratio": "Inequality of scales",
    "skewness": "Skewness",
    "train_rows": "Training rows",
}
_FEWEST_TABLES = 4  # with fewer, no order of them would be rare

Effects = Mapping[str, Mapping[str, pd.Series]]  # by setting and name: a number for each table


def traits(results: Results, question: str) -> pd.DataFrame:
    rows = results.datasets["train_rows"].clip(upper=results.config[question]["max_train_rows"])
    return results.datasets[list(TRAITS)].assign(train_rows=rows)


def traced_effects(results: Results, question: str) -> Effects:
    if question == "scaling":
        grids = {
            f"{classifier_label(name)}, {TWO}": results.groups[TWO].scaling(name)
            for name in results.budgets
        } | {classifier_label(name): results.scaling(name) for name in results.other_classifiers}
        pairs = [("zscore", CONTROL), ("quantile", "zscore")]
    elif question == "selection":
        sizes = sorted(results.config["selection"]["sizes"])
        size = sizes[len(sizes) // 2]
        grids = {f"{size} features": results.selection(size)}
        pairs = [(name, ALL) for name in OBJECTIVES]
    else:
        most = max(results.config["projection"]["dimensions"])
        names = {f"gp_{most}": "gp", f"lda_{most}": "lda"}
        grids = {
            f"{classifier_label(name)}, {most}-D": results.projection(name).rename(columns=names)
            for name in ("logistic", "neighbours")
        }
        pairs = [("gp", ALL), ("gp", "lda")]
    return {
        setting: {
            f"{method_label(a)} − {method_label(b)}": lead(grid, a, b).by_table for a, b in pairs
        }
        for setting, grid in grids.items()
        if not grid.empty
    }


def correlations(effects: Effects, traits: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each effect and trait that both vary; ``clear`` is after Holm's method."""
    columns = ["setting", "effect", "trait", "rho", "p", "median", "lower", "upper"]
    frame = pd.DataFrame(_correlations(effects, traits), columns=columns)
    frame["p"] = holm(frame["p"])
    return frame.assign(clear=frame["p"] < ALPHA)


def _correlations(effects: Effects, traits: pd.DataFrame) -> Iterator[tuple]:
    for setting, named in effects.items():
        for name, effect in named.items():
            for trait, values in traits.loc[effect.index].items():
                if len(effect) >= _FEWEST_TABLES and min(effect.nunique(), values.nunique()) > 1:
                    median, test = values.median(), stats.spearmanr(values, effect)
                    # Where most tables lie at the cap on rows, none lies above the median.
                    lower = values <= median if median < values.max() else values < median
                    halves = paired_interval(effect[lower]), paired_interval(effect[~lower])
                    yield setting, name, trait, test.statistic, test.pvalue, median, *halves
