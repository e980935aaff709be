"""The suite's verdicts beside those of the papers' own studies."""

import pandas as pd

from evoprep.report.blocks import Block, Table
from evoprep.stats.intervals import Interval
from evoprep.studies.suite.labels import MULTICLASS


def _effects(claims: pd.DataFrame) -> list[str]:
    bounds = claims[["effect", "low", "high"]].itertuples(index=False)
    return [Interval(*row).describe() if pd.notna(row[0]) else "–" for row in bounds]


def side_by_side(claims: pd.DataFrame) -> list[Block]:
    """Set the suite's rows of ``claims.csv``, if it has any, beside the others of the same id."""
    suite, papers = claims[claims["study"] == "suite"], claims[claims["study"] != "suite"]
    if suite.empty:
        return []
    suite = suite.assign(shown=_effects(suite))
    is_more = suite["id"].str.endswith(MULTICLASS)
    main = suite[~is_more].set_index("id")
    more = suite[is_more].set_index(suite["id"][is_more].str.removesuffix(MULTICLASS))
    frame = pd.DataFrame(
        {
            "Claim": main["claim"].mask(main["claim"].duplicated(), ""),
            "Paper's study": papers.set_index("id")["verdict"],
            "Suite": main["verdict"],
            "Effect": main["shown"],
            "More classes": more["verdict"],
        },
        index=main.index,
    )
    caption = (
        "Each claim's verdict in the paper's own study, if that was run in this folder, and on the "
        "suite. Where “More classes” has a verdict, “Suite” and its effect are about the tables "
        "with two classes. Effects are in points of accuracy, but F2 counts features and F3 is a "
        "correlation."
    )
    frame = frame.rename_axis("Case").reset_index()
    return [Table("side_by_side", caption, frame, bold=frame[["Suite"]] != "inconclusive")]
