"""The study's generated data: two ellipses, and a stand-in for Ripley's files."""

import numpy as np
import pandas as pd

FOCI = {"ellipse": ((-10, 0), (10, 0)), "ellipse_rt": ((10, -10), (1, 7))}
_NAMES = ["x1", "x2"]  # The clean tables name their columns in the same way.

# Ripley's mixture has these centres (class × component × coordinate), all of equal weight.
_CENTRES = np.array([[(-0.7, 0.3), (0.3, 0.3)], [(-0.3, 0.7), (0.4, 0.7)]])
_VARIANCE = 0.03


def ellipse_classes(name: str, points: np.ndarray, distance_ratio: float) -> np.ndarray:
    """Return 0 where the distances to the foci sum to less than the ratio × their distance."""
    first, second = np.array(FOCI[name], float)
    distances = np.hypot(*(points - first).T) + np.hypot(*(points - second).T)
    return (distances >= distance_ratio * np.hypot(*(second - first))).astype(np.int64)


def draw_ellipse(
    name: str, n_rows: int, distance_ratio: float, seed: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """Draw points from the ellipse's bounding box, enlarged to twice the ellipse's area."""
    first, second = np.array(FOCI[name], float)
    to_focus = (second - first) / 2
    major = distance_ratio * np.hypot(*to_focus)
    minor = np.sqrt(major**2 - np.sum(to_focus**2))
    reach = np.sqrt(minor**2 + to_focus**2)
    # A thin, tilted ellipse fills less than half of even its tightest box.
    reach *= max(1, np.sqrt(2 * np.pi * major * minor / (4 * reach.prod())))
    points = first + to_focus + reach * np.random.default_rng(seed).uniform(-1, 1, (n_rows, 2))
    return pd.DataFrame(points, columns=_NAMES), ellipse_classes(name, points, distance_ratio)


def draw_ripley(n_rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Draw from Ripley's mixture, with classes of equal size as in his files."""
    random = np.random.default_rng(seed)
    classes = np.arange(n_rows) % 2
    centres = _CENTRES[classes, random.integers(2, size=n_rows)]
    points = random.normal(centres, np.sqrt(_VARIANCE))
    return pd.DataFrame(points, columns=_NAMES), classes


def _densities(points: np.ndarray) -> np.ndarray:
    """Return each class's share of the mixture's density, as rows × classes."""
    squared = np.sum((points[:, None, None, :] - _CENTRES) ** 2, axis=-1)
    return np.exp(-squared / (2 * _VARIANCE)).sum(axis=-1) / (4 * 2 * np.pi * _VARIANCE)


def bayes_classes(points: np.ndarray) -> np.ndarray:
    """Classify by the mixture itself: no rule is more accurate on average."""
    return _densities(points).argmax(axis=1)


def bayes_rate() -> float:
    """Return the Bayes rule's expected accuracy, by integration over the plane."""
    axis, step = np.linspace(-2, 2, 401, retstep=True)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    return float(_densities(grid).max(axis=1).sum() * step**2)
