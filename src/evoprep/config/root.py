"""The config's top-level keys."""

from typing import Annotated, Literal

from evoprep.config.advise import Advise, Table
from evoprep.config.compare import Comparison
from evoprep.config.fields import AnyOf, Named, Number, OrNull, Section, Text, Whole, key, matches
from evoprep.config.project import Project
from evoprep.config.scale import Scale
from evoprep.config.select import Select
from evoprep.config.suite import Suite

Address = Annotated[
    str,
    matches(
        r"https?://[^/\s]+",
        "It must be an http:// or https:// address that holds the published files.",
    ),
]


class Config(Section):
    """The config of evoprep."""

    seed: Whole = key("Every run's seed derives from this and from the run's own keys.", ge=0)
    studies: AnyOf[Literal["scale", "select", "project", "suite"]] = key(
        "What the target `all` runs."
    )
    base_dir: OrNull[Text] = key("Where the config's relative paths start, if not where it runs.")
    data_dir: OrNull[Text] = key("A folder with the published files under their published names.")
    data_sources: AnyOf[Literal["upstream", "wheel"]] = key("What may be tried after data_dir.")
    data_mirror: OrNull[Address] = key("A URL that stands in for upstream.")
    data_timeout: Number = key(
        "Seconds to wait for a connection; replies get longer.", gt=0, le=3600
    )
    missing_data: Literal["skip", "fail"] = key("What to do if no source supplies a data set.")
    scale: Scale
    select: Select
    project: Project
    suite: Suite
    tables: Named[Table] = key("Your own tables. Each gets results/tables/NAME/report.html.")
    advise: Advise
    compare: Named[Comparison] = key("Comparisons of any methods on any tables.")
