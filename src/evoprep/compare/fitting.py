"""One job of a comparison: a batch of fits, and the two files that store them."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from evoprep.compare.chains import Chain, Fitter, links, with_encoder
from evoprep.compare.isolation import Ended, isolated
from evoprep.compare.loading import load_dataset
from evoprep.compare.predictions import FIELDS
from evoprep.compare.steps import describe_error, own_code
from evoprep.compare.store import cell_key
from evoprep.core.errors import InputError, inside
from evoprep.core.files import PathLike, atomic, write_json
from evoprep.datasets.dataset import Dataset
from evoprep.models.encoder import Encoder

_COLUMNS = pa.schema(
    [(name, pa.string()) for name in ("cell", "split", "error", "tuned", "measures")]
    + [(name, pa.binary()) for name in FIELDS]
)

logger = logging.getLogger(__name__)


class _Fit(NamedTuple):
    cell: str
    dataset: Dataset
    split: Any
    chain: Chain
    tuning: Mapping[str, Any] | None


def fit_batch(
    work: Mapping[str, Any],
    paths: Sequence[PathLike],
    base: Path,
    predictions: PathLike,
    index: PathLike,
) -> None:
    """Make the fits that ``work`` lists. ``paths`` has the file of each of its tables."""
    fits, tables = _fits(work, dict(zip(work["tables"], paths, strict=True)), base)
    Encoder().fit(pd.DataFrame({"x": [0.0]}))  # its first call imports, which no fit should pay for
    limit = work["time_limit"]
    fitter = Fitter(work["design"]["seed"], limit)

    def attempt(fit: _Fit) -> dict[str, Any]:
        try:
            return fitter.fit(fit.dataset, fit.split, fit.chain, fit.tuning)
        except Exception as error:
            logging.exception("%s, split %s", fit.dataset.name, fit.split)  # to the log alone
            return {"error": describe_error(error)}

    rows, seconds, timed_out = [], defaultdict(list), set()
    for fit, result in zip(fits, isolated(attempt, fits), strict=True):
        if isinstance(result, Ended) and result.timed_out:
            timed_out.add(fit.cell)
            result = {"error": f"It passed the time limit of {limit} s."}
        elif isinstance(result, Ended):
            result = {"error": f"It ended its process ({result})."}
        seconds[fit.cell].append(result.pop("seconds", None))
        rows.append({"cell": fit.cell, "split": str(fit.split), **result})
        logger.info("%s of %s fits", len(rows), len(fits))
    with atomic(predictions) as partial:
        pq.write_table(pa.Table.from_pylist(rows, _COLUMNS), partial, compression="zstd")
    summary = {"time_limit": limit, "timed_out": sorted(timed_out), "seconds": seconds}
    write_json({"tables": tables, **summary}, index)


def _fits(
    work: Mapping[str, Any], paths: Mapping[str, PathLike], base: Path
) -> tuple[list[_Fit], dict[str, Any]]:
    """Return the fits, with those that share steps side by side, and the tables' descriptions."""
    methods, classifiers = (_chains(work, role, base) for role in ("methods", "classifiers"))
    pairs: dict[str, dict[int, list[list[str]]]] = defaultdict(lambda: defaultdict(list))
    for name, repeat, *pair in work["cells"]:
        pairs[name][repeat].append(pair)
    fits, tables = [], {}
    for name, table in work["tables"].items():
        with inside(f"the table {name!r}"):
            dataset, repeat_of, tables[table["key"]] = load_dataset(
                name, table["identity"], paths[name], work["design"], pairs[name]
            )
        for split, repeat in repeat_of.items():
            for method, classifier in pairs[name][repeat]:
                first, last = work["methods"][method], work["classifiers"][classifier]
                cell = cell_key(table["key"], repeat, first["key"], last["key"])
                chain = with_encoder(methods[method] + classifiers[classifier])
                fits.append(_Fit(cell, dataset, split, chain, first["tuning"] or last["tuning"]))
    return fits, tables


def _chains(work: Mapping[str, Any], role: str, base: Path) -> dict[str, Chain]:
    chains = {}
    for name, part in work[role].items():
        if own_code(part["steps"], base) != part["own_code"]:
            raise InputError(f"The code of {name!r} changed during the run. Run the command again.")
        chains[name] = links(f"{role}/{name}", part["steps"], base)
        for link in chains[name]:
            _compile(link.method.seeded(0))
    return chains


def _compile(estimator: Any) -> None:
    """Have one of our searches load its machine code now, so that no fit is timed with it."""
    if type(estimator).__module__.startswith("evoprep.") and hasattr(estimator, "generations"):
        X, y = np.random.default_rng(0).normal(size=(60, 6)), np.arange(60) % 2
        with suppress(Exception):  # its parameters may not suit this table
            estimator.set_params(generations=2).fit(X, y)
