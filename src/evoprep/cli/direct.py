"""Running the one job of ``evoprep run TABLE`` without Snakemake.

Starting Snakemake, and reading the table again in a new interpreter, would take a quarter of a
quick run. So the job runs in a fork of the command, which has read the table already.
"""

import gc
import os
import shutil
import uuid
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from evoprep.advise.holdout import Holdout
from evoprep.advise.plan import FITS, is_current, job_request, receipt_of
from evoprep.advise.problem import Problem
from evoprep.cli.ending import Outcome
from evoprep.cli.watch import Job, Watch
from evoprep.core.files import file_digest, read_json, write_json
from evoprep.core.fingerprint import digest
from evoprep.core.folder import check_format, claim_folder, write_format
from evoprep.core.jobs import job, read_fault
from evoprep.core.provenance import provenance
from evoprep.experiment.isolation import Ended, isolated

_RULE = "advise_run"
_OUTPUTS = ("report.html", "recommendation.txt", "claims.csv", "runs.csv", "figures", "tables")


def needs_snakemake(folder: Path, config: Mapping[str, Any]) -> bool:
    """It must run for other jobs, for the user's profile, and for results that it has made."""
    (entry,) = config["tables"]
    page, receipt = (
        folder / "results/tables" / entry["name"] / "report.html",
        folder / receipt_of(entry),
    )
    is_ours = not page.exists() or (
        receipt.exists() and read_json(receipt)["page"] == file_digest(page)
    )
    return bool(config["compare"] or os.getenv("SNAKEMAKE_PROFILE") or not is_ours)


def advise_here(
    problem: Problem, holdout: Holdout | None, config: Mapping[str, Any], cores: int, watch: Watch
) -> None:
    """Do in the current folder what the rule would, and tell ``watch`` as Snakemake would."""
    (entry,) = config["tables"]
    folder, log = Path("results/tables", entry["name"]), Path("logs", _RULE, f"{entry['name']}.log")
    outputs = [folder / name for name in (*_OUTPUTS, *["model.json"] * ("target" in entry))]
    check_format("results")
    claim_folder("results")
    if not (is_done := is_current(entry, config) and all(map(Path.exists, outputs))):
        request = job_request(entry, config)
        write_format("results")
        for path in filter(Path.exists, outputs):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        log.parent.mkdir(parents=True, exist_ok=True)
        log.unlink(missing_ok=True)
        watch.total, watch.running[0] = 1, Job(_RULE, log.absolute())
        print(f"The job {_RULE} runs without Snakemake. Its log is {log}.", flush=True)

        [(_, result)] = isolated(partial(_job, problem, holdout, request, folder, cores), [[log]])
        if isinstance(result, Ended):
            watch.failure.jobs[log.absolute()] = read_fault(log)
            return
        # The last key is there as Snakemake overlooks a newer input whose content it has seen.
        asked = digest(request) if result == "final" else None
        made = {"request": asked, "page": file_digest(outputs[0]), "run": uuid.uuid4().hex}
        write_json(made, receipt_of(entry))
        write_json(
            provenance(config, {}, [(_RULE, log, request["code"])]), "results/provenance.json"
        )
    watch.outcome = Outcome(Path.cwd(), [outputs[0].absolute()], was_up_to_date=is_done)


def _job(
    problem: Problem, holdout: Holdout | None, request: Any, folder: Path, cores: int, log: Path
) -> str:
    """Do as the rule's script does, and say if a fit has failed that may succeed next time."""
    gc.disable()  # Imports leave no garbage, so the collector rests until job() turns it on again.
    from evoprep.advise.advice import advise
    from evoprep.advise.report import write_advice
    from evoprep.experiment.store import Store

    with job(log):
        store = Store(FITS, request["fitting_code"])
        advice = advise(
            problem, request["settings"], request["seed"], store, cores, holdout=holdout
        )
        write_advice(advice, request["name"], folder)
    return "to retry" if store.to_retry else "final"
