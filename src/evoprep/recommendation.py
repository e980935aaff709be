"""The advice from Python: ``recommend`` is ``evoprep run`` for a table in memory."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from joblib import cpu_count

from evoprep.core.errors import InputError
from evoprep.core.names import distinct_names

if TYPE_CHECKING:
    from evoprep.advise.advice import Advice
    from evoprep.advise.report import Report
    from evoprep.models.model import Model

_LISTS = ("exclude", "keep", "increasing", "decreasing", "na")


class Recommendation:
    """What ``recommend`` found. A notebook shows its report, and ``print`` its summary.

    Attributes
    ----------
    model : the saved model, as ``load_model`` gives one; None without labels
    columns : list of str
        The columns to keep.
    runs, claims : DataFrame
        What the command writes to ``runs.csv`` and ``claims.csv``.
    html : str
        The report, as one page.
    """

    def __init__(self, advice: "Advice", labels: pd.Series | None) -> None:
        self._advice, self.columns, self.runs = advice, advice.kept, advice.scores.runs
        self.model = None if labels is None else _with_labels(advice.model, labels)

    @cached_property
    def _report(self) -> "Report":
        from evoprep.advise.report import report_on

        return report_on(self._advice, "your table")

    @property
    def claims(self) -> pd.DataFrame:
        return self._report.claims

    @property
    def html(self) -> str:
        return self._report.page

    def __repr__(self) -> str:
        return self._report.summary

    def _repr_html_(self) -> str:
        # A frame keeps the page's style away from the notebook's.
        page = html.escape(self.html)
        return f'<iframe srcdoc="{page}" style="width: 100%; height: 50em; border: 0"></iframe>'


def recommend(
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    order: Any = None,
    weights: Any = None,
    test: Any = None,
    quick: bool = False,
    seed: int = 0,
    cores: int | None = None,
    advise: Mapping[str, Any] | None = None,
    **options: Any,
) -> Recommendation:
    """Advise on a table as ``evoprep run`` does, with the same model, and write no files.

    Parameters
    ----------
    X : DataFrame or array
        The table as it is, with text, dates and gaps. An array's columns are x0, x1 and so on.
    y, groups, order, weights : array or str, optional
        A value for each row, or the name of a column of ``X``. ``y`` has the classes; without
        it, only columns are selected. The others mean what the command's options do.
    test : DataFrame or tuple, optional
        Rows on which the model is scored once: a table with the classes' column, or ``(X, y)``.
    quick : bool, default=False
        Use a small budget.
    seed : int, default=0
    cores : int, optional
        By default, all. It changes no result.
    advise : dict, optional
        Changes to the budget, as in the config's section of that name.
    **options
        The command's other options: ``metric``, ``positive``, ``cost``, ``increasing``,
        ``decreasing``, ``additive``, ``columns``, ``terms``, ``model``, ``exclude``, ``keep``,
        ``split_copies``, ``na``, ``decimal`` and ``dates``.

    Examples
    --------
    >>> import pandas as pd
    >>> advice = recommend(pd.read_csv("patients.csv"), "outcome", quick=True, cores=1)
    >>> advice.model.save("model.json")
    """
    from matplotlib import rc_context

    # Importing the report's style sets it, and the user's own figures should keep theirs.
    with rc_context():
        from evoprep.advise.advice import advise as advise_on
    from evoprep.advise.holdout import read_inputs
    from evoprep.config.advise import check_options
    from evoprep.config.loading import load_config, merged
    from evoprep.core.installation import read_yaml

    target = options.pop("target", None) if y is None else y
    table, entry = _with_columns(X, target=target, groups=groups, order=order, weights=weights)
    for key, value in options.items():
        if key in _LISTS and value is not None:
            entry[key] = [value] if np.isscalar(value) else list(value)
        elif value is not None and (value is not False or key == "positive"):
            entry[key] = str(value) if key == "positive" else np.asarray(value).tolist()
    check_options({"name": "table", "path": "", **entry})
    if test is not None and target is None:
        raise InputError("test needs the classes, y.")
    if isinstance(test, tuple):
        test = _frame(test[0]).assign(**{entry["target"]: _values(test[1], len(test[0]), "test")})
    budget = read_yaml("config/quick.yaml")["advise"] if quick else {}
    config = load_config({"seed": seed, "advise": merged(budget, advise or {})})
    settings, rows = config["advise"], None if test is None else _typed(_frame(test))
    problem, holdout = read_inputs(_typed(table), entry, settings["folds"], rows)
    advice = advise_on(
        problem, settings, config["seed"], None, cores or cpu_count(), holdout=holdout
    )
    return Recommendation(
        advice, None if target is None else table.get(problem.target, pd.Series())
    )


def _with_labels(model: "Model", labels: pd.Series) -> "Model":
    """Give the classes the user's own type, such as bool, which reading a table does not keep."""
    own = {str(label): label for label in labels.dropna().unique().tolist()}
    classes: list[Any] = [own.get(str(label)) for label in model.classes]
    kinds = set(map(type, classes))
    return replace(model, classes=classes) if kinds in ({bool}, {int}, {float}, {str}) else model


def _with_columns(X: Any, **roles: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return one table that also holds the classes, groups and so on, and their columns' names."""
    table, names = _frame(X), {}
    for role, given in roles.items():
        if isinstance(given, str):
            names[role] = given
        elif given is not None:
            name, values = getattr(given, "name", None), _values(given, len(table), role)
            name = role if name is None else str(name)
            # A series that was taken from the table is that column, and must be no feature too.
            is_column = name in table and table[name].equals(values)
            names[role] = name if is_column else distinct_names([*table, name])[-1]
            table[names[role]] = values
    return table, names


def _frame(X: Any) -> pd.DataFrame:
    if np.ndim(X) != 2:
        raise InputError(
            "X must be a table, with a row for each case and a column for each feature."
        )
    table = pd.DataFrame(X).reset_index(drop=True)
    names = table.columns.map(str) if hasattr(X, "columns") else table.add_prefix("x").columns
    return table.set_axis(distinct_names(list(names)), axis=1)


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """Give each column one type. Where numbers and words are mixed, all become text."""
    table = table.infer_objects()
    mixed = [name for name, kind in table.dtypes.items() if kind == np.dtype(object)]
    return table.assign(**{name: table[name].map(str, na_action="ignore") for name in mixed})


def _values(given: Sequence[Any], rows: int, role: str) -> pd.Series:
    if np.shape(given) not in ((rows,), (rows, 1)):
        raise InputError(f"The {role} must have one value for each of the {rows:,} rows.")
    return pd.DataFrame(given).iloc[:, 0].reset_index(drop=True)
