import json
import subprocess
import sys
from typing import get_args

import jsonschema
import pytest
import yaml

from evoprep.config import select
from evoprep.config.loading import load_config, merged, refuse_repeated_keys
from evoprep.core.errors import InputError
from evoprep.core.installation import PIPELINE
from evoprep.estimators.selector.objectives import OBJECTIVES
from evoprep.estimators.selector.search import OPTIMIZERS
from evoprep.estimators.selector.starts import STARTS


def python(*arguments):
    return subprocess.check_output([sys.executable, *arguments], text=True)


def sweep(*points):
    entry = {"name": "a", "objectives": ["accuracy"], "inits": ["fixed"], "points": list(points)}
    return {"select": {"sensitivity": [entry]}}


def scenario(name="I", **changes):
    return {"name": name, "population": 10, "generations": 5, **changes}


def test_mappings_merge_and_lists_replace():
    defaults = {"a": {"list": [1, 2], "kept": 3}, "b": 4}
    assert merged(defaults, {"a": {"list": [9]}}) == {"a": {"list": [9], "kept": 3}, "b": 4}
    assert defaults["a"]["list"] == [1, 2]


@pytest.mark.parametrize("path", sorted(PIPELINE.glob("config/*.yaml")), ids=lambda path: path.name)
def test_each_shipped_config_is_valid_and_survives_a_second_pass(path):
    refuse_repeated_keys([path])
    config = load_config(yaml.safe_load(path.read_text()))
    assert load_config(config) == config


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sed": 1}, "there is no key 'sed'. Did you mean 'seed'?"),
        ({"SEED": 1}, "there is no key 'SEED'. Did you mean 'seed'?"),
        ({"data-dir": "."}, "there is no key 'data-dir'. Did you mean 'data_dir'?"),
        ({"scale": {"repeat": 1}}, "there is no key 'scale.repeat'. Did you mean 'repeats'?"),
        ({"scale.repeats": 1}, "Write it as scale: {repeats: ...}."),
        ({"repeats": 1}, "'scale.repeats'"),
        ({"scale": {"datasets": ["Sonar"]}}, "scale.datasets[0]. Did you mean 'sonar'?"),
        ({"scale": {"methods": ["min-max"]}}, "Did you mean 'minmax'?"),
        ({"missing_data": "zzz"}, "Choose from skip, fail."),
        ({"scale": {"datasets": ["sonar", "sonar"]}}, "scale.datasets lists 'sonar' twice."),
        ({"scale": {"scenarios": [scenario("a"), scenario("A")]}}, "has the name 'A' twice."),
        ({"scale": {"scenarios": [scenario(populaton=5)]}}, "Did you mean 'population'?"),
        ({"scale": {"scenarios": [{"name": "I", "population": 9}]}}, "lacks the key 'generations'"),
        ({"studies": "scale"}, "studies must be a list, such as [a, b], but is 'scale'."),
        ({"scale": None}, "scale must be a mapping of keys to values, but is empty."),
        ({"seed": 1.5}, "seed must be a whole number, but is 1.5."),
        ({"seed": True}, "seed must be a whole number, but is True."),
        ({"seed": "many"}, "seed must be a whole number, but is 'many'."),
        ({"scale": {"repeats": 0}}, "scale.repeats must be at least 1, but is 0."),
        ({"data_timeout": float("nan")}, "data_timeout must be a number, but is 'nan'."),
        ({"data_timeout": 0}, "data_timeout must be above 0, but is 0."),
        ({"scale": {"methods": []}}, "scale.methods must list at least 1 entry."),
        (sweep({}), "points[0] cannot be {}. It must change at least one setting."),
        (sweep({"components": 1.5}), "It must be a whole number of principal components"),
        ({"data_mirror": "files"}, "It must be an http:// or https:// address"),
    ],
)
def test_a_mistake_gets_one_sentence_with_the_nearest_valid_form(changes, message):
    with pytest.raises(InputError) as refusal:
        load_config(changes)
    assert message in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_numbers_are_read_however_they_were_typed():
    config = load_config({"seed": 3.0, "data_timeout": "1e-1", "scale": {"repeats": "12"}})
    assert (
        repr([config["seed"], config["data_timeout"], config["scale"]["repeats"]]) == "[3, 0.1, 12]"
    )


def test_null_flags_and_names_are_read_however_they_were_typed():
    changes = {"project": {"patience": "null"}, "scale": {"scale_first": "False"}}
    config = load_config(changes | {"tables": [{"name": 7, "path": "7.csv"}]})
    assert (config["project"]["patience"], config["scale"]["scale_first"]) == (None, False)
    assert config["tables"] == [{"name": "7", "path": "7.csv"}]


def test_a_sweep_keeps_its_order_and_its_numbers_since_they_name_files():
    point = {"mutation_rate": 1, "components": 2.0, "population": 4}
    assert repr(load_config(sweep(point))["select"]["sensitivity"][0]["points"]) == repr([point])


def test_the_config_offers_what_the_library_has():
    assert get_args(select.Objective) == tuple(OBJECTIVES)
    assert get_args(select.Start) == tuple(STARTS)
    assert get_args(select.Optimizer) == tuple(OPTIMIZERS)


def test_a_new_standardization_is_valid_but_no_default_and_nothing_heavy_is_loaded():
    program = """
import sys
from evoprep.estimators.scalings import METHODS
METHODS["eighth"] = METHODS["zscore"]
from evoprep.config.loading import refuse_repeated_keys, load_config
print(*load_config({"scale": {"methods": ["eighth"]}})["scale"]["methods"])
print(len(load_config({})["scale"]["methods"]), *{"numba", "sklearn", "pandas"} & set(sys.modules))
"""
    assert python("-c", program).split() == ["eighth", "7"]


def test_the_generated_schema_takes_the_shipped_configs_and_holds_the_bounds():
    validator = jsonschema.Draft202012Validator(json.loads(python("-m", "evoprep.config")))
    for path in PIPELINE.glob("config/*.yaml"):
        validator.validate(yaml.safe_load(path.read_text()))
    for wrong in [{"sed": 1}, {"scale": {"repeats": 0}}, sweep({"components": 0})]:
        assert not validator.is_valid(wrong)


def test_a_key_that_a_file_sets_twice_is_refused(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("scale:\n  repeats: 2\nscale:\n  datasets: [monks]")
    with pytest.raises(InputError, match="sets the key 'scale' a second time in line 3"):
        refuse_repeated_keys([path])
