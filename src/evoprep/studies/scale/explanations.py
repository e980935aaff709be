"""Three things that could have made the published ranking, each put to the test.

They are HeuristicLab's thresholds, lucky splits, and scaling before splitting. ``runs`` and
``cells`` hold the paper's own methods alone.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from evoprep.core.correlation import rank_correlation
from evoprep.core.seeds import derive_seed
from evoprep.estimators.scalings import CONTROL
from evoprep.experiment.contrast import POINTS
from evoprep.studies.scale import simulated_papers as papers
from evoprep.studies.scale.audit import redrawing_sd
from evoprep.studies.scale.published import Published
from evoprep.studies.scale.scores import HEURISTICLAB, OURS, by_scenario, difference, gains
from evoprep.studies.scaling_claims import LABELS

_PAPERS_COMPARED = 200


def cost_of_quirks(runs: pd.DataFrame) -> pd.Series:
    """Return the points that each method loses under HeuristicLab's thresholds."""
    return POINTS * (runs[OURS] - runs[HEURISTICLAB]).groupby(runs["method"]).mean()


def threshold_quirks(all_runs: pd.DataFrame, accuracy: pd.DataFrame) -> pd.DataFrame:
    """Split each method's gain over Original into ours and what HeuristicLab's thresholds add."""
    rows = []
    for scenario, runs in by_scenario(all_runs).items():
        cells = accuracy[accuracy["scenario"] == scenario]
        printed = POINTS * cells.groupby("method")["published_mean"].mean()
        heuristiclab = gains(runs, HEURISTICLAB)
        added = gains(runs.assign(added=runs[HEURISTICLAB] - runs[OURS]), "added")
        rows += [
            {
                "Scenario": scenario,
                "Method": LABELS[method],
                "Our thresholds": gain.estimate,
                "HeuristicLab's": heuristiclab[method].estimate,
                "Published": printed[method] - printed[CONTROL],
                "Made by the quirks": added[method].describe(),
            }
            for method, gain in gains(runs).items()
        ]
    return pd.DataFrame(rows)


def distances_from_published(quirks: pd.DataFrame) -> pd.DataFrame:
    """Return, by scenario, how far the gains under each rule lie from the published ones."""
    printed = quirks.dropna().set_index("Scenario")
    gaps = printed[["Our thresholds", "HeuristicLab's"]].sub(printed["Published"], axis="index")
    return gaps.abs().groupby("Scenario", sort=False).mean()


class SplitLuck(NamedTuple):
    wins: pd.DataFrame  # How often each method has the best rank sum, under three designs.
    table: pd.DataFrame  # The same, and how often luck matches a method's published rank sum.
    matches_winner: float | None  # How often luck gives any method the published best rank sum.
    n_papers: int = papers.PAPERS


def split_luck(
    runs: pd.DataFrame, fixed: pd.DataFrame, cells: pd.DataFrame, seed: int
) -> SplitLuck:
    """Draw papers from one scenario's runs. ``cells`` are its published ones, all or none."""
    seed = derive_seed(seed, "luck")
    by_repeat = papers.accuracy_array(runs, OURS, "repeat")
    by_split = papers.accuracy_array(fixed, OURS, "split", "repeat").mean(axis=-1)
    drawn = {
        "Fresh shared splits": papers.with_fresh_splits(by_repeat, seed),
        "One fixed split per cell": papers.with_fixed_splits(by_split, seed),
        "Split luck alone": papers.with_luck_alone(by_split, seed),
    }
    methods = pd.Index([LABELS[method] for method in fixed["method"].unique()], name="Method")
    wins = pd.DataFrame({name: papers.win_shares(each) for name, each in drawn.items()}, methods)
    table = wins.reset_index()
    if cells.empty:
        return SplitLuck(wins, table, None)
    printed = papers.paper_rank_sums(papers.accuracy_array(cells, "published_mean")[None])[0]
    lucky = papers.paper_rank_sums(drawn["Split luck alone"])
    table["Luck matches its published rank sum"] = (lucky <= printed).mean(axis=0)
    return SplitLuck(wins, table, np.mean(lucky.min(axis=1) <= printed.min()))


def changes_by_method(change: pd.DataFrame) -> pd.DataFrame:
    """Describe each column of paired changes, corrected for the number of columns."""
    each = {m: difference(change[m], comparisons=change.shape[1]).interval for m in change}
    rows = [(LABELS[method], interval.describe()) for method, interval in each.items()]
    return pd.DataFrame(rows, columns=["Method", "Change in points"])


def designs(
    runs: pd.DataFrame,
    leaky: pd.DataFrame,
    fixed: pd.DataFrame,
    cells: pd.DataFrame,
    published: Published,
    seed: int,
) -> pd.DataFrame:
    """Set the papers that each design gives beside the published ``cells`` of one scenario."""
    names = cells["dataset"].unique()
    majority = published.majority_rates[names].to_numpy()[:, None]
    n_rows = published.datasets.loc[names, ["rows"]].to_numpy()
    printed, printed_sds = (
        papers.accuracy_array(cells, f"published_{x}")[None] for x in ("mean", "sd")
    )
    printed_sums = pd.Series(papers.paper_rank_sums(printed)[0])
    rows = []
    ours = _drawn_papers(runs, leaky, fixed, derive_seed(seed, "luck"))
    for design, means, sds in [("Published", printed, printed_sds), *ours]:
        sums = pd.DataFrame(papers.paper_rank_sums(means))
        rows.append(
            {
                "Design": design,
                "Mean distance": POINTS * np.abs(means - printed).mean(),
                "ρ, rank sums": sums.apply(rank_correlation, axis=1, args=(printed_sums,)).mean(),
                "Median sd": POINTS * np.median(sds),
                "Means below majority": np.mean(means < majority),
                "Very small sd": np.mean(sds < redrawing_sd(means, n_rows) / 2),
            }
        )
    return pd.DataFrame(rows)


def nearest_designs(table: pd.DataFrame) -> pd.Series:
    """Return, for each column of ``designs``, the design that lies nearest the published value."""
    values = table.set_index("Design")[["Mean distance", "Median sd"]]
    return (values[1:] - values.iloc[0]).abs().idxmin()


def _drawn_papers(
    runs: pd.DataFrame, leaky: pd.DataFrame, fixed: pd.DataFrame, seed: int
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield each design's name, and the means and sds of the papers that it gives."""
    # Fresh splits give one paper, as if there were one split to deal.
    sources = {
        "Our protocol": runs.assign(split=0),
        "Scaling before splitting": leaky.assign(split=0),
        "One fixed split per cell": fixed,
    }
    for design, source in sources.items():
        if source.empty:
            continue
        for rule, values in {"": OURS, ", HeuristicLab's thresholds": HEURISTICLAB}.items():
            scores = papers.accuracy_array(source, values, "split", "repeat")
            count = _PAPERS_COMPARED if scores.shape[2] > 1 else 1
            summaries = scores.mean(axis=-1), scores.std(axis=-1, ddof=1)
            means, sds = (papers.with_fixed_splits(each, seed)[:count] for each in summaries)
            yield design + rule, means, sds
