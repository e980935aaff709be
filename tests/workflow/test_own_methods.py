import pytest

from tests.report.reading import assert_legible
from tests.workflow.own_methods import assert_each_reached_its_study, own_folder


@pytest.mark.slow
def test_a_scaler_classifier_objective_and_fitness_reach_their_studies(tmp_path):
    folder = own_folder(tmp_path / "my study")
    folder.run()
    assert_each_reached_its_study(folder)
    for study in folder.config["studies"]:
        assert_legible(folder.path / "results" / study)
