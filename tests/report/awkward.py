"""A section full of the text that users' tables bring."""

import numpy as np
import pandas as pd

from evoprep.report import blocks
from evoprep.report.style import new_figure

TEXTS = [
    "<b>bold</b> & <script>x</script>",
    "$ in, 50% {of} #1_a^b ~ \\input $",
    '[cm] * | -- `x` "y"',
    "=SUM(A1)",
    " +1 day",
    "@home",
    "größe é ą Δ ≤ 5 µm ± 体重 Ж 🙂",
    "two\nlines\n\nand a gap",
    "long " * 900,
]


def awkward_section():
    frame = pd.DataFrame({"=name": TEXTS, "gain_%": -np.arange(len(TEXTS)) / 4})
    figure, axes = new_figure()
    axes.bar([r"$ in \frac, $ out", "b"], [1, 1000], log=True)
    content = [
        blocks.Heading(TEXTS[0]),
        blocks.Paragraph(TEXTS[0] + "x" * 300),
        blocks.Bullets(TEXTS[:2]),
        blocks.Formula(TEXTS[0]),
        blocks.Table("short", TEXTS[1], frame, {"gain_%": ".1f"}, bold=frame[["gain_%"]] == -1),
        blocks.Table("long", TEXTS[0], pd.concat([frame[:-1]] * 9, ignore_index=True), folded=True),
        blocks.Table("empty", "No rows", frame[:0]),
        blocks.Figure("bars", '"quoted" <i>', figure),
    ]
    return blocks.Section(
        "mine", TEXTS[0], content, notices=["A small run."], choices=["A choice."]
    )
