"""Copy a finished run's tidy files to resources/reference/."""

import lzma
import shutil

from evoprep.core.files import read_json, write_json
from evoprep.reference.stored import RECORD, RUNS, STORED
from evoprep.report.references import software_versions
from evoprep.studies.project.plan import ELLIPSES

# These stay as they are, so that they can be read in the repository.
VERDICTS = ("claims.csv", "robustness.csv")


def tidy_files(folder, names):
    """Map each file's stored name to its path. Of the data's rows, only those we draw are kept."""
    own = [*folder.glob("*.csv"), *folder.glob("first_repeat/*.csv")]
    # An earlier config may have left files that this one does not ask for.
    own = [path for path in own if path.stem in names or path.name in VERDICTS]
    drawn = [path for path in folder.glob("problems/*.csv") if path.stem in ELLIPSES]
    return {path.name: path for path in own} | {f"problems/{path.name}": path for path in drawn}


def store(results, run):
    """Store each study that has a record in the folder, under the name of a stored run."""
    provenance = read_json(results / "provenance.json")
    if provenance["git"]["uncommitted_changes"] is not False:
        raise SystemExit("The run must come from a commit, with no changes beside it.")
    if any(each["source"] == "missing" for each in provenance["data"].values()):
        raise SystemExit("The run lacks a data set.")
    packages = ["python", *software_versions()]
    versions = {name: provenance["versions"][name] for name in packages}
    for study in (study for study in RUNS[run] if (results / study / RECORD).exists()):
        shutil.rmtree(folder := STORED / run / study, ignore_errors=True)
        record = read_json(results / study / RECORD)
        made = {"commit": provenance["git"]["commit"], "versions": versions}
        write_json(made | record, folder / RECORD)
        for name, path in tidy_files(results / study, record["files"]).items():
            (folder / name).parent.mkdir(exist_ok=True)
            if name in VERDICTS:
                shutil.copyfile(path, folder / name)
            else:
                (folder / f"{name}.xz").write_bytes(lzma.compress(path.read_bytes()))
    if (results / "datasets.csv").exists():
        shutil.copyfile(results / "datasets.csv", STORED / run / "datasets.csv")
