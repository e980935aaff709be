"""One finished run of a small scale study, which the tests copy, change and compare with.

Its checkout, its Python and its working folder all lie under paths with a space.
"""

import fcntl
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from evoprep.datasets.catalogue import Layout
from evoprep.datasets.clean import canonical_text, parse_source, text_fingerprint
from tests.workflow.harness import CHECKOUT, Folder, copy_installation, scenarios, tiny

TOY = "".join(f"{row % 7},{row * 3 % 11},{row % 2}\n" for row in range(40))


def add_toy(installation, text=TOY):
    """Put a data set that needs a file, toy.data, in an installation's catalogue."""
    path = installation / "resources/datasets.yaml"
    catalogue = yaml.safe_load(path.read_text())
    layout = {"classes": ["0", "1"]}
    catalogue["datasets"]["toy"] = {
        **{"title": "Toy", "credit": "The tests", "licence": "None", "rows": 40, "features": 2},
        "fingerprint": text_fingerprint(canonical_text(*parse_source(text, Layout(**layout)))),
        "upstream": {"file": "toy.data", "sha256": text_fingerprint(text), "layout": layout},
    }
    path.write_text(yaml.safe_dump(catalogue, sort_keys=False))


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base  # workers share the run
    python = base / "my env" / Path(sys.executable).relative_to(sys.prefix)
    folder = Folder(base / "first run", tiny("scale"), base / "my checkout", python)
    folder.configure(scale={"scenarios": scenarios("I", "II")})
    with (base / "reference.lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        if not folder.installation.exists():
            (base / "my env").symlink_to(sys.prefix)
            add_toy(copy_installation(CHECKOUT, folder.installation))
            folder.run()
    assert (folder.path / "results/report.html").exists()
    return folder


@pytest.fixture
def fresh(reference, tmp_path):
    """An empty working folder with the reference's config."""
    return replace(reference, path=tmp_path / "my run", environment=dict(reference.environment))


@pytest.fixture
def finished(reference, fresh):
    """A copy of the reference's working folder."""
    shutil.copytree(reference.path, fresh.path)
    return fresh
