"""The paper's Tables 2 to 9 in its own layout, with our figures beside its own."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from evoprep.compare.paragraph import in_words
from evoprep.estimators.classifier.paper import PaperSettings
from evoprep.report.tables import Table, best_cells
from evoprep.stats.ranks import rank_rows
from evoprep.studies.scale.published import PAPER_METHODS, SETTINGS, Published, dataset_name
from evoprep.studies.scale.scores import mean_by
from evoprep.studies.scaling_claims import LABELS


def datasets(sizes: pd.DataFrame, published: Published) -> Table:
    ours = sizes.set_index("dataset")
    return _of_both(_interleaved(ours, published.datasets).rename(columns=str.capitalize))


def steps_in_words(steps: Sequence[Mapping[str, Any]]) -> str:
    return ", then ".join(map(in_words, steps))


def _all_settings(scenario: Mapping[str, Any]) -> dict[str, str]:
    """Write out each of the GP's settings in a scenario, be it the scenario's or the default."""
    if "classifier" in scenario:
        return {"classifier": steps_in_words(scenario["classifier"])}
    given = {key: value for key, value in scenario.items() if key not in ("name", "population")}
    values = asdict(PaperSettings(scenario["population"], **given))
    return {key: ", ".join(v) if key == "functions" else str(v) for key, v in values.items()}


def changed_scenarios(scenarios: Sequence[Mapping[str, Any]], published: Published) -> list[str]:
    """Return the names of the paper's scenarios to which the config gives other settings."""
    ours = {scenario["name"]: _all_settings(scenario) for scenario in scenarios}
    budgets = published.budgets.to_dict("index").items()
    return [name for name, b in budgets if name in ours and ours[name] != _all_settings(b)]


def settings(scenarios: Sequence[Mapping[str, Any]], published: Published) -> Table:
    frame = pd.DataFrame({f"Ours, {each['name']}": _all_settings(each) for each in scenarios})
    budgets = published.budgets.rename(columns={"population": "population_size"})
    printed = {name: ", ".join(map(str, values)) for name, values in budgets.items()} | SETTINGS
    frame.insert(0, "Paper", pd.Series(printed))
    frame.insert(0, "Setting", frame.index.str.replace("_", " ").str.capitalize())
    return Table(frame, ours_alone=frame.drop(columns="Paper"))


def accuracy(cells: pd.DataFrame) -> Table:
    def texts(prefix: str) -> pd.DataFrame:
        known = cells.dropna(subset=f"{prefix}mean").set_index(["dataset", "method"])
        sd = known[f"{prefix}sd"].map(lambda sd: "" if pd.isna(sd) else f" ± {sd:.3f}")
        text = known[f"{prefix}mean"].map("{:.3f}".format).astype(str) + sd.astype(str)
        return text.unstack().reindex(columns=cells["method"].unique())

    ours, theirs = (mean_by(cells, "dataset", column) for column in ("mean", "published_mean"))
    frame = _interleaved(texts("").loc[ours.index], texts("published_"))
    means = _interleaved(ours, theirs).select_dtypes("number")
    return _of_both(frame, bold=best_cells(means, "row"))


def ranks(cells: pd.DataFrame) -> Table:
    ours, theirs = (mean_by(cells, "dataset", column) for column in ("rank", "published_rank"))
    # The printed ranks are among the paper's methods, so ours get such a line too.
    own = ours.filter(list(PAPER_METHODS)).dropna(axis="columns")
    beside = len(theirs) and own.shape[1] < ours.dropna(axis="columns").shape[1]
    more = {"ours, of seven": _with_sums(rank_rows(-own))} if beside else {}
    frame = _interleaved(_with_sums(ours), _with_sums(theirs), **more)
    return _of_both(frame, floats="g", bold=best_cells(-frame.select_dtypes("number"), "row"))


def _of_both(frame: pd.DataFrame, **options: Any) -> Table:
    """Return a table of both sources, with a version that leaves out the paper's lines."""
    ours = frame[frame["From"] == "ours"].drop(columns="From")
    csv_names = {title: LABELS[key] for key, title in PAPER_METHODS.items()}
    return Table(frame, ours_alone=ours, csv_names=csv_names, **options)


def _with_sums(ranks: pd.DataFrame) -> pd.DataFrame:
    return (
        ranks if ranks.empty else pd.concat([ranks, ranks.sum(min_count=1).to_frame("rank_sum").T])
    )


def _interleaved(ours: pd.DataFrame, theirs: pd.DataFrame, **more: pd.DataFrame) -> pd.DataFrame:
    """Follow each of our lines with the paper's, where it has one."""
    lines = [
        {"Data set": dataset_name(dataset), "From": source, **frame.loc[dataset]}
        for dataset in ours.index
        for source, frame in {"ours": ours, **more, "paper": theirs}.items()
        if dataset in frame.index
    ]
    table = pd.DataFrame(lines)
    # The paper's methods come in its order, before any that were added.
    first = ["Data set", "From", *(key for key in PAPER_METHODS if key in table)]
    return table[[*first, *table.columns.drop(first)]].rename(columns=LABELS | PAPER_METHODS)
