"""How a config names a class or a function, in a study or in a comparison."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin

from pydantic import PlainValidator, TypeAdapter, model_validator

from evoprep.config.fields import Entry, SomeOf, Text, key, matches, optional
from evoprep.config.mistakes import Mistake

MethodName = Annotated[
    Text,
    matches(
        r"[A-Za-z][A-Za-z0-9_-]{0,39}$",
        "A name starts with a letter, and holds only letters, digits, _ and -.",
    ),
]


class Estimator(Entry):
    """A scikit-learn estimator."""

    fills_defaults: ClassVar[bool] = True

    class_: Text = key("Such as sklearn.svm.SVC, or my_file.py:MyClass.", alias="class")
    params: dict[str, Any] = optional("Its parameters.")

    @model_validator(mode="before")
    @classmethod
    def _from_its_class(cls, given: Any) -> Any:
        return {"class": given} if isinstance(given, str) else given


class NamedEstimator(Estimator):
    """A scikit-learn estimator that joins a study's methods."""

    name: MethodName = key("What the tables and figures call it.")

    @model_validator(mode="before")
    @classmethod
    def _from_its_class(cls, given: Any) -> Any:
        if isinstance(given, str):
            raise Mistake(f"cannot be {given!r}. Add a method as {{name: ..., class: ...}}.")
        return given


class NamedFunction(Entry):
    """A function that joins a study's methods."""

    name: MethodName = key("What the tables and figures call it.")
    function: Text = key("Such as package.module.function, or my_file.py:my_function.")


class Step(Estimator):
    """A scikit-learn estimator in a comparison."""

    grid: dict[str, SomeOf[Any]] = optional("Values to choose a parameter from, in inner folds.")
    raw: bool = optional("Whether it gets the table as it is, with gaps and categories.")


def name_or(names: Any, model: type[Entry], *labels: str) -> Any:
    """Return the type of a value that is one of these names, or a mapping of this model.

    If ``names`` is a ``Literal``, a mapping cannot take one of them, or one of their ``labels``.
    """
    ours = [*get_args(names), *labels] if get_origin(names) is Literal else []

    def check(given: Any) -> Any:
        if not isinstance(given, dict):
            return TypeAdapter(names).validate_python(given)
        entry = model.model_validate(given).model_dump(by_alias=True, exclude_unset=True)
        if ours:
            refuse_taken(entry.get("name", ""), ours)
        return entry

    return Annotated[Any, PlainValidator(check, json_schema_input_type=names | model)]


def refuse_taken(name: str, taken: Iterable[str]) -> None:
    # A result file would read the first few back as numbers or flags.
    if name.lower() in map(str.lower, ["nan", "inf", "infinity", "true", "false", *taken]):
        raise Mistake(f"cannot be called {name!r}, since that name is taken. Choose another.")
