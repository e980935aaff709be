"""The questions' comparisons, joined into the study's three tidy files."""

from collections.abc import Mapping

import pandas as pd

from evoprep.compare.credits import credited
from evoprep.compare.results import Scores
from evoprep.datasets.catalogue import read_catalogue
from evoprep.datasets.suite import read_suite

_COPIES_OF_THE_PAPERS_TABLES = ("wisconsin", "australian_keel")


def collect(
    comparisons: Mapping[str, Scores], credits: Mapping[str, Mapping[str, str]]
) -> dict[str, pd.DataFrame]:
    """Return ``scores``, ``failures`` and ``datasets``, from the comparisons by their question."""
    described = comparisons["tables"]

    def joined(name: str) -> pd.DataFrame:
        frames = {question: getattr(results, name) for question, results in comparisons.items()}
        return pd.concat(frames, names=["question"]).reset_index("question")

    traits = described.scores.pivot(index="dataset", columns="metric", values="score")
    datasets = described.datasets[["dataset", "rows", "features", "classes"]].join(
        traits, on="dataset"
    )
    datasets["in_papers"] = datasets["dataset"].isin(
        [*read_catalogue(), *_COPIES_OF_THE_PAPERS_TABLES]
    )
    datasets["from_rule"] = datasets["dataset"].map(_is_from_a_rule)
    return {
        "scores": joined("scores").query("question != 'tables'"),
        "failures": joined("failures"),
        "datasets": credited(datasets.rename(columns={"features": "columns"}), credits),
    }


def _is_from_a_rule(name: str) -> bool:
    if name in read_suite().tables:
        return read_suite().tables[name].origin == "rule"
    return bool(read_catalogue()[name].generator)
