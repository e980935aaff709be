"""A section full of the text that users' tables bring."""

from pathlib import Path

import numpy as np
import pandas as pd

from evoprep.report.pages import write_section
from evoprep.report.style import new_figure

TEMPLATES = Path(__file__).parent / "mine"
TEXTS = [
    "<b>bold</b> & <script>x</script> {{ 1 + 1 }}",
    "$ in, 50% {of} #1_a^b ~ \\input $ <i>",
    '[cm] * | -- `x` "y"',
    "=SUM(A1)",
    " +1 day",
    "@home",
    "größe é ą Δ ≤ 5 µm ± 体重 Ж 🙂",
    "two\nlines\n\nand a gap",
    "long " * 900,
]


def write_awkward_section(path):
    frame = pd.DataFrame({"=name": TEXTS, "gain_%": -np.arange(len(TEXTS)) / 4})
    long = pd.concat([frame[:-1]] * 9, ignore_index=True)
    bars, axes = new_figure()
    axes.bar([r"$ in \frac, $ out", "b"], [1, 1000], log=True)
    write_section(path, TEMPLATES / "section.html", texts=TEXTS, frame=frame, long=long, bars=bars)
