"""The scale study's section of the report."""

from collections.abc import Iterator

import pandas as pd

from evoprep.estimators.scalings import CONTROL, METHODS
from evoprep.report.blocks import Block, Figure, Heading, Paragraph, Section, Table
from evoprep.report.references import citation
from evoprep.stats.intervals import Interval
from evoprep.stats.ranks import rank_summary
from evoprep.studies.scale import across_datasets, context, figures
from evoprep.studies.scale.audit import audit
from evoprep.studies.scale.claims import THEIR_THRESHOLDS
from evoprep.studies.scale.differences import explain_gaps
from evoprep.studies.scale.explanations import explanations
from evoprep.studies.scale.paper_tables import paper_tables
from evoprep.studies.scale.published import PAPER_METHODS, REPEATS, TRAIN_FRACTION, dataset_name
from evoprep.studies.scale.results import Results
from evoprep.studies.scale.runs import paper_settings
from evoprep.studies.scale.scores import LABELS, POINTS, gains, mean_by, points_by_repeat
from evoprep.studies.scale.tables import agreement_table, comparable

CHOICES = (
    "The paper does not say which of the three MONK's problems it ran. We take the third, since "
    "only its classes have the sizes in the paper's Table 2.",
    "The paper's ILPD has eight of the ten features, and does not say which. We leave out sex and "
    "the one with gaps.",
    "Each repeat draws a new stratified split, which all methods and scenarios share.",
    "A method's statistics come from the training rows alone.",
    "A zero divisor leaves its column undivided. Maximum is literal, so it flips an all-negative "
    "column.",
    "Classes are coded 0 and 1.",
    "Our thresholds are never worse than the majority class on the training rows. Claims are "
    "judged with them, and again with HeuristicLab's, which the paper ran.",
    "Tied means share the average rank.",
    "Where the paper is silent on its GP, we follow HeuristicLab 3.3, which it ran.",
)


def build_section(results: Results) -> Section:
    parts = [_introduction(results)]
    if not results.runs.empty:
        parts += [
            _effects(results),
            _learning(results),
            _both_thresholds(results),
            _other_tables(results),
            paper_tables(results),
            _against_the_paper(results),
            audit(results.published),
            explanations(results),
            context.mechanism(results),
            context.yardsticks(results),
            context.second_arm(results),
        ]
    blocks = [block for part in parts for block in part]
    legend = f"Budgets, as population × generations: {_budgets(results)}."
    title = "Scale: standardizing for GP"
    return Section("scale", title, blocks, _notices(results), CHOICES, legend)


def _notices(results: Results) -> list[str]:
    """Say how this run is smaller than the paper's, or otherwise unlike it."""
    config, published = results.config, results.published
    scenarios = {scenario["name"]: scenario for scenario in config["scenarios"]}
    sizes = {
        "tables": (
            published.datasets.index.isin(list(results.data)).sum(),
            len(published.datasets),
        ),
        "methods": (len({*config["methods"]} & {*PAPER_METHODS}), len(PAPER_METHODS)),
        "scenarios": (published.budgets.index.isin(list(scenarios)).sum(), len(published.budgets)),
        "repeats": (config["repeats"], REPEATS),
    }
    smaller = [f"{ours} of {all_} {what}" for what, (ours, all_) in sizes.items() if ours < all_]
    changed = [
        f"the budget or settings of scenario {name}"
        for name, budget in published.budgets.to_dict("index").items()
        if name in scenarios and paper_settings(scenarios[name]) != paper_settings(budget)
    ]
    if config["train_fraction"] != TRAIN_FRACTION:
        changed.append("the share of training rows")
    notices = {"This run is smaller than the paper's": smaller, "Unlike the paper's": changed}
    return [f"{start}: {', '.join(items)}." for start, items in notices.items() if items]


def _budgets(results: Results) -> str:
    scenarios = results.config["scenarios"]
    return ", ".join(f"{s['name']} ({s['population']} × {s['generations']})" for s in scenarios)


def _introduction(results: Results) -> Iterator[Block]:
    yield Paragraph(
        f"{citation('alshorman2018')} They "
        "asked how the standardization of features affects classifiers evolved by genetic "
        f"programming (GP). Here there are {len(results.runs):,} runs, on "
        f"{', '.join(map(dataset_name, results.data)) or 'no table'}. A scenario is a budget "
        f"of population × generations: {_budgets(results)}."
    )


def _effects(results: Results) -> Iterator[Block]:
    yield Heading("What scaling does on these tables")
    if gains(results.runs):
        caption = (
            "Each method's gain in test accuracy over unscaled features, averaged over the tables, "
            "with 95% intervals corrected for the number of methods. An interval clear of zero is "
            "an effect."
        )
        panels = {f"Scenario {name}": runs for name, runs in results.scenarios.items()}
        yield Figure("effects", caption, figures.effects(panels))
    means = pd.DataFrame(
        {name: points_by_repeat(runs).mean() for name, runs in results.scenarios.items()}
    )
    means = means.add_prefix("Scenario ")
    described = [(METHODS[method].label, METHODS[method].formula) for method in means.index]
    frame = pd.DataFrame(described, means.index, ["Method", "Each column becomes"]).join(means)
    caption = "Mean test accuracy in percent. The best of a scenario is bold."
    yield Table("methods", caption, frame, dict.fromkeys(means, ".2f"), bold=means == means.max())


def _learning(results: Results) -> Iterator[Block]:
    caption = (
        "Test accuracy of the best formula so far, as a mean over repeats and tables. A method "
        "that needs fewer generations has the higher curve early on; S8 compares the areas under "
        "the curves, with generations on a linear scale."
    )
    yield Figure("learning_curves", caption, figures.learning_curves(results.convergence))


def _both_thresholds(results: Results) -> Iterator[Block]:
    theirs = results.robustness[results.robustness["variation"] == THEIR_THRESHOLDS]
    if theirs.empty:
        return
    ours = results.claims[results.claims["id"].isin(theirs["id"])]
    frame = pd.DataFrame({"Claim": ours["id"].to_numpy()})
    rules = ("Our thresholds", "Effect", ours), (THEIR_THRESHOLDS, "Effect with them", theirs)
    for rule, effect, rows in rules:
        rows = rows.set_index("id").loc[frame["Claim"]]
        effects = rows[["effect", "low", "high"]].to_numpy()
        frame[rule] = rows["verdict"].to_numpy()
        frame[effect] = [Interval(*row).describe() for row in effects]
    differs = frame["Our thresholds"] != frame[THEIR_THRESHOLDS]
    yield Heading("The verdicts under both rules for thresholds")
    yield Paragraph(
        "A threshold turns a formula's output into a class. The authors ran HeuristicLab, whose "
        "rule can predict the smaller class throughout; ours cannot. Scored by its rule, the same "
        f"formulas give another verdict in {differs.sum()} of {len(frame)} cases."
    )
    caption = "Each verdict under both rules, with its effect in points. Bold ones differ."
    bold = pd.DataFrame(dict.fromkeys(["Our thresholds", THEIR_THRESHOLDS], differs))
    yield Table("verdicts_by_thresholds", caption, frame, bold=bold)


def _other_tables(results: Results) -> Iterator[Block]:
    yield Heading("Would it carry to other tables?")
    if min(len(results.data), len(results.config["methods"])) < 2:
        yield Paragraph("There are too few tables or methods to say.")
        return
    yield Paragraph(
        "The verdicts speak of these tables, as the paper's figures do. For other tables the unit "
        "is the data set, and more repeats cannot make up for few of them. Owen, Dick and Whigham "
        "(2018), for instance, found Z-scores with linear scaling the most stable choice for "
        "symbolic regression."
    )
    caption = (
        "Critical-difference diagrams. A thick bar joins methods whose mean ranks over the tables "
        "Nemenyi's test cannot tell apart; look for pairs that no bar joins."
    )
    yield Figure("critical_differences", caption, figures.critical_differences(results.scenarios))
    frame = pd.concat(
        [_rank_rows(name, runs) for name, runs in results.scenarios.items()], ignore_index=True
    )
    caption = "Ranks over the tables, and Wilcoxon's test against Original with Holm's correction."
    yield Table("other_tables", caption, frame, {"Rank sum": "g", "Holm's p": ".3f"}, folded=True)


def _rank_rows(scenario: str, runs: pd.DataFrame) -> pd.DataFrame:
    ranks = rank_summary(mean_by(runs, "dataset"))
    intervals = [
        Interval(*row).describe(".2f") for row in ranks[["mean_rank", "low", "high"]].to_numpy()
    ]
    frame = pd.DataFrame(
        {
            "Scenario": scenario,
            "Method": ranks.index.map(LABELS),
            "Rank sum": ranks["rank_sum"],
            "Mean rank": intervals,
        }
    )
    if CONTROL not in ranks.index:
        return frame
    shown = {
        "wins": "Ahead on",
        "losses": "Behind on",
        "p_holm": "Holm's p",
        "outcome": "Against Original",
    }
    return frame.join(across_datasets.against_original(runs)[list(shown)].rename(columns=shown))


def _against_the_paper(results: Results) -> Iterator[Block]:
    cells = comparable(results.accuracy)
    if cells.empty:
        return
    distance, heuristiclab = POINTS * cells[["difference", "difference_heuristiclab"]].abs().mean()
    tested = cells["within_noise"].dropna()
    yield Heading("Ours against the paper's")
    yield Paragraph(
        f"Over {len(cells)} cells, our means lie {distance:.2f} points from the published ones on "
        f"average, and {heuristiclab:.2f} under HeuristicLab's thresholds. Of the {len(tested)} "
        f"cells with enough repeats to test, {tested.sum()} are within noise of the paper's "
        "(Welch's "
        "test at 5%, taking its repeats as independent). Nothing was tuned to narrow these gaps."
    )
    caption = (
        "Our mean less the paper's, per cell and in points; those beyond noise carry their number. "
        "A line of one colour points to the data set, a column to the method."
    )
    yield Figure("differences", caption, figures.differences(cells))
    yield from explain_gaps(cells)
    table = agreement_table(results.accuracy)
    formats = dict.fromkeys(table, ".2f") | {"Mean difference": "+.2f", "Within noise": ".0%"}
    caption = (
        "Agreement per scenario. Differences are in points; ρ is Spearman's correlation between "
        "our ranking and the one that the published means give."
    )
    yield Table("agreement", caption, table, formats)
