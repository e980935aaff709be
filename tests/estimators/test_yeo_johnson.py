import numpy as np
import pytest
from sklearn.preprocessing import PowerTransformer

from evoprep.estimators.yeo_johnson import YeoJohnson


@pytest.mark.parametrize("seed", range(3))
def test_it_gives_what_scikit_learn_gives(seed):
    rng = np.random.default_rng(seed)
    normal = rng.normal(size=90)
    skewed = rng.lognormal(size=90)
    kinds = [normal, skewed, -skewed, skewed - 2, 1e6 * skewed, normal > 1, 0 * normal + 3]
    train, test = np.split(np.column_stack(kinds), [70])
    ours, theirs = YeoJohnson().fit(train), PowerTransformer(standardize=False).fit(train)
    np.testing.assert_allclose(ours.lambdas_, theirs.lambdas_, rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(ours.transform(test), theirs.transform(test), rtol=1e-4)
