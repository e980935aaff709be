"""What the report and the saved model need to know of an evolved model."""

from collections.abc import Sequence
from typing import Any

from evoprep.gp.primitives import VARIABLE
from evoprep.gp.programs import Tree


def described(model: Any, trees: Sequence[Tree], text: str) -> dict[str, Any]:
    used = {int(at) for tree in trees for at in tree["feature"][tree["symbol"] == VARIABLE]}
    return {"model": model.to_dict(), "used": sorted(used), "text": text}
