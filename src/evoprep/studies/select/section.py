"""The study's section of the report. Its prose is in template.html."""

from pathlib import Path

from evoprep.core.files import PathLike
from evoprep.estimators.selector.search import Search
from evoprep.estimators.selector.splits import CUTS
from evoprep.report.pages import write_section
from evoprep.studies.select import extra_figures, figures, tables
from evoprep.studies.select.claims import NOT_REPRODUCED
from evoprep.studies.select.plan import Settings
from evoprep.studies.select.scores import Frames, baselines, by_dataset, label


def write(path: PathLike, frames: Frames, config: Settings, seed: int) -> None:
    write_section(
        path,
        Path(__file__).with_name("template.html"),
        frames=frames,
        datasets=by_dataset(frames, config),
        config=config,
        budget=Search(**config["search"]).budget,
        full_budget=Search().budget,
        cuts=CUTS,
        not_reproduced=NOT_REPRODUCED,
        label=label,
        baselines=baselines,
        figures=figures,
        extra_figures=extra_figures,
        tables=tables,
    )
