import numpy as np
import pandas as pd
import pytest

from evoprep.core.errors import InputError
from evoprep.datasets.grouping import group_rows, seen_rows
from evoprep.reading.tables import read_entry
from tests.datasets.examples import noise, oversampled, regions, visits


@pytest.fixture
def grouped(tmp_path):
    def group(frame, **options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        table = read_entry(tmp_path / "table.csv", {"target": "outcome", **options})
        return group_rows(table, options)

    return group


def same_partition(groups, truth):
    return np.array_equal(pd.factorize(groups)[0], pd.factorize(np.asarray(truth))[0])


COPIED = {
    "three times": pd.concat([noise()] * 3),
    "one row twice": pd.concat([noise(), noise()[:1]]),
    "oversampled": oversampled(noise()),
    "three times, of few possible rows": pd.concat([noise(150, 7, levels=2)] * 3),
    "oversampled, of few possible rows": oversampled(noise(1000, 6, levels=4)),
}


@pytest.mark.parametrize("frame", COPIED.values(), ids=COPIED)
@pytest.mark.parametrize("number", [None, "id", "line"])
def test_copies_share_a_group_also_when_a_number_tells_them_apart(grouped, frame, number):
    found = grouped(frame.assign(**{number: range(len(frame))}) if number else frame)
    assert same_partition(found.groups, frame.groupby(list(frame)).ngroup())
    assert list(found.features) == list(frame)[:-1]
    assert f"has {frame.duplicated().sum()} cop" in found.notes[0]


def test_copies_can_be_split_on_request(grouped):
    assert grouped(COPIED["three times"], split_copies=True).groups is None


def dependent(rows=600):
    rng = np.random.default_rng(0)
    severity = rng.exponential(size=(rows, 1))
    signs = pd.DataFrame(rng.poisson(severity / 2, (rows, 9))).add_prefix("sign")
    return signs.assign(outcome=severity[:, 0] > 1)


COINCIDING = {
    "two columns": noise(300, 2, levels=12),
    "dependent columns": dependent(),
    "indicators": pd.get_dummies(noise(500, 3, levels=5), columns=["m0", "m1", "m2"], dtype=int),
    "many rows of zeros": pd.concat(
        [noise(), *[noise(1).assign(**noise(1).iloc[0, :-1] * 0)] * 90]
    ),
}


@pytest.mark.parametrize("frame", COINCIDING.values(), ids=COINCIDING)
def test_rows_that_coincide_are_no_copies(grouped, frame):
    assert frame.duplicated().mean() > 0.2
    assert grouped(frame).groups is None


SUBJECTS = {
    "numbers": visits(),
    "text": visits().assign(animal=lambda frame: "cow " + frame["animal"].astype(str)),
    "an id": visits().rename(columns={"animal": "patient_id"}),
    "few": visits(12, 20),
    "two visits": visits(60, 2),
    "noisy visits": visits(scatter=1),
    "a class that varies": visits(flips=0.2),
    "sorted by class": visits().assign(
        animal=lambda f: f["animal"] + 500 * (f["outcome"] == "ill")
    ),
}


@pytest.mark.parametrize("frame", SUBJECTS.values(), ids=SUBJECTS)
def test_subjects_are_found_whatever_their_column_is(grouped, frame):
    name, found = frame.columns[-1], grouped(frame)
    assert same_partition(found.groups, frame[name])
    assert name not in found.features
    assert f"--keep {name}" in found.notes[0]


def test_the_id_is_told_from_a_subjects_weight_and_keeping_it_undoes_all(grouped):
    frame = visits()
    frame.insert(0, "weight", np.random.default_rng(0).integers(300, 900, 140)[frame["animal"]])
    assert grouped(frame).subjects.name == "animal"
    kept = grouped(frame, keep=["ANIMAL"])
    assert kept.groups is None and "animal" in kept.features


def test_excluding_the_column_does_not_hide_the_subjects(grouped):
    assert same_partition(grouped(visits(), exclude=["animal"]).groups, visits()["animal"])


def test_a_row_without_a_subject_stands_alone(grouped):
    frame = visits().assign(animal=lambda frame: frame["animal"].mask(frame.index < 6))
    assert same_partition(grouped(frame).groups, frame["animal"].fillna(frame["m0"]))


def test_copies_join_the_groups_that_a_user_gave(grouped):
    frame = visits()
    groups = grouped(pd.concat([frame, frame[:12].assign(animal=7)]), groups="animal").groups
    assert len(set(groups)) == 39 and len({*groups[:12], *groups[-12:]}) == 1


def marks(levels):
    frame = noise(2000)
    mark = (frame["m0"].rank(pct=True) * (levels - 1)).round()
    related = {name: frame[name] / 2 + frame["m0"] for name in frame.columns[1:-1]}
    return frame.assign(m0=mark, outcome=mark > levels / 2, **related)


CATEGORIES = {
    "plans": regions(5, 300, shift=0.5),
    "plans that settle the class": regions(8, effect=30),
    "regions": regions(25, shift=0.5),
    "a mark that settles the class": marks(40),
    "a grade that settles the class": marks(12),
    "postcodes": regions(200, 2000),
    "a measurement that all else follows": noise(600).assign(
        m0=lambda f: (10 * f["m1"]).round(),
        m2=lambda f: f["m1"] ** 3,
        outcome=lambda f: f["m1"] > 0,
    )[["m0", "m1", "m2", "outcome"]],
}


@pytest.mark.parametrize("frame", CATEGORIES.values(), ids=CATEGORIES)
def test_a_true_category_stays_a_feature(grouped, frame):
    found = grouped(frame)
    assert found.groups is None and found.features.shape[1] == frame.shape[1] - 1


@pytest.mark.parametrize("frame", [visits(8, 20, scatter=0.1), visits(static=0)])
def test_a_doubt_is_left_to_the_user(grouped, frame):
    with pytest.raises(InputError, match=r"give --groups animal.*give --keep animal"):
        grouped(frame)
    assert same_partition(grouped(frame, groups="animal").groups, frame["animal"])
    assert grouped(frame, keep=["animal"]).groups is None


@pytest.mark.parametrize("frame", [visits(), COPIED["oversampled"]])
def test_the_order_of_rows_and_columns_changes_no_group(grouped, frame):
    order = np.random.default_rng(0).permutation(len(frame))
    assert np.array_equal(grouped(frame).groups[order], grouped(frame.iloc[order, ::-1]).groups)


@pytest.mark.parametrize("levels", [None, 12])
def test_new_rows_may_coincide_with_old_ones_but_not_be_them(levels):
    old, new = (noise(300, 2 if levels else 6, levels, seed) for seed in (0, 1))
    assert seen_rows(old, new) == 0
    assert seen_rows(old, old[:100]) == 100


def test_a_few_old_rows_are_found_under_new_numbers():
    old, new = noise(), pd.concat([noise(seed=1), noise()[:3]])
    old.insert(0, "line", np.arange(150.0))
    new.insert(0, "line", np.arange(153.0) + 500)
    assert seen_rows(old, new) == 3
