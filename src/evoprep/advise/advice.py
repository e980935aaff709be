"""The advice on one table: the saved model, and what its cross-validation showed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd

from evoprep.advise import design
from evoprep.advise.design import ALL_ROWS, SAMPLE
from evoprep.advise.features import Features, likeness, stand_ins
from evoprep.advise.goal import first_best, pooled
from evoprep.advise.holdout import Holdout
from evoprep.advise.leaks import Suspect, left_out, suspects
from evoprep.advise.performance import Performance, on_holdout
from evoprep.advise.problem import Problem
from evoprep.advise.procedure import USUAL_SCALING
from evoprep.advise.scores import Scores, runs_table
from evoprep.advise.validation import recorded
from evoprep.core.seeds import derive_seed
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.scalings import METHODS, fit_scaling
from evoprep.experiment.contrast import Splits
from evoprep.experiment.store import Store
from evoprep.models.model import Model, load_model


def advise(
    problem: Problem,
    settings: Mapping[str, Any],
    seed: int,
    store: Store | None = None,
    processes: int = 0,
    with_rivals: bool = True,
    holdout: Holdout | None = None,
) -> "Advice":
    """Make all fits. ``settings`` are the config's ``advise``. Only a ``store`` touches files."""
    dataset = design.with_splits(problem.dataset, settings, seed)
    sample, found = dataset.subset(dataset.splits[SAMPLE].train), []
    if problem.target is not None:
        found = suspects(sample, settings["max_features"], derive_seed(seed, "advise", ALL_ROWS))
    leaks = left_out(found, sample.X, problem.keep)
    sample = replace(sample, X=sample.X.drop(columns=leaks))
    fits = design.fit(problem, dataset, settings, seed, leaks, store, processes, with_rivals)
    test_rows = {name: len(test) for name, (_, test) in dataset.splits.items() if len(test)}
    over = Splits(1 - 1 / settings["folds"], rows=len(sample.y), groups=sample.n_groups)
    goal = problem.goal.on_sample(dataset.y, sample.y)
    scores = Scores(runs_table(fits, test_rows), over, goal)
    return Advice(problem, dataset, sample, settings, seed, found, leaks, fits, scores, holdout)


@dataclass(frozen=True)
class Advice:
    problem: Problem
    dataset: Dataset  # The problem's table, with its splits.
    sample: Dataset  # These rows and columns were cross-validated.
    settings: Mapping[str, Any]
    seed: int
    suspects: list[Suspect]
    left_out: list[str]  # These columns give the outcome away.
    fits: pd.DataFrame
    scores: Scores
    holdout: Holdout | None

    @property
    def supervised(self) -> bool:
        return self.problem.target is not None

    @cached_property
    def _own_fits(self) -> pd.DataFrame:
        """The fits, by split, of the procedure or of the unsupervised search."""
        method = "saved" if self.supervised else "subset"
        return self.fits[self.fits["method"] == method].set_index("split")

    @property
    def final(self) -> dict[str, Any]:
        """What the fit without test rows chose."""
        return self._own_fits["details"][ALL_ROWS if self.supervised else SAMPLE]

    @cached_property
    def folds(self) -> pd.DataFrame:
        return self._own_fits.drop([ALL_ROWS, SAMPLE], errors="ignore")

    @property
    def rounds(self) -> int:
        """How often the rows were dealt into folds."""
        return len({name.partition("/")[0] for name in self.folds.index})

    @property
    def borderline(self) -> list[str]:
        """The columns that the saved model may use, but that some split took for leaks."""
        usable = [set(details["usable"]) for details in self.folds["details"]]
        return sorted(set(self.sample.X) - set.intersection(*usable))

    @property
    def kept(self) -> list[str]:
        """The recommended columns."""
        return self.final["columns"]

    @cached_property
    def model(self) -> Model:
        """The procedure's fit to all rows, with the user's labels and the best scaling."""
        problem, model = self.problem, load_model(self.final["model"])
        table = problem.dataset.X
        model = replace(
            model,
            target=str(problem.target),
            classes=problem.classes,
            positive=problem.goal.positive,
            schema=model.schema.written_as(problem.schema),
        )
        if model.preparation and (method := self.best_scaling("neighbours")) != USUAL_SCALING:
            scaling = partial(fit_scaling, method=method)
            model = model.with_preparation(table, scaling)
        return model.with_training_ranges(table)

    @property
    def threshold(self) -> float:
        """With two classes, the chance above which the model predicts the class of interest."""
        return self.model.cutoffs[self.problem.goal.positive] if self.model.cutoffs else 0.5

    def best_scaling(self, classifier: str) -> str:
        """For neighbours, z-scores unless another is clearly better, as they suit more models."""
        scores, metric = self.scores, self.problem.goal.chooses_by
        if classifier not in scores.classifiers:
            return USUAL_SCALING
        means = [scores.of(f"{classifier}/{method}", metric).mean() for method in METHODS]
        best = list(METHODS)[first_best(means)]
        lead = scores.lead(f"{classifier}/{best}", f"{classifier}/{USUAL_SCALING}", metric)
        return best if classifier == "gp" or lead.outcome == "better" else USUAL_SCALING

    def performance(self, splits: Iterable[str], **options: Any) -> Performance:
        """Return what the models of these splits said of their test rows."""
        goal, said = self.scores.goal, self.folds["predictions"]
        answers = pooled(recorded(said[name], self.dataset, name, goal) for name in splits)
        return Performance(answers, self.problem.classes, goal, **options)

    @cached_property
    def held_out(self) -> Performance:
        return self.performance(self.folds.index, rounds=self.rounds)

    @cached_property
    def tested(self) -> Performance | None:
        return self.holdout and on_holdout(self.model, self.problem.goal, self.holdout)

    def cut_to(self, most: float, key: str, method: str = "saved") -> pd.Series:
        """Return each split's test score within so many terms or columns, as ``key`` says."""
        fits = self.fits[self.fits["method"] == method].set_index("split").loc[self.folds.index]
        by_split = (details.get(key, [[0, None]]) for details in fits["details"])
        within = ([each[0], *(one for one in each if one[0] <= most)] for each in by_split)
        return pd.Series([each[-1][1] for each in within], dtype=float)

    @property
    def projection(self) -> dict[str, Any]:
        """The formulas and points of the sample's projection, or nothing if it failed."""
        return self.fits.set_index(["method", "split"])["details"]["projection"][SAMPLE]

    @cached_property
    def features(self) -> Features:
        return Features(self.settings["max_features"]).fit(self.sample.X, self.sample.y)

    @cached_property
    def encoded(self) -> pd.DataFrame:
        return self.features.transform(self.sample.X)

    @cached_property
    def alike(self) -> pd.DataFrame:
        return likeness(self.encoded, self.features.owners_)

    @property
    def stand_ins(self) -> dict[str, list[str]]:
        """For the kept columns that have any, their stand-ins among those that are left out."""
        found = {
            column: [name for name in stand_ins(self.alike, column) if name not in self.kept]
            for column in self.kept
        }
        return {column: others for column, others in found.items() if others}
