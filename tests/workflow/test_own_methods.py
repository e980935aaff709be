import pytest

from tests.workflow.own_methods import assert_each_reached_its_study, own_folder
from tests.workflow.slurm import missing_programs


@pytest.mark.slow
@pytest.mark.skipif(not missing_programs(), reason="test_slurm.py does the same on a cluster")
def test_a_scaler_classifier_objective_and_fitness_reach_their_studies(tmp_path):
    folder = own_folder(tmp_path / "my study")
    folder.run()
    assert_each_reached_its_study(folder)
