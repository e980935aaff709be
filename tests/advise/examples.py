"""Small tables with a known answer, and the advice on them without Snakemake."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from evoprep.advise.plan import parts
from evoprep.advise.results import read_results
from evoprep.advise.runs import run_part
from evoprep.advise.sample import draw_sample, read_checked, write_sample
from evoprep.core.files import write_csv, write_json

TINY = Path(__file__).with_name("tiny.yaml")
SETTINGS = yaml.safe_load(TINY.read_text())["advise"]


def planted(rows=200, seed=0):
    """Three classes that follow from a tiny-scaled number and a category. All names are awkward."""
    rng = np.random.default_rng(seed)
    level = rng.choice([-1, 1], rows) * rng.uniform(0.001, 0.002, rows)
    site = rng.choice(["north", "south", "$x^$"], rows)
    return pd.DataFrame(
        {
            "id": [f"P{row}" for row in range(rows)],
            "a_b%": level,
            "<b>": site,
            "=1+1": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(0, 1000, rows)),
            "x; rm": rng.normal(-9000, 1000, rows),
            "zeros": 0,
            "outcome": np.where(level > 0, "<i>ill", np.where(site == "north", "=2+2", "-1")),
        }
    )


def sample_of(frame, folder, most_rows=1000, **entry):
    frame.to_csv(folder / "table.csv", index=False)
    return draw_sample(read_checked(folder / "table.csv", entry), most_rows, 5, seed=0)


def advise(frame, folder, **entry):
    sample = sample_of(frame, folder, **entry)
    stored = folder / "sample.parquet", folder / "sample.json"
    write_sample(sample, *stored)
    for part in parts(entry):
        scores, final = run_part(part, sample, SETTINGS, seed=0)
        write_csv(scores, folder / f"{part}.csv")
        write_json(final, folder / f"{part}.json")
    runs = ([folder / f"{part}.{kind}" for part in parts(entry)] for kind in ("csv", "json"))
    return read_results(*stored, *runs, SETTINGS, seed=0)
