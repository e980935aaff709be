"""Small tables with a known answer, and the advice on them without Snakemake."""

from pathlib import Path
from unittest.mock import Mock, patch

import numpy as np
import pandas as pd
import yaml

from evoprep.advise import at_once
from evoprep.advise.plan import parts
from evoprep.advise.sample import draw_sample, read_sample_of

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


def loans(rows=600, seed=0):
    """One loan in ten goes bad. A rate near 5e-9 and an empty income tell; the branch does not."""
    rng = np.random.default_rng(seed)
    rate, silent = rng.normal(size=rows), rng.random(rows) < 0.2
    bad = 1.5 * rate + 2.5 * silent + rng.logistic(size=rows) > 3.8
    return pd.DataFrame(
        {
            "rate": 5e-9 + 1e-9 * rate,
            "income": np.where(silent, np.nan, rng.lognormal(10, 0.4, rows).round()),
            "branch": rng.choice(["east", "west", "south"], rows),
            "age": rng.integers(20, 70, rows),
            "status": np.where(bad, "bad", "good"),
        }
    )


def sample_of(frame, folder, most_rows=1000, **entry):
    frame.to_csv(folder / "table.csv", index=False)
    return draw_sample(read_sample_of(folder / "table.csv", entry), most_rows, 5, seed=0)


def advise(frame, folder, settings=SETTINGS, report=True, processes=1, **entry):
    """Do what the workflow's job does, and leave its files in ``folder``."""
    frame.to_csv(table := folder / "table.csv", index=False)
    names = {"rows": "sample.parquet", "about": "sample.json", "scores": "runs.csv"}
    names |= {"model": "model.json", "formulas": "saved.json", "section": "section.json"}
    names |= {"page": "report.html", "text": "recommendation.txt", "claims": "claims.csv"}
    paths = {key: folder / name for key, name in names.items()}
    for key, kind in {"part_scores": "csv", "finals": "json"}.items():
        paths[key] = [folder / f"{part}.{kind}" for part in parts(entry)]
    with patch.object(at_once, "write_advice", at_once.write_advice if report else Mock()):
        return at_once.advise_at_once(table, entry, "<u>.csv", settings, 0, paths, processes)
