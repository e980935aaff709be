import re
import sys
from importlib.metadata import packages_distributions

import yaml

from tests.workflow.harness import CHECKOUT


def test_the_environment_has_all_that_a_job_may_import():
    """Snakemake would let a job borrow a missing package from its own, perhaps other, Python."""
    files = [*CHECKOUT.glob("scripts/*.py"), *CHECKOUT.glob("src/**/*.py")]
    code = "\n".join(path.read_text() for path in files if path.parent.name != "cli")
    statements = re.findall(
        r"^ *(?:from (\w+)[\w.]* import |import (\w+)[\w. ]*(?:#|$))", code, re.M
    )
    imported = set(map("".join, statements)) - sys.stdlib_module_names - {"evoprep"}
    packages = packages_distributions()
    needed = {packages[name][0].lower().replace("_", "-") for name in imported}

    environment = yaml.safe_load((CHECKOUT / "envs/evoprep.yaml").read_text())
    assert {"numba", "urllib3"} < needed
    assert needed <= {pin.partition("==")[0] for pin in environment["dependencies"][-1]["pip"]}
    assert environment["channels"] == ["conda-forge", "nodefaults"]
