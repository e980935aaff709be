"""From the jobs' fits to the study's tidy files."""

from collections.abc import Mapping, Sequence

import pandas as pd

from evoprep.compare.credits import credited, missing_tables
from evoprep.compare.results import FIT
from evoprep.compare.scores import in_order
from evoprep.compare.sources import credits_of
from evoprep.core.errors import InputError
from evoprep.core.files import PathLike
from evoprep.datasets.catalogue import read_catalogue
from evoprep.datasets.suite import read_suite
from evoprep.experiment.fits import keys_of, read_fits, scores
from evoprep.studies.suite.plan import TABLES, Config, plans, sources

# The suite has its own copies of two of the papers' tables.
_COPIES = {"breast_cancer": "wisconsin", "australian": "australian_keel"}


def score(files: Mapping[str, Sequence[PathLike]], config: Config) -> dict[str, pd.DataFrame]:
    """Return the study's tidy tables, from the files of each question's jobs."""
    if not files.get(TABLES):
        raise InputError("No source supplied any of suite.datasets. The messages above say why.")
    outcomes = {
        question: in_order(
            [_outcomes(read_fits(path)) for path in files.get(question, [])],
            plan.order,
            [*FIT, "metric", "score", "error", "warnings"],
        )
        for question, plan in plans(config).items()
    }
    rows = pd.concat(outcomes, names=["question"]).reset_index("question")
    warned = rows.dropna(subset="warnings")
    rows = rows[rows["warnings"].isna()].drop(columns="warnings")
    failed, of_tables = rows["error"].notna(), rows["question"] == TABLES
    datasets, credits = _datasets(rows[~failed & of_tables]), credits_of(sources(config))
    return {
        "scores": rows[~failed & ~of_tables].drop(columns="error").astype({"split": int}),
        "failures": rows[failed].drop(columns="score").astype({"split": int}),
        "warnings": warned[["question", *FIT, "warnings"]].astype({"split": int}),
        "datasets": credited(datasets, credits),
        "missing": missing_tables(datasets["dataset"], credits),
    }


def _outcomes(fits: pd.DataFrame) -> pd.DataFrame:
    """Return each classifier's accuracy, each described score, the failures and the warnings."""
    described = [
        {**keys, "metric": metric, "score": float(value)}
        for keys, details in zip(keys_of(fits).to_dict("records"), fits["details"], strict=True)
        for metric, value in details.items()
    ]
    warned = fits.explode("warnings").dropna(subset="warnings")[[*FIT, "warnings"]]
    return pd.concat([scores(fits, ["accuracy"]), pd.DataFrame(described), warned])


def _datasets(described: pd.DataFrame) -> pd.DataFrame:
    tables = described.pivot_table("score", "dataset", "metric", aggfunc="first", sort=False)
    tables = tables.astype(dict.fromkeys(["rows", "columns", "classes"], int)).reset_index()
    return tables.assign(
        in_papers=tables["dataset"].isin([*read_catalogue(), *_COPIES.values()]),
        from_rule=tables["dataset"].map(_is_from_a_rule),
        tuned_on=tables["dataset"].replace(_COPIES).isin(read_suite().tuning_half),
    )


def _is_from_a_rule(name: str) -> bool:
    if name in read_suite().tables:
        return read_suite().tables[name].origin == "rule"
    return bool(read_catalogue()[name].generator)
