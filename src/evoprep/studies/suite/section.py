"""The study's section of the report."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from evoprep.core.names import count, in_a_row
from evoprep.report.blocks import Block, Bullets, Figure, Heading, Paragraph, Section
from evoprep.studies.suite import figures, origins, tables
from evoprep.studies.suite.claims import Finding
from evoprep.studies.suite.labels import QUESTIONS, classifier_label
from evoprep.studies.suite.results import MORE, TWO, Results
from evoprep.studies.suite.rules import Setting, in_brief, settings

_LETTERS = {"scaling": "S", "selection": "F", "projection": "P"}
_PANELS_IN_A_ROW = {"scaling": 3, "selection": 3, "projection": 4}
_ENOUGH_TABLES = 20
_INTERVALS = (
    "Lines are 95% intervals over the tables, corrected for the number of methods. Within the "
    "grey band, ±1 point, a difference does not matter."
)


def build_section(
    results: Results,
    findings: Mapping[str, Finding],
    claims: pd.DataFrame,
    robustness: pd.DataFrame,
    notices: Sequence[str],
) -> Section:
    questions, sizes = settings(results), {k: len(v.datasets) for k, v in results.groups.items()}
    blocks: list[Block] = [
        Paragraph(
            f"The papers' claims, judged on {count(len(results.datasets), 'table')}: "
            f"{sizes[TWO]} with two classes and {sizes[MORE]} with more. Each table counts once. "
            "Points are percentage points of test accuracy, and ranges in brackets are 95% "
            "intervals. The protocol is in docs/suite.md."
        )
    ]
    if questions:
        caption = f"What each way of preparing a table gains over doing nothing. {_INTERVALS}"
        blocks.append(Figure("overview", caption, figures.overview(questions)))
    for name, each in questions.items():
        blocks += _question(results, name, each, claims[claims["id"].str[0] == _LETTERS[name]])
    if len(robustness):
        blocks += [Heading("What the verdicts depend on"), tables.robustness(claims, robustness)]
    blocks += [*_noise(findings), Heading("The tables"), tables.datasets(results.datasets)]
    if len(results.datasets) < _ENOUGH_TABLES:
        notices = [
            f"With {count(len(results.datasets), 'table')}, only large effects show.",
            *notices,
        ]
    return Section(
        "suite",
        "The claims on many tables",
        blocks,
        notices,
        list(_choices(results)),
        legend="Its verdicts stand beside the papers' in the table below.",
    )


def summary(results: Results) -> str:
    """Return the rules of thumb as lines for the terminal."""
    return "".join(
        f"{QUESTIONS[name]}\n" + "".join(f"  {line}\n" for line in in_brief(each))
        for name, each in settings(results).items()
    )


def _question(
    results: Results, name: str, each: list[Setting], claims: pd.DataFrame
) -> Iterator[Block]:
    yield Heading(QUESTIONS[name])
    caption = f"Each method's mean gain on n tables. {_INTERVALS}"
    yield Figure(f"{name}_gains", caption, figures.gains(each, _PANELS_IN_A_ROW[name]))
    yield tables.gains(name, each)
    yield tables.evidence(name, claims)

    effects, traits = origins.traced_effects(results, name), origins.traits(results, name)
    if effects:
        caption = (
            "Where the effects come from; each mark is a table. Inequality of scales is the "
            "largest standard deviation of a feature ÷ the smallest. Training rows end at the cap."
        )
        yield Figure(f"{name}_origins", caption, figures.against_traits(effects, traits))
        correlations = origins.correlations(effects, traits)
        clear = [_goes_with(row) for _, row in correlations[correlations["clear"]].iterrows()]
        yield Bullets(clear) if clear else Paragraph("No effect clearly goes with a trait.")
        if len(correlations):
            yield tables.origins(name, correlations)
    yield tables.rules(name, each)


def _goes_with(row: pd.Series) -> str:
    return (
        f"{row['setting']}: {row['effect']} {'rises' if row['rho'] > 0 else 'falls'} with "
        f"{origins.TRAITS[row['trait']].lower()}. It is {row['lower'].describe('+.1f', 'points')} "
        f"on the tables below the median of {row['median']:,.3g}, and "
        f"{row['upper'].describe('+.1f')} on the others."
    )


def _noise(findings: Mapping[str, Finding]) -> Iterator[Block]:
    table = tables.noise(findings)
    rows = table.frame.dropna()
    if rows.empty:
        return
    noisy = rows[rows["Share of noise"] >= 0.5]
    yield Heading("Are there enough repeats?")
    text = (
        f"For {len(rows) - len(noisy)} of {count(len(rows), 'effect')}, true differences "
        "between tables are more than half of the variance that sets the interval. Noise makes "
        f"up a median of {rows['Share of noise'].median():.0%}."
    )
    if len(noisy):
        text += (
            f" Noise prevails in the other {len(noisy)}, of which "
            f"{(noisy['Verdict'] == 'inconclusive').sum()} are inconclusive."
        )
    yield Paragraph(text)
    yield table


def _choices(results: Results) -> Iterator[str]:
    config = results.config
    caps = [f"{config[name]['max_train_rows']:,} for {name}" for name in QUESTIONS]
    yield (
        f"A split trains on {config['train_fraction']:.0%} of the rows, but on at most "
        f"{in_a_row(caps)}. It tests on at most {config['max_test_rows']:,}."
    )
    repeats = {each["name"]: each["repeats"] for each in config["scaling"]["scenarios"]}
    repeats |= {name: config["scaling"]["repeats"][name] for name in results.other_classifiers}
    listed = [f"{classifier_label(name)} {number}" for name, number in repeats.items()]
    listed += [f"{name} {config[name]['repeats']}" for name in ("selection", "projection")]
    yield f"Repeats on each table: {', '.join(listed)}."
    yield (
        "With more than two classes, the paper's GP fits one formula to the classes' numbers, and "
        "cuts its output into a range for each class, as HeuristicLab does."
    )
    yield "No classifier is tuned. A tuned one may depend less on how the columns are scaled."
    yield "Subsets are scored by a forest, and a size is compared on the tables with more columns."


def failure_notices(failures: pd.DataFrame) -> list[str]:
    if failures.empty:
        return []
    first = failures.iloc[0]
    return [
        f"{count(len(failures), 'fit')} failed, and each one's split is left out for all methods; "
        f"see failures.csv. The first, {first['method']} on {first['dataset']}: {first['error']}"
    ]
