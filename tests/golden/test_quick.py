import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from threadpoolctl import threadpool_info

from tests.workflow.harness import CHECKOUT, Folder

GOLDEN = Path(__file__).with_name("quick")


@pytest.mark.slow
def test_the_quick_run_gives_its_golden_results_and_the_docs_repeat_its_runs(tmp_path, monkeypatch):
    if "Haswell" not in {library.get("architecture") for library in threadpool_info()}:
        pytest.skip("the select and project studies' last bits depend on BLAS's routines")
    folder = Folder(tmp_path / "run", yaml.safe_load((CHECKOUT / "config/quick.yaml").read_text()))
    files = {f"results/{path.stem.replace('_', '/', 1)}": path for path in GOLDEN.iterdir()}
    folder.run(*files, cores=2)
    for name, path in files.items():
        golden, found = (pd.read_csv(each, dtype=str) for each in (path, folder.path / name))
        pd.testing.assert_frame_equal(found[golden.columns], golden, obj=name)

    monkeypatch.chdir(folder.path)
    for study in "scale", "select", "project":
        text = (CHECKOUT / f"docs/{study}.md").read_text(encoding="utf-8")
        code = re.search(r"## Repeat a run.*?```python\n(.*?\nassert .*?)```", text, re.DOTALL)[1]
        exec(code.replace('50, "generations": 40', '20, "generations": 9'), {})
