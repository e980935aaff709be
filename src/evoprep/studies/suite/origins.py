"""Where an effect comes from: how it goes with the traits of the tables."""

from collections.abc import Iterator

import pandas as pd
from scipy import stats

from evoprep.estimators.scalings import CONTROL
from evoprep.experiment.contrast import Contrast
from evoprep.stats.intervals import ALPHA
from evoprep.stats.significance import holm
from evoprep.studies.suite.plan import ALL, OBJECTIVES, added_names
from evoprep.studies.suite.scores import METHOD_LABELS, TWO, Grids, classifier_label, lead

TRAITS = {
    "scale_ratio": "Inequality of scales",
    "skewness": "Skewness",
    "train_rows": "Training rows",
}
_FEWEST_TABLES = 4  # With fewer tables, no order of them would be rare.


def traced_effects(grids: Grids, question: str) -> pd.DataFrame:
    """Return a row for each ``setting``, ``effect`` and table: its ``points`` and its traits."""
    config = grids.config[question]
    if question == "scaling":
        by_setting = {
            f"{classifier_label(name)}, {TWO}": grids.groups[TWO].scaling(name)
            for name in grids.budgets
        } | {classifier_label(name): grids.scaling(name) for name in grids.classifiers(question)}
        pairs = [("zscore", CONTROL), ("quantile", "zscore")]
    elif question == "selection":
        size = sorted(config["sizes"])[len(config["sizes"]) // 2]
        by_setting = {f"{size} features": grids.selection(size)}
        pairs = [(name, ALL) for name in OBJECTIVES]
    else:
        size = max(config["dimensions"])
        by_setting = {
            f"{classifier_label(name)}, {size}-D": grids.projection(name, size)
            for name in grids.classifiers(question)
        }
        pairs = [("gp", ALL), ("gp", "lda")]
    added = added_names(grids.config, question)
    pairs += [(name, pairs[0][1]) for name in added]
    rows = [
        (setting, f"{METHOD_LABELS[a]} − {METHOD_LABELS[b]}", a in added, *table)
        for setting, grid in by_setting.items()
        for a, b in pairs
        if a in grid and b in grid
        for table in lead(grid, a, b).by_table.items()
    ]
    capped = grids.datasets["train_rows"].clip(upper=config["max_train_rows"])
    traits = grids.datasets[list(TRAITS)].assign(train_rows=capped)
    effects = pd.DataFrame(rows, columns=["setting", "effect", "added", "dataset", "points"])
    return effects.join(traits, on="dataset")


def correlations(effects: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each effect and trait that both vary; ``clear`` is after Holm's method."""
    columns = ["setting", "effect", "added", "trait", "rho", "p", "median", "lower", "upper"]
    frame = pd.DataFrame(_correlations(effects), columns=columns)
    # The study's own effects count only each other, so that an added method changes none of them.
    own = ~frame["added"].astype(bool)
    frame["p"], frame.loc[own, "p"] = holm(frame["p"]), holm(frame["p"][own])
    return frame.assign(clear=frame["p"] < ALPHA)


def _correlations(effects: pd.DataFrame) -> Iterator[tuple]:
    for names, tables in effects.groupby(["setting", "effect", "added"], sort=False):
        for trait, title in TRAITS.items():
            points, values = tables["points"], tables[trait]
            if len(tables) >= _FEWEST_TABLES and min(points.nunique(), values.nunique()) > 1:
                median, test = values.median(), stats.spearmanr(values, points)
                # Where most tables lie at the cap on rows, none lies above the median.
                lower = values <= median if median < values.max() else values < median
                halves = Contrast(points[lower]).interval, Contrast(points[~lower]).interval
                yield *names, title, test.statistic, test.pvalue, median, *halves
