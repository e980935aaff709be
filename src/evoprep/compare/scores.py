"""From stored predictions to tidy scores. A new metric needs only this step."""

import json
import math
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq
from sklearn import config_context
from sklearn.metrics import get_scorer

from evoprep.compare.external import joined
from evoprep.compare.predictions import Recording, unpacked
from evoprep.compare.results import FIT, Scores
from evoprep.compare.steps import describe_error
from evoprep.compare.store import INDEX, PREDICTIONS, cells_of, stored_cells
from evoprep.core.files import PathLike, read_json


def collect(store: PathLike, plan: Mapping[str, Any], elsewhere: Sequence[PathLike]) -> Scores:
    """Score the cells of a plan, in the config's order, and add the scores from elsewhere."""
    batches, keys = plan["batches"], {role: dict(pairs) for role, pairs in plan["keys"].items()}
    cells = dict(cells_of(keys, plan["repeats"]))
    homes = stored_cells(store, batches, plan["time_limit"])
    scorers = {metric: get_scorer(metric) for metric in plan["metrics"]} if cells else {}
    fits: dict[str, list[dict[str, Any]]] = defaultdict(list)
    tables: dict[str, Any] = {}
    for batch in batches:
        index = read_json(Path(store, batch + INDEX))
        tables |= index["tables"]
        for stored in pq.read_table(Path(store, batch + PREDICTIONS)).to_pylist():
            if (key := stored["cell"]) in cells and homes[key] == batch:
                seconds = index["seconds"][key][len(fits[key])]
                fits[key].append({"seconds": seconds, **_scored(stored, scorers)})

    places = {role: {name: at for at, name in enumerate(names)} for role, names in keys.items()}
    rows = []
    for key, (dataset, repeat, method, classifier) in cells.items():
        place = places["tables"][dataset], places["methods"][method]
        names = {"dataset": dataset, "method": method, "classifier": classifier}
        order = (*place, places["classifiers"][classifier], repeat)
        rows += [{"order": order, **names, **fit} for fit in fits[key]]
    rows.sort(key=lambda row: row["order"])

    def spread(field: str, value: str) -> pd.DataFrame:
        each = [[*map(row.get, FIT), *item] for row in rows for item in row[field].items()]
        return pd.DataFrame(each, columns=[*FIT, "metric", value])

    every = pd.DataFrame(rows, columns=[*FIT, "seconds", "tuned"])
    described = [{"dataset": name, **tables[key]} for name, key in keys["tables"].items()]
    results = Scores(
        scores=spread("scores", "score"),
        failures=spread("errors", "error"),
        times=every[[*FIT, "seconds"]].dropna(),
        tuned=every[[*FIT, "tuned"]].dropna(),
        datasets=pd.DataFrame(described, columns=None if described else ["dataset"]),
    )
    return joined(results, elsewhere, plan["metrics"][0])


def _scored(stored: Mapping[str, Any], scorers: Mapping[str, Any]) -> dict[str, Any]:
    """An error's metric is empty if the fit itself failed."""
    scores: dict[str, float] = {}
    errors = {"": stored["error"]} if stored["error"] else {}
    if stored.get("measures"):
        scores = json.loads(stored["measures"])
    elif not errors:
        recording = Recording(unpacked(stored))
        for metric, scorer in scorers.items():
            try:
                with (
                    warnings.catch_warnings(action="ignore"),
                    config_context(skip_parameter_validation=True),
                ):
                    score = float(scorer(recording, None, recording.arrays["truth"]))
                if not math.isfinite(score):
                    raise ValueError("It is undefined on these test rows.")
                scores[metric] = score
            except (ValueError, AttributeError, TypeError, IndexError) as error:
                errors[metric] = describe_error(error).replace("Recording", "The classifier")
    return {"split": stored["split"], "tuned": stored["tuned"], "scores": scores, "errors": errors}
