"""The search for a list of terms: propose, choose, refit, and again while that pays."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from evoprep.estimators.classifier.modern.categories import CategorySets
from evoprep.estimators.classifier.modern.evolution import Breeding, Evolution
from evoprep.estimators.classifier.modern.features import Feature
from evoprep.estimators.classifier.modern.scan import ScoreTest, highest, scan
from evoprep.estimators.classifier.modern.screen import Screen, partners
from evoprep.estimators.classifier.modern.softmax import (
    fit_softmax,
    log_loss,
    standardize,
    with_intercept,
)
from evoprep.estimators.classifier.modern.stepwise import Stepwise, TermList
from evoprep.estimators.classifier.modern.terms import (
    Factor,
    Shapes,
    Term,
    cost_of,
    design_of,
    is_allowed,
    merged,
    mirrored,
    others,
    shifted,
    sign_of,
    simpler,
    step_near,
    term_of,
    turning_products,
    turning_stretches,
    values_of,
    without_overlaps,
)
from evoprep.estimators.classifier.modern.training import Sample, TrainingSet
from evoprep.estimators.progress import Progress

MOST_TERMS = 60
_WEIGHT_COST = 0.35  # A term costs this many nats for each free weight, and for two at least.
_MOST_ROUNDS = 40
_LEAST_GAIN = 0.004  # A gain counts if it exceeds this share of the loss and costs.
# At these p-values for an interaction, products are tried, and evolution is likely to pay.
_PRODUCT_LEVEL, _BREEDING_LEVEL = 0.2, 1e-4
_ROWS_PER_COLUMN = 20  # With fewer rows, the test would miss most interactions.
_PARENTS = 10
_PARTNERS = 24
_PAIR_ROWS = 1000
_LONE_TERMS = 10
_TUNED_TERMS = 10
_NEW_TERMS = 3  # A round adds at most this many terms, and half as many as there are.
_EXTRA_MOVES = 6
_TRIALS = 3  # A round tries this many replacements of each kind.
_CHANCE_GAIN = 1.5  # A search gains at most this much by chance, per nat of its terms' cost.
_SHARPENING = 1.1
_TURN_COST = 5.0  # A column's effect may turn round only if the real rows gain so many nats.


@dataclass(eq=False)
class Search:
    """It minimises the loss plus the terms' costs, which are lower while it has a teacher."""

    sample: Sample
    shapes: Shapes
    breeding: Breeding
    always_breed: bool
    rng: np.random.Generator
    for_each: Callable[..., Iterable[Any]]
    progress: Progress
    history: list[float] = field(default_factory=list)  # It has the lowest total so far, per row.
    _multiplies = _breeds = False

    def run(self) -> TermList:
        sample, most = self.sample, self.sample.constraints.max_columns
        screen = Screen(sample.X, sample.task, sample.constraints.owners)
        rows = len(sample.y)
        found = self._started(sample.distilled(screen.passed, self.rng), [])
        if not self.training.columns:
            return found
        # With two classes, a product that the real rows do not ask for would only hide two effects.
        chance = screen.chance_of_interaction()
        can_tell = sample.classes == 2 and rows >= _ROWS_PER_COLUMN * len(screen.passed)
        self._multiplies = chance < _PRODUCT_LEVEL or not can_tell
        self._breeds = chance < _BREEDING_LEVEL or self.always_breed
        found = self._grown(found)
        margin = self._costs(found.terms, _CHANCE_GAIN).sum()
        loss = log_loss(found.model.scores[:, :rows], sample.task)
        if found.terms and loss + margin < self.training.teacher_loss:
            # The formula is surer than any teacher, and its errors may show up further columns.
            admits_more = screen.admits_more(found.model.on(np.arange(rows)))
            if admits_more or self.training.has_teacher:
                found = self._grown(self._started(sample.alone(screen.passed), found.terms))
        if most and len(set().union(*self.reads(found.terms))) > most:
            found = self._narrowed(found, most)
        return self._sharpened(self._straightened(found))

    def reads(self, terms: Sequence[Term]) -> list[set[str]]:
        """Return the table's columns that each term reads."""
        sources = self.sample.constraints.features
        return [{sources[at].column for f in term for at in f.feature.positions} for term in terms]

    def _fitted(self, terms: list[Term], precision: float = 1.0) -> TermList:
        task, signs = self.training.task, np.array([0, *map(sign_of, terms)])
        design = with_intercept(design_of(terms, len(task.weights))[0])
        return TermList(terms, fit_softmax(design, task, precision, signs)).pruned()

    def _started(self, training: TrainingSet, terms: list[Term]) -> TermList:
        """Turn to a training set, with terms that may come from one with more rows."""
        self.training, self.sets = training, CategorySets(training.columns)
        self.evolution = Evolution(training.columns, self.breeding, self.rng)
        rows, columns = len(training.task.weights), {f.positions: f for f in training.columns}
        moved = {f: replace(f, values=f.values[:rows], genes=None) for f in _features(terms)}
        moved |= {f: columns[f.positions] for f in moved if len(f.tree) == 1}
        terms = [tuple(f._replace(feature=moved[f.feature]) for f in term) for term in terms]
        return self._recorded(self._fitted(terms))

    def _grown(self, found: TermList) -> TermList:
        idle, evolving = 0, True
        for number in range(_MOST_ROUNDS if self.training.columns else 0):
            # Breeding waits for the first plain terms, and goes on while it finds new ones.
            used, evolved = _features(found.terms), []
            if evolving:
                breed = self._breeds and number > 0
                evolved = self.evolution.proposals(used, found.model, self.training.price, breed)
            found, paid = self._round(found, evolved)
            evolving = not number or bool(set(evolved) & set(_features(found.terms)) - set(used))
            idle = 0 if paid else idle + 1
            if idle > self._multiplies:
                break
        return found

    def _narrowed(self, found: TermList, most: int) -> TermList:
        """Keep the most useful columns, and search again among them."""
        plain = {(Factor(feature),): feature for feature in self.training.columns}
        reads = dict(zip(plain, self.reads(list(plain)), strict=True))
        # Each column gets a term of its own, so that it need not go when its partners do.
        used, alone = (
            set().union(*self.reads(found.terms)),
            {t[0].feature for t in found.terms if len(t) == 1},
        )
        spare = [
            term for term, feature in plain.items() if reads[term] <= used and feature not in alone
        ]
        terms, model = self._fitted(found.terms + spare, found.model.precision)
        terms = [terms[place] for place in model.narrowed(self.reads(terms), most)[0]]
        kept = set().union(*self.reads(terms))
        columns = [feature for term, feature in plain.items() if reads[term] <= kept]
        terms = [term for term in terms if term not in spare]
        return self._grown(self._started(self.training._replace(columns=columns), terms))

    def _straightened(self, found: TermList) -> TermList:
        """Take out the turns in a column's effect for which the real rows give little evidence."""

        def real(found: TermList) -> TermList:
            return TermList(found.terms, found.model.on(np.arange(self.training.real_rows)))

        log_odds, *more_scores = found.model.coefficients[:, 1:]
        for product in [] if more_scores else turning_products(found.terms, log_odds):
            if product not in found.terms:
                continue
            apart = [term for term in found.terms if term != product] + [*map(term_of, product)]
            if len(apart := without_overlaps(apart)) <= MOST_TERMS:
                trial = self._fitted(apart, found.model.precision)
                if real(trial).model.loss < real(found).model.loss + _TURN_COST:
                    found = self._thinned(trial)
        while stretches := turning_stretches(found.terms, found.model.coefficients[:, 1:]):
            evidence = real(found)
            weakest = min(stretches, key=evidence.model.worth)
            if evidence.without(weakest).model.loss > evidence.model.loss + _TURN_COST:
                break
            found = found.without(weakest)
        return found

    def _sharpened(self, found: TermList) -> TermList:
        """Raise the weights a little if the real rows agree, with three classes or more.

        Synthetic rows lie between the classes, and leave their student too unsure of real ones.
        """
        scores, task = found.model.scores[:, : self.training.real_rows], self.sample.task
        if len(scores) == 1 or log_loss(_SHARPENING * scores, task) >= log_loss(scores, task):
            return found
        sharper = replace(found.model, coefficients=_SHARPENING * found.model.coefficients)
        return TermList(found.terms, sharper) if self.training.has_teacher else found

    def _thinned(self, found: TermList) -> TermList:
        """Join or drop the terms that do not pay."""
        joined = merged(found.terms) if self.shapes.ramps else []
        choice = Stepwise(found, joined)
        costs = self._costs(choice.pool, self.training.price)
        for term in joined:
            choice.try_out([term], costs, MOST_TERMS)
        choice.improve(costs, _EXTRA_MOVES, 0)
        return choice.refitted()

    def _costs(self, terms: Sequence[Term], price: float) -> np.ndarray:
        weights = _WEIGHT_COST * max(len(self.training.task.targets) - 1, 2)
        return np.array([weights + price * cost_of(term) if term else 0.0 for term in terms])

    def _total(self, found: TermList) -> float:
        return found.model.loss + self._costs(found.terms, self.training.price).sum()

    def _recorded(self, found: TermList) -> TermList:
        total = self._total(found) / self.training.task.weights.sum()
        self.history.append(min([total, *self.history[-1:]]))
        done, terms = len(self.history) - 1, len(found.terms)
        self.progress.step("round", done, terms=terms, loss_and_cost=self.history[-1])
        return found

    def _round(self, found: TermList, evolved: list[Feature]) -> tuple[TermList, bool]:
        """Return a list that is no worse, and whether it is clearly better."""
        candidates = self._candidates(found, evolved)
        trials = [[(Factor(feature),)] for feature in evolved] + self._trials(
            found.terms, candidates
        )
        choice = Stepwise(found, chain(candidates, *trials))
        costs, before = self._costs(choice.pool, self.training.price), self._total(found)
        start, added = choice.chosen, _NEW_TERMS + len(found.terms) // 2
        most = min(len(found.terms) + added, MOST_TERMS)
        choice.improve(costs, added + _EXTRA_MOVES, most)
        for terms in trials:
            choice.try_out(terms, costs, MOST_TERMS)
        if (choice.chosen == start).all():
            return self._recorded(found), False
        if self._total(trial := choice.refitted()) >= before:
            choice.chosen = start
            choice.improve(costs, 1, most)
            trial = choice.refitted()
        if not (profit := before - self._total(trial)) > 1e-6:
            return self._recorded(found), False
        paid = profit > self.training.price + _LEAST_GAIN * before
        return self._recorded(TermList(trial.terms, trial.model.with_evident_precision())), paid

    def _trials(self, terms: list[Term], candidates: list[Term]) -> list[list[Term]]:
        """Return replacements that no single move reaches: merged, mirrored and cut terms."""
        joined = self._some(merged(terms) if self.shapes.ramps else [], _TRIALS)
        joined += filter(is_allowed, self._some(mirrored(terms), _TRIALS))
        cuts = (without_overlaps([*terms, term]) for term in candidates[:_TRIALS])
        pieces = ([term for term in cut if term not in terms] for cut in cuts)
        return [[term] for term in joined] + [each for each in pieces if len(each) > 1]

    def _candidates(self, found: TermList, evolved: list[Feature]) -> list[Term]:
        test, price = ScoreTest(found.model), self.training.price
        new = evolved + self.sets.proposals(test, price)
        features = list(dict.fromkeys(self.training.columns + _features(found.terms) + new))
        terms = scan(test, [()], features, price)[:_LONE_TERMS]
        terms += [(Factor(feature),) for feature in _features(terms) + new]
        if self._multiplies and self.shapes.factors > 1:
            paired = self._paired(found)
            parents = self._parents(found.terms, paired)
            terms += scan(test, parents, self._partners(found, terms, paired), price, self.for_each)
        for term in self._some(found.terms, _TUNED_TERMS):
            terms += self._tuned(term, test) + self._some(simpler(term), 2)
        return [term_of(*map(self.shapes.nearest, term)) for term in terms if is_allowed(term)]

    def _some(self, items: Sequence[Any], count: int) -> list[Any]:
        if len(items) <= count:
            return list(items)
        return [items[index] for index in np.sort(self.rng.permutation(len(items))[:count])]

    def _paired(self, found: TermList) -> list[Feature]:
        """Return the two columns whose product best fits the model's errors, and a random one."""
        columns = self.training.columns
        rows = slice(None, None, 1 + len(found.model.design[0]) // _PAIR_ROWS)
        standardize(values := np.array([feature.clipped[rows] for feature in columns]))
        best, strengths = partners(values, found.model.residuals[:, rows], np.arange(len(columns)))
        first = highest(strengths, 1)[0]
        return [columns[first], columns[best[first]], *self._some(columns, 1)]

    def _parents(self, terms: list[Term], paired: list[Feature]) -> list[Term]:
        """Return what a new factor may multiply: terms, parts of terms, and new hinges."""
        terms = [term for term in terms if not term[0].feature.is_compound]
        parents = [term for term in terms if len(term) < self.shapes.factors]
        parents += [(term[0]._replace(rising=False),) for term in terms if len(term) == 1]
        parents += [others(t, index) for t in terms if len(t) > 1 for index in range(len(t))]
        first, _, other = (Factor(f, float(f.knots[(len(f.knots) - 1) // 2])) for f in paired)
        # Three columns may act together though no two do, so an empty list also tries a product.
        new = [(first,), (other,), *[(first, other)] * (not terms)]
        return self._some(list(dict.fromkeys(parents)), _PARENTS) + new

    def _partners(
        self, found: TermList, promising: list[Term], paired: list[Feature]
    ) -> list[Feature]:
        """Return the features that a new factor may have: promising, used and other ones."""
        used = self._some(list(dict.fromkeys(_features(found.terms))), _PARTNERS // 2)
        columns = self.training.columns
        drawn = [columns[index] for index in self.rng.permutation(len(columns))]
        features = dict.fromkeys(paired + used + _features(promising) + drawn)
        # A product with an evolved expression is too much for one line.
        return [feature for feature in features if not feature.is_compound][:_PARTNERS]

    def _tuned(self, term: Term, test: ScoreTest) -> list[Term]:
        """Return the two most promising of the small changes to a term."""
        options, values = [], []
        for index, factor in enumerate(term):
            near = self.sets.neighbours(factor.feature)
            near += self.evolution.neighbours(factor.feature, test)
            changed = [*shifted(factor, self.rng), *(_along(factor, other) for other in near)]
            rest = others(term, index)
            scale = values_of(rest) if rest else 1.0
            options += [(*rest, other) for other in changed]
            values += [other.values() * scale for other in changed]
        return [options[i] for i in highest(test.gains(np.array(values)), 2)] if options else []


def _along(factor: Factor, feature: Feature) -> Factor:
    if factor.is_step:
        return step_near(feature, factor.low, factor.rising)
    return factor._replace(feature=feature)


def _features(terms: Iterable[Term]) -> list[Feature]:
    return [factor.feature for term in terms for factor in term]
