"""Trees as text, SymPy and LaTeX, all from the printed forms in the table of primitives."""

import keyword
import re
from collections.abc import Callable, Sequence
from typing import Any

from evoprep.core.latex import latex_text
from evoprep.gp.primitives import CONSTANT, PRIMITIVES, PRODUCT, SUM, VARIABLE, Primitive
from evoprep.gp.programs import Tree, trimmed

_ATOM = PRODUCT + 1
_RESERVED = {"nan_to_num", "argmax", "broadcast_arrays", "inf", "nan"}.union(
    *(re.findall(r"[a-z_]+", primitive.text) for primitive in PRIMITIVES)
)

Names = Sequence[str] | None


def fold_tree(
    tree: Tree, constant: Callable[..., Any], variable: Callable[..., Any], call: Callable[..., Any]
) -> Any:
    """Build something from a tree's terminals upwards."""
    stack: list[Any] = []
    for symbol, _, _, feature, value in reversed(trimmed(tree).tolist()):
        primitive = PRIMITIVES[symbol]
        if symbol == CONSTANT:
            stack.append(constant(value))
        elif symbol == VARIABLE:
            stack.append(variable(feature, value))
        else:
            stack.append(call(primitive, *[stack.pop() for _ in primitive.slots]))
    return stack[0]


def _name(feature: int, names: Names) -> str:
    return f"x{feature}" if names is None else str(names[feature])


def _quoted(name: str) -> str:
    """Put a name between backticks unless it can only be read as a name."""
    if name.isidentifier() and not keyword.iskeyword(name) and name not in _RESERVED:
        return name
    return "`" + name.replace("`", "``") + "`"


def _call_text(primitive: Primitive, *operands: tuple[str, int]) -> tuple[str, int]:
    if primitive.precedence is None:
        return primitive.text.format(*(text for text, _ in operands)), _ATOM
    # Brackets keep the order of operations, since rounding depends on it.
    (left, left_precedence), (right, right_precedence) = operands
    left = f"({left})" if left_precedence < primitive.precedence else left
    right = f"({right})" if right_precedence <= primitive.precedence else right
    if primitive.precedence == SUM and right.startswith("-"):
        return f"{left} {'-' if primitive.name == 'add' else '+'} {right[1:]}", SUM
    return primitive.text.format(left, right), primitive.precedence


def to_text(tree: Tree, names: Names = None) -> str:
    """Return a tree as a NumPy expression, with every digit of its numbers.

    Columns are called x0, x1, ... unless ``names`` are given. The one function that NumPy
    lacks is ``protected_div(a, b)``, which is 1 where b is 0.
    """

    def variable(feature: int, weight: float) -> tuple[str, int]:
        name = _quoted(_name(feature, names))
        return (name, _ATOM) if weight == 1 else (f"{weight!r} * {name}", PRODUCT)

    return fold_tree(tree, lambda value: (repr(value), _ATOM), variable, _call_text)[0]


def to_sympy(tree: Tree, names: Names = None) -> Any:
    """Return a tree as an unsimplified SymPy expression, with one symbol per column name."""
    import sympy  # It is slow to import, and the pipeline's searches never need it.

    from evoprep.gp.symbolic import NAMESPACE

    def constant(value: float) -> Any:
        return sympy.Float(repr(value))

    def variable(feature: int, weight: float) -> Any:
        symbol = sympy.Symbol(_name(feature, names))
        return symbol if weight == 1 else constant(weight) * symbol

    def call(primitive: Primitive, *operands: Any) -> Any:
        # Only the table's own text is evaluated; users' names are never parsed.
        result = eval(
            primitive.text.format(*"abc"), NAMESPACE, dict(zip("abc", operands, strict=False))
        )
        if result.func in (sympy.Add, sympy.Mul):  # A sum of sums needs no brackets.
            return result.func(
                *(part for arg in result.args for part in result.func.make_args(arg))
            )
        return result

    with sympy.evaluate(False):
        return fold_tree(tree, constant, variable, call)


def to_latex(tree: Tree, names: Names = None) -> str:
    """Return a tree for LaTeX's math mode (with amsmath). Column names are set as text."""
    import sympy

    expression = to_sympy(tree, names)
    texts = {
        symbol: r"\text{" + latex_text(symbol.name) + "}"
        for symbol in expression.free_symbols
        if names is not None
    }
    return sympy.latex(expression, symbol_names=texts, mul_symbol="dot", order="none")
