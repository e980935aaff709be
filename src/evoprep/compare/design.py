"""One job of a comparison: its cells, as methods on data sets."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from evoprep.compare.chains import Link, chain_methods, chain_of
from evoprep.compare.loading import load_dataset
from evoprep.core.errors import inside
from evoprep.core.seeds import derive_seed
from evoprep.experiment.fits import table_of
from evoprep.experiment.method import Method, warm_up
from evoprep.experiment.run import run
from evoprep.experiment.store import Store
from evoprep.models.encoder import Encoder

Chains = Mapping[str, Sequence[Link]]


def fit(
    settings: Mapping[str, Any], files: Sequence[str], seed: int, store: Store
) -> dict[str, pd.DataFrame]:
    methods, classifiers = (
        {name: chain_of(name, steps) for name, steps in settings[role].items()}
        for role in ("methods", "classifiers")
    )
    return fit_cells(settings, files, methods, classifiers, seed, store)


def fit_cells(
    settings: Mapping[str, Any],
    files: Sequence[str],
    methods: Chains,
    classifiers: Chains,
    seed: int,
    store: Store,
) -> dict[str, pd.DataFrame]:
    """Return the job's ``fits``, and what a report says about its ``datasets``."""
    repeats: dict[str, dict[tuple[str, str], list[int]]] = defaultdict(lambda: defaultdict(list))
    for table, repeat, method, classifier in settings["cells"]:
        repeats[table][method, classifier].append(repeat)
    used = {pair for pairs in repeats.values() for pair in pairs}
    _prepare_process({link.method for m, c in used for link in (*methods[m], *classifiers[c])})

    fits, described = [], []
    for (name, identity), path in zip(settings["tables"], files, strict=False):
        wanted = sorted({repeat for each in repeats[name].values() for repeat in each})
        with inside(f"the table {name!r}"):
            dataset, splits_of, codes, about = load_dataset(
                name, identity, path, settings["splits"], wanted, seed
            )
            firsts = _on_table("methods", methods, codes)
            lasts = _on_table("classifiers", classifiers, codes)
        seed_of = partial(_seed_of, seed, name)
        planned = []
        for (method, classifier), numbers in repeats[name].items():
            chain = [*firsts[method], *lasts[classifier]]
            splits = [split for number in numbers for split in splits_of[number]]
            planned += [
                replace(each, labels={"method": method, "classifier": classifier})
                for each in chain_methods(chain, splits, seed_of, settings.get("tuning", {}))
            ]
        limit = settings.get("time_limit")
        fits.append(run(dataset, planned, seed_of, store, processes=1, time_limit=limit))
        described.append({"dataset": name, **about})
    return {
        "fits": pd.concat(fits, ignore_index=True) if fits else table_of([]),
        "datasets": pd.DataFrame(described, columns=None if described else ["dataset"]),
    }


def _seed_of(seed: int, table: str, step: str, split: Any) -> int:
    return derive_seed(seed, "compare", table, split, step)


def _on_table(role: str, chains: Chains, codes: Mapping[str, int]) -> Chains:
    """Name each step after its place, so that a classifier has one seed after every method."""
    return {
        name: [
            link.on_table(codes, f"{role}/{name}/{position}") for position, link in enumerate(chain)
        ]
        for name, chain in chains.items()
    }


def _prepare_process(steps: set[Method]) -> None:
    """Import and compile before the fits are forked off, so that none of them is timed with it."""
    for package in ("reading", "estimators"):
        # The progress to show is the job's, and not that of each fit.
        logging.getLogger(f"evoprep.{package}").setLevel(logging.WARNING)
    Encoder().fit(pd.DataFrame({"x": [0.0]}))
    for step in steps:
        is_ours = type(step.estimator).__module__.partition(".")[0] == "evoprep"
        if is_ours and hasattr(step.estimator, "generations"):
            # The user's parameters may not suit the small table that warms it up.
            with suppress(Exception):
                warm_up(step.seeded(0))
