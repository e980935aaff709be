import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold

from evoprep.core.errors import InputError
from evoprep.datasets.dataset import Dataset

SIZES = st.lists(st.integers(2, 200), min_size=1, max_size=6)


def labelled(y, name="toy", **rest):
    return Dataset(name, np.arange(len(y))[:, None], np.asarray(y), **rest)


def of_sizes(sizes):
    return labelled(np.repeat(np.arange(len(sizes)), sizes))


@given(SIZES, st.floats(0.01, 0.99), st.integers(0))
def test_each_class_keeps_its_share_and_a_row_on_either_side(sizes, fraction, seed):
    dataset = of_sizes(sizes)
    counts = np.bincount(dataset.y[dataset.holdout(fraction, seed).train])
    assert np.all(np.abs(counts - np.array(sizes) * fraction) <= 1)
    assert np.all((counts > 0) & (counts < sizes))


def test_pima_has_the_papers_576_training_rows():
    assert len(of_sizes([500, 268]).holdout(0.75, 0).train) == 576


def test_every_row_is_equally_likely_to_train():
    masks = labelled(np.arange(40) % 2).with_holdouts(0.65, 1000, 0).masks()
    assert np.abs(masks.mean(axis=0) - 0.65).max() < 4 * np.sqrt(0.65 * 0.35 / 1000)


def test_a_holdout_depends_on_seed_data_set_and_repeat_alone():
    def masks(repeats=3, seed=0, name="toy"):
        return labelled(np.arange(40) % 2, name).with_holdouts(0.65, repeats, seed).masks()

    assert np.array_equal(masks(), masks(repeats=5)[:3])
    assert len({mask.tobytes() for mask in [*masks(), *masks(seed=1), *masks(name="other")]}) == 9


@pytest.mark.parametrize(
    ("y", "fraction", "message"),
    [([0, 0, 1], 0.5, "one row"), ([0, 0, 1, 1], 1, "between 0 and 1")],
)
def test_an_impossible_holdout_is_refused(y, fraction, message):
    with pytest.raises(InputError, match=message):
        labelled(y).holdout(fraction, 0)


def test_folds_are_scikit_learns():
    y = np.arange(30) % 3
    expected = StratifiedKFold(5, shuffle=True, random_state=4).split(y, y)
    assert np.array_equal([s.test for s in labelled(y).folds(5, 4)], [t for _, t in expected])


@given(st.integers(0, 1000), st.booleans())
def test_no_split_divides_a_group_and_none_trains_on_the_future(seed, is_timed):
    rng = np.random.default_rng(seed)
    groups, times = rng.integers(30, size=120), rng.integers(50, size=120) if is_timed else None
    dataset = labelled(np.arange(120) % 2, groups=groups, times=times)
    inner = dataset.subset(dataset.folds(4, seed)[-1].test if is_timed else np.arange(0, 120, 3))
    for each in (dataset, inner):
        for train, test in each.folds(3, seed):
            assert not set(each.groups[train]) & set(each.groups[test])
            assert not is_timed or each.times[train].max(initial=-1) < each.times[test].min()
    train, test = dataset.holdout(0.7, seed)
    assert not set(groups[train]) & set(groups[test])


@given(SIZES, st.integers(6, 300), st.integers(0))
def test_a_sample_keeps_the_classes_shares_or_evens_them_out(sizes, count, seed):
    dataset, count = of_sizes(sizes), min(count, sum(sizes))
    drawn = np.bincount(dataset.y[dataset.sample(count, seed)])
    assert drawn.sum() == count
    assert np.abs(drawn - np.array(sizes) * count / sum(sizes)).max() <= len(sizes)
    even = np.bincount(dataset.y[dataset.sample(count, seed, balanced=True)])
    assert np.all((even >= even.max() - 1) | (even == sizes))
    spared = np.bincount(dataset.y[dataset.sample(count, seed, rare=True)], minlength=len(sizes))
    assert spared.sum() == count
    assert np.all(spared >= np.minimum(sizes, count // (2 * len(sizes))))


def test_a_sample_keeps_enough_groups_of_a_rare_class():
    y, groups = np.repeat([0, 1], [24, 2000]), np.arange(2024) // 4
    rows = Dataset("rare", None, y, groups=groups).sample(50, seed=0, least=5)
    assert len(set(groups[rows][y[rows] == 0])) == 5
    assert 50 <= len(set(rows)) == len(rows) <= 55


def test_groups_are_dealt_by_class_and_anew_in_each_repeat():
    groups = np.repeat(np.arange(10), np.arange(10, 20))
    dataset = labelled(groups % 2, groups=groups)
    repeats = dataset.repeated_folds(5, range(3))
    assert len(repeats) == 3
    for _, test in (fold for folds in repeats for fold in folds):
        assert sorted(np.unique(groups[test]) % 2) == [0, 1]
    assert len(dataset.repeated_folds(10, range(3))) == 1
    for seed in range(5):
        assert sorted(np.unique(groups[dataset.holdout(0.6, seed).test]) % 2) == [0, 0, 1, 1]


def test_uneven_groups_count_as_fewer_independent_rows():
    dataset = labelled(np.repeat([0, 1], 6), groups=np.array([0, 0, 1, 1, 2, 2, 3, 3, 3, 3, 4, 5]))
    assert dataset.independent_rows().tolist() == [3, 2]


def test_uneven_weights_count_as_fewer_rows_and_follow_their_rows():
    dataset = Dataset("t", np.arange(6), np.arange(6) // 3, weights=np.array([2, 2, 2, 1, 1, 4.0]))
    assert dataset.independent_rows().tolist() == [3, 2]
    assert dataset.subset(np.array([5, 0])).weights.tolist() == [4, 2]
