"""Random tables, each as its true values and as someone might have written them in a file."""

import numpy as np
import pandas as pd

ROWS = 60
_TRUTHS = [("no", "yes"), ("N", "Y"), ("FALSE", "TRUE"), ("No", "Yes"), ("0", "1")]


def _marked(text, comma):
    return text.translate(str.maketrans(".,", ",.")) if comma else text


def _measures(rng, comma):
    values = rng.normal(3, 9, ROWS).round(2)
    form = rng.choice(["{}", "{} kg", "€{}", " {} "])
    return values, [_marked(form.format(value), comma) for value in values]


def _amounts(rng, comma):
    form = rng.choice(["{:,.0f}", "{:,.2f}", "{:_.0f}"])
    values = (10 ** rng.uniform(2, rng.choice([4, 7]), ROWS)).round(int(form[-3]))
    return values, [_marked(form.format(value).replace("_", " "), comma) for value in values]


def _shares(rng, comma):
    values = rng.integers(1, 999, ROWS) / 10
    return values / 100, [_marked(f"{value}%", comma) for value in values]


def _answers(rng, _):
    values, styles = rng.integers(2, size=ROWS), rng.choice(_TRUTHS, rng.choice([1, 1, 3]))
    return values == 1, [rng.choice(styles)[value] for value in values]


def _words(rng, _):
    values = rng.choice(["None", "average", "North east", "l'ouest", "Aa", "AA"], ROWS).tolist()
    slips = rng.choice([str, str, str, str.upper, " {} ".format, "{}.".format], ROWS)
    return values, [slip(v) if len(v) > 2 else v for slip, v in zip(slips, values, strict=True)]


def _codes(rng, _):
    values = rng.choice(["044", "007", "120", "000"], ROWS).tolist()
    return values, values


def _dates(rng, _):
    values = pd.Timestamp("1975-01-01") + pd.to_timedelta(rng.integers(5e5, size=ROWS), "h")
    forms = ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%d.%m.%Y", "%m/%d/%Y %H:%M", "%d/%m/%y"]
    return values, values.strftime(str(rng.choice(forms)))


def _durations(rng, _):
    seconds = rng.integers(rng.choice([86_400, 400_000]), size=ROWS).tolist()
    values = pd.to_timedelta(seconds, "s")
    forms = [
        map(str, values),
        map(str, values.to_pytimedelta()),
        (f"{each // 3600}:{each // 60 % 60:02}:{each % 60:02}" for each in seconds),
    ]
    return values, list(forms[rng.integers(3)])


_KINDS = {
    "Weight": _measures,
    "amount due": _amounts,
    "share": _shares,
    "smoker": _answers,
    "order": _words,
    "district": _codes,
    "opened": _dates,
    "wait": _durations,
}


def messy_table(seed):
    """Return the true values, their cells as text with an outcome, and the reading options."""
    rng = np.random.default_rng(seed)
    comma, code = rng.random() < 0.5, str(rng.choice(["-999", "no data"]))
    true, cells = pd.DataFrame(), pd.DataFrame()
    for name, make in _KINDS.items():
        values, texts = make(rng, comma)
        gaps = rng.random(ROWS) < rng.choice([0, 0.12])
        marks = rng.choice([[""], ["", "NA"], [code]][rng.integers(3)], ROWS)
        true[name], cells[name] = pd.Series(values).mask(gaps), np.where(gaps, marks, texts)
    odds = true["Weight"].fillna(9) / 5 + 2 * true["smoker"].isin([True]) - 2
    odds += (true["order"] == "None") + rng.logistic(size=ROWS)
    cells["outcome"] = pd.qcut(odds, rng.choice([2, 3]), labels=False).map("class {}".format)
    return true, cells, {"target": "outcome", "na": [code, "NA"], "decimal": "," if comma else None}
