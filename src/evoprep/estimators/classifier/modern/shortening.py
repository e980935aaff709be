"""From the list of terms that the search found to ever shorter ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evoprep.estimators.classifier.modern.features import Feature
from evoprep.estimators.classifier.modern.scan import ScoreTest, highest
from evoprep.estimators.classifier.modern.softmax import Task, softmax
from evoprep.estimators.classifier.modern.stepwise import Stepwise, TermList
from evoprep.estimators.classifier.modern.terms import Factor, Term, simpler, term_of
from evoprep.estimators.classifier.modern.writing import Writer
from evoprep.models.formula import FormulaModel

UNBOUNDED_LENGTH = 30  # A formula that must fit in this many nodes cannot afford bounds.
_SHRINKAGE = 0.67
_LONG = 150  # A formula of more nodes is halved instead, since its refits take long.
_SIMPLIFIED_TERMS = 12  # A longer list is shortened only by dropping terms.
_PLAIN_COLUMNS = 12
_MOVES = 12
_SWEEPS = 3  # The chosen model's classes are each refitted this many times.


def _candidates(found: TermList, columns: Sequence[Feature], writer: Writer) -> list[Term]:
    if len(found.terms) > _SIMPLIFIED_TERMS:
        return []
    gains = ScoreTest(found.model).gains(np.array([column.clipped for column in columns]))
    terms = [other for term in found.terms for other in simpler(term)]
    terms += [(Factor(columns[index]),) for index in highest(gains, _PLAIN_COLUMNS)]
    return [term_of(*map(writer.shapes.nearest, term)) for term in terms]


def _within(
    found: TermList, limit: int, columns: Sequence[Feature], writer: Writer, add: bool
) -> TermList:
    choice = Stepwise(found, _candidates(found, columns, writer))
    sizes = [writer.nodes(term, limit <= UNBOUNDED_LENGTH) for term in choice.pool[1:]]
    choice.shrink(sizes, limit - 1, _MOVES, add)  # The intercept takes a node.
    return choice.refitted()


def _by_class(found: TermList) -> list[TermList]:
    """Return a list of terms for each class, to be fitted against the rest."""
    model = found.model
    tasks = (Task(targets[None], model.task.weights) for targets in model.task.targets)
    return [
        TermList(found.terms, replace(model, coefficients=row[None], task=task))
        for row, task in zip(model.coefficients, tasks, strict=True)
    ]


def _against_the_rest(parts: list[TermList], index: int) -> TermList:
    """Give one class's part the offsets that make it a softmax with the others as they are."""
    terms, model = parts[index]
    rest = [part.model.scores - part.model.task.offsets for part in parts]
    del rest[index]
    offsets = -softmax(np.vstack(rest))[1]
    return TermList(terms, replace(model, task=model.task._replace(offsets=offsets)).fitted())


def _written(parts: list[TermList], writer: Writer, unbounded: bool) -> FormulaModel:
    terms = list(dict.fromkeys(term for part in parts for term in part.terms))
    rows = []
    for own, model in parts:
        rows.append(np.zeros((len(model.coefficients), 1 + len(terms))))
        rows[-1][:, [0, *(1 + terms.index(term) for term in own)]] = model.coefficients
    return writer.model(terms, np.vstack(rows), unbounded)


def shortened(
    found: TermList, columns: Sequence[Feature], writer: Writer, max_length: int | None
) -> Iterator[FormulaModel]:
    """Yield models with each formula within ``max_length``, from the longest to a constant.

    Where that limit binds on three or more classes, each keeps the terms that serve it best.
    """

    def length(unbounded: bool) -> int:
        return 1 + max(sum(writer.nodes(term, unbounded) for term in part.terms) for part in parts)

    parts = [found]
    limit, unbounded = length(unbounded=False), False
    allowed = max_length or limit
    if allowed < limit and len(found.model.coefficients) > 1:
        parts = _by_class(found)
    while any(part.terms for part in parts):
        if limit <= allowed:
            yield _written(parts, writer, unbounded)
        stops = [stop for stop in (allowed, UNBOUNDED_LENGTH) if stop < limit]
        nodes = length(unbounded)
        limit = max([int(nodes * (0.5 if nodes > _LONG else _SHRINKAGE)), *stops])
        unbounded, final = limit <= UNBOUNDED_LENGTH, limit == max_length
        if len(parts) == 1:
            parts = [_within(parts[0], limit, columns, writer, final)]
            continue
        for index in [*range(len(parts))] * (_SWEEPS if final else 1):
            parts[index] = _within(_against_the_rest(parts, index), limit, columns, writer, final)
    yield _written(parts, writer, unbounded)
