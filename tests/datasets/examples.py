"""Tables in which it is known which rows belong together."""

import numpy as np
import pandas as pd


def frame_of(X, y):
    return pd.DataFrame(X).round(3).add_prefix("m").assign(outcome=np.where(y, "ill", "well"))


def noise(rows=150, columns=6, levels=None, seed=0):
    """Nothing can be learnt from it. With ``levels``, each column has only so many values."""
    rng, shape = np.random.default_rng(seed), (rows, columns)
    X = rng.integers(levels, size=shape) if levels else rng.normal(size=shape)
    return frame_of(X, rng.random(rows) < 0.5)


def visits(subjects=40, each=6, scatter=0.3, flips=0.0, static=6, seed=0):
    """The class belongs to the `animal`, as ``static`` of the six columns do, and is noise."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(subjects), each)
    own = rng.normal(size=(subjects, 6)) * (np.arange(6) < static)
    y = rng.permutation(np.arange(subjects) % 2)[who] ^ (rng.random(len(who)) < flips)
    X = own[who] + scatter * rng.normal(size=(len(who), 6))
    return frame_of(X, y).assign(animal=who + 100)


def regions(count=25, rows=1000, effect=1.5, shift=0.3, seed=0):
    """The `region` predicts the class and shifts every column, and `m0` predicts it too."""
    rng = np.random.default_rng(seed)
    where = rng.integers(count, size=rows)
    X = rng.normal(size=(rows, 6)) + shift * rng.normal(size=(count, 6))[where]
    y = X[:, 0] + effect * rng.normal(size=count)[where] + rng.logistic(size=rows) > 0
    return frame_of(X, y).assign(region=[f"R{each}" for each in where])


def oversampled(frame, rare=20, seed=0):
    """Keep a few of the ill rows, and draw from them until the classes are equal in size."""
    ill, well = frame[frame["outcome"] == "ill"][:rare], frame[frame["outcome"] == "well"]
    return pd.concat([well, ill, ill.sample(len(well) - rare, replace=True, random_state=seed)])
