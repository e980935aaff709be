"""The tables of our own runs, and of how they differ from the paper's."""

from collections.abc import Mapping

import pandas as pd

from evoprep.core.correlation import rank_correlation
from evoprep.estimators.scalings import CONTROL, METHODS
from evoprep.experiment.baselines import TITLES
from evoprep.experiment.contrast import POINTS
from evoprep.report.tables import Table, best_cells, described
from evoprep.stats.ranks import rank_summary
from evoprep.studies.scale.across_datasets import against_original
from evoprep.studies.scale.claims import THEIR_THRESHOLDS
from evoprep.studies.scale.published import dataset_name
from evoprep.studies.scale.scores import (
    best,
    by_scenario,
    mean_by,
    papers_methods,
    points_by_repeat,
    rank_sums,
)
from evoprep.studies.scaling_claims import LABELS
from evoprep.studies.tidy import Frames

ALL_METHODS = "All standardizations"
_MOST_NAMED = 3


def method_means(runs_by_title: Frames) -> pd.DataFrame:
    """Return each method's mean accuracy in percent, in a column for each title."""
    means = {title: points_by_repeat(runs).mean() for title, runs in runs_by_title.items()}
    return pd.DataFrame(means).rename(LABELS).rename_axis("Method")


def marked(means: pd.DataFrame, floats: str = ".2f", within: str = "column") -> Table:
    return Table(means, floats=floats, bold=best_cells(means.select_dtypes("number"), within))


def methods(scenarios: Frames, added: Mapping[str, str]) -> Table:
    """``added`` describes each of the user's methods."""
    means = method_means(scenarios).add_prefix("Scenario ").reset_index()
    formulas = {method.label: method.formula for method in METHODS.values()}
    means.insert(1, "Each column becomes", means["Method"].map({**formulas, **added}))
    return marked(means)


def verdicts_by_thresholds(claims: pd.DataFrame, robustness: pd.DataFrame) -> Table:
    theirs = robustness[robustness["variation"] == THEIR_THRESHOLDS].set_index("id")
    ours = claims[claims["id"].isin(theirs.index)].set_index("id")
    frame = pd.DataFrame({"Claim": ours.index, "Our thresholds": ours["verdict"]})
    frame["Effect"], frame[THEIR_THRESHOLDS] = described(ours), theirs["verdict"]
    frame["Effect with them"] = described(theirs)
    differs = frame["Our thresholds"] != frame[THEIR_THRESHOLDS]
    bold = pd.DataFrame({"Our thresholds": differs, THEIR_THRESHOLDS: differs})
    return Table(frame, bold=bold)


def other_tables(scenarios: Frames) -> Table:
    titles = {"scenario": "Scenario", "label": "Method", "rank_sum": "Rank sum"}
    titles |= {"described": "Mean rank", "wins": "Ahead on", "losses": "Behind on"}
    titles |= {"p_holm": "Holm's p", "outcome": "Against Original"}
    parts = []
    for scenario, runs in scenarios.items():
        ranks = rank_summary(mean_by(runs, "dataset"))
        ranks["described"] = described(ranks, ".2f", "mean_rank")
        if CONTROL in ranks.index:
            # An added method changes no test of the paper's own.
            tests = against_original(papers_methods(runs))
            tests = pd.concat([tests, against_original(runs).drop(tests.index)])
            ranks = ranks.join(tests[["wins", "losses", "p_holm", "outcome"]])
        parts.append(ranks.assign(scenario=scenario, label=ranks.index.map(LABELS)))
    frame = pd.concat(parts, ignore_index=True).filter(titles).rename(columns=titles)
    return Table(frame, {"Holm's p": ".3f"}, floats="g")


def agreement(accuracy: pd.DataFrame) -> Table:
    """Say, per scenario and rule for thresholds, how near our cells lie to the published ones."""
    rows = []
    for scenario, cells in by_scenario(accuracy).items():
        their_sums = rank_sums(cells, "published_mean")
        their_means = mean_by(cells, "dataset", "published_mean")
        for rule, suffix in ("ours", ""), ("HeuristicLab's", "_heuristiclab"):
            sums = rank_sums(cells, f"mean{suffix}")
            means = mean_by(cells, "dataset", f"mean{suffix}")
            per_table = [rank_correlation(means.loc[d], their_means.loc[d]) for d in means.index]
            rows.append(
                {
                    "Scenario": scenario,
                    "Thresholds": rule,
                    "Mean difference": POINTS * cells[f"difference{suffix}"].mean(),
                    "Mean distance": POINTS * cells[f"difference{suffix}"].abs().mean(),
                    "Within noise": cells[f"within_noise{suffix}"].astype(float).mean(),
                    "ρ, rank sums": rank_correlation(sums, their_sums),
                    "ρ, mean per table": pd.Series(per_table).mean(),
                    "Our best": best(sums),
                    "Paper's best": best(their_sums),
                }
            )
    return Table(pd.DataFrame(rows), {"Mean difference": "+.2f", "Within noise": ".0%"}, ".2f")


def driving_cells(accuracy: pd.DataFrame) -> pd.DataFrame:
    """Compare our gains with the published ones, for all standardizations together and for each.

    A gain is a weighted sum of cells, so each cell has its share of the difference. The table
    names the cell with the largest share, and any that have half as much.
    """
    rows = []
    for scenario, cells in by_scenario(accuracy).items():
        others = [method for method in cells["method"].unique() if method != CONTROL]
        if not others or CONTROL not in set(cells["method"]):
            continue
        pairs = {LABELS[m]: cells[cells["method"].isin([m, CONTROL])] for m in others}
        for name, part in ({ALL_METHODS: cells} | pairs).items():
            terms = _terms_of_gain(part)
            shares = terms["published_mean"] - terms["mean"]
            sizes = (shares if shares.sum() >= 0 else -shares).nlargest(_MOST_NAMED)
            drivers = part.loc[sizes.index[sizes >= sizes.iloc[0] / 2]]
            named = "; ".join(
                f"{dataset_name(cell.dataset)}, {LABELS[cell.method]} "
                f"({cell.published_mean:.3f} there, {cell.mean:.3f} here)"
                for cell in drivers.itertuples()
            )
            rest = part[~part["dataset"].isin(drivers["dataset"])]
            without = _terms_of_gain(rest).sum(min_count=1)
            rows.append([scenario, name, *terms.sum(), named, *without])
    gains = ["Published", "Ours", "Cells that drive the difference"]
    return pd.DataFrame(
        rows, columns=["Scenario", "Method", *gains, "Published, without", "Ours, without"]
    )


def _terms_of_gain(cells: pd.DataFrame) -> pd.DataFrame:
    """Return what each cell adds to the mean gain over Original, in points."""
    is_control = cells["method"] == CONTROL
    weights = POINTS * (~is_control / (~is_control).sum() - is_control / is_control.sum())
    return cells[["published_mean", "mean"]].mul(weights, axis="index")


def beside_yardsticks(runs: pd.DataFrame, budget: str, yardsticks: pd.DataFrame) -> pd.DataFrame:
    """Return, each under its title, the runs of the yardsticks and of some methods in ``runs``.

    In each scenario those are the best of the paper's methods, and all that the user added.
    ``budget`` names the scenario that has the paper's GP.
    """
    parts = []
    for name, rows in by_scenario(runs).items():
        own = papers_methods(rows)
        shown = [points_by_repeat(own).mean().idxmax()] if len(own) else []
        for method in [*shown, *rows.drop(own.index)["method"].unique()]:
            title = (
                f"GP, {LABELS[method]}, {name}" if name == budget else f"{name}, {LABELS[method]}"
            )
            parts.append(rows[rows["method"] == method].assign(method=title))
    both = pd.concat([*parts, yardsticks.assign(method=yardsticks["model"].replace(TITLES))])
    return both.assign(dataset=both["dataset"].map(dataset_name))


def yardsticks(runs: pd.DataFrame) -> Table:
    means = mean_by(runs, "dataset")
    means.loc["Mean"] = means.mean()
    return marked(means.reset_index(names="Data set"), ".3f", "row")
