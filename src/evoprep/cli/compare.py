"""The command ``evoprep compare``."""

from collections.abc import Sequence
from pathlib import Path

from evoprep.cli.launch import Launch
from evoprep.cli.ownership import check_inputs
from evoprep.config.loading import load_config, read_config
from evoprep.core.errors import InputError


def run_comparisons(
    config: Path, out: Path | None, cores: int | None, extra: Sequence[str]
) -> None:
    """Run the config's comparisons, and print each one's summary and the path of its report."""
    given = read_config(config)
    folder = config.absolute().parent / Path(str(given.get("base_dir") or "")).expanduser()
    given["base_dir"] = str(folder)
    if not (comparisons := load_config(given)["compare"]):
        raise InputError(f"{config} has no entry under `compare`.")
    launch = Launch(out or Path(), False, cores, extra)
    for comparison in comparisons:
        tables = [*(given.get("tables") or []), *comparison.get("datasets", [])]
        files = [*comparison["scores"], *(each["path"] for each in tables if type(each) is dict)]
        inputs = [config, *(folder / Path(file).expanduser() for file in files)]
        check_inputs(inputs, launch.folder / "results/compare" / comparison["name"])
    if outcome := launch.run(given, target="compare"):
        launch.sum_up(outcome)
