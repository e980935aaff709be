"""The paragraph on methods that a paper needs, as plain text and as LaTeX."""

import re
from collections.abc import Mapping
from typing import Any

from evoprep.compare.ranking import Ranking
from evoprep.compare.results import Scores
from evoprep.compare.steps import references
from evoprep.core.latex import latex_text
from evoprep.core.names import count, in_a_row
from evoprep.report.references import citation, software_versions

_OUR_PAPERS = {
    "Standardizer": "alshorman2018",
    "GPClassifier": "alshorman2018",
    "ParetoSelector": "cherpitel2026",
    "GPProjection": "estebanez2005",
}
_MARK = "\0"  # stands on either side of the key of a cited work


def _cite(*keys: str) -> str:
    return f"{_MARK}{','.join(keys)}{_MARK}" if keys else ""


def cited(paragraph: str) -> list[str]:
    return list(
        dict.fromkeys(key for keys in paragraph.split(_MARK)[1::2] for key in keys.split(","))
    )


def as_text(paragraph: str) -> str:
    def short(keys: re.Match[str]) -> str:
        works = (citation(key).partition("),")[0].replace(" (", " ") for key in keys[1].split(","))
        return f" ({'; '.join(works)})"

    return re.sub(f"{_MARK}(.*?){_MARK}", short, paragraph)


def as_latex(paragraph: str) -> str:
    parts = paragraph.split(_MARK)
    parts[::2] = [" " * part.startswith(" ") + latex_text(part) for part in parts[::2]]
    parts[1::2] = [f"~\\cite{{{keys}}}" for keys in parts[1::2]]
    return "".join(parts).replace("{-}", "-") + "\n"


def methods_paragraph(comparison: Mapping[str, Any], results: Scores, ranking: Ranking) -> str:
    """Return the text with marks for its citations, which ``as_text`` and ``as_latex`` fill."""
    sentences = _fitting(comparison, results) if comparison["methods"] else []
    if borrowed := [m for m in results.scores["method"].unique() if m not in comparison["methods"]]:
        sentences.append(f"The scores of {in_a_row(borrowed)} were taken from elsewhere.")
    return " ".join([*sentences, *_testing(ranking)])


def _value(given: Any) -> str:
    if isinstance(given, list):
        return f"[{', '.join(map(_value, given))}]"
    if isinstance(given, Mapping) and given.keys() & {"class", "function"}:
        name = re.split("[.:]", given.get("class") or given["function"])[-1]
        settings = [f"{key}={_value(value)}" for key, value in given.get("params", {}).items()]
        settings += [
            f"{key} from {_value(values)}" for key, values in given.get("grid", {}).items()
        ]
        return f"{name} with {', '.join(settings)}" if settings else name
    return str(given)


def _chains(chains: Mapping[str, list[Any]], noun: str) -> str:
    described = [
        f"{name} ({', then '.join(map(_value, steps)) or 'no preparation'})"
        for name, steps in chains.items()
    ]
    return f"{count(len(chains), noun)}: {in_a_row(described)}"


def _splitting(splits: Mapping[str, Any]) -> str:
    if "column" in splits:
        return "by the given folds"
    if "folds" in splits:
        rounds = f", repeated {splits['repeats']} times" if splits["repeats"] > 1 else ""
        return f"by stratified {splits['folds']}-fold cross-validation{rounds}"
    share = f"{100 * splits['train_fraction']:g}%"
    return f"by {count(splits['repeats'], 'stratified holdout')} with {share} for training"


def _fitting(comparison: Mapping[str, Any], results: Scores) -> list[str]:
    chains = [*comparison["methods"].values(), *comparison["classifiers"].values()]
    steps = [step for chain in chains for step in chain]
    ours = [name.rpartition(".")[2] for name in references(steps) if name.startswith("evoprep.")]
    papers = dict.fromkeys(_OUR_PAPERS[name] for name in ours if name in _OUR_PAPERS)
    datasets, tuning = results.datasets, comparison["tuning"]
    cap, raw = comparison.get("max_train_rows"), any(step.get("raw") for step in steps)
    grouped = (datasets["groups"] > 0).any() and "column" not in comparison["splits"]
    sentences = [
        f"We compared {_chains(comparison['methods'], 'method')}{_cite(*papers)}.",
        comparison["classifiers"]
        and f"Each was followed by {'each of ' * (len(comparison['classifiers']) > 1)}"
        f"{_chains(comparison['classifiers'], 'classifier')}.",
        f"Other parameters had their defaults in scikit-learn {software_versions()['scikit-learn']}"
        " or in the method's own code.",
        f"We used {count(len(datasets), 'data set')}, split {_splitting(comparison['splits'])}, "
        "with the same splits for every method.",
        grouped and "Where rows form groups, whole groups were split instead of rows.",
        cap and f"A split trained on a stratified sample of at most {cap:,} of its training rows.",
        "Gaps were filled and categories encoded as "
        f"indicators{' unless a step took the raw table' * raw}; "
        "this and every other step was fitted on training rows alone.",
        any(step.get("grid") for step in steps)
        and f"Where a parameter lists values, one was chosen by {tuning['metric']} in "
        f"{tuning['folds']} inner folds.",
        f"The test rows were scored by {in_a_row(comparison['metrics'])}.",
    ]
    return [sentence for sentence in sentences if sentence]


def _testing(ranking: Ranking) -> list[str]:
    sizes = {len(panel.means) for panel in ranking.panels}
    incomplete = any(panel.datasets_left_out or panel.methods_left_out for panel in ranking.panels)
    interval = (
        f"a 95% interval for each method's mean difference from the baseline ({ranking.baseline})"
    )
    sentences = [
        incomplete
        and "A method with no complete score on most data sets was not ranked, nor was a data set "
        "on which a ranked method had none.",
        max(sizes) > 1
        and "Taking each data set's mean score as one "
        f"observation{_cite('demsar2006')}, we compared "
        f"ranks by Friedman's test{_cite('friedman1937')} with Nemenyi's critical difference, and "
        f"pairs of methods by Wilcoxon's signed-rank test{_cite('wilcoxon1945')} with Holm's "
        f"correction{_cite('holm1979')} and by the Bayesian signed-rank "
        f"test{_cite('benavoli2017')}. "
        f"Student's t gave {interval}.",
        1 in sizes
        and f"On a single data set, the corrected resampled t-test{_cite('nadeau2003')} "
        f"gave {interval}.",
        "Intervals were widened by Bonferroni's correction for the number of methods, and "
        f"differences within ±{ranking.margin:g} were taken as negligible.",
    ]
    return [sentence for sentence in sentences if sentence]
