"""What the report says of the design: our choices, and where a run falls short of the full one."""

from evoprep.estimators.selector.search import Search
from evoprep.estimators.selector.splits import CUTS
from evoprep.studies.select.plan import SYNTHETIC, Settings
from evoprep.studies.select.results import Results, label, rows_where

FULL_REPEATS, FULL_RUNS_PER_REPEAT, FULL_TRAINING_ROWS = 10, 18, 500


def notices(results: Results) -> list[str]:
    runs = rows_where(results.runs, dataset=SYNTHETIC)
    if runs.empty:
        return ["The select study ran without its synthetic benchmark, so its claims are untested."]
    n_repeats, budget = runs["repeat"].nunique(), Search(**results.config["search"]).budget
    shortfalls = [
        f"{ours:,} of {full:,} {what}"
        for ours, full, what in [
            (n_repeats, FULL_REPEATS, "repeats"),
            (len(runs) // n_repeats, FULL_RUNS_PER_REPEAT, "pairs of formulation and start"),
            (budget, Search().budget, "subsets per search"),
            (results.config["synthetic"]["train_rows"], FULL_TRAINING_ROWS, "training rows"),
        ]
        if ours < full
    ]
    return (
        [f"The select study is smaller than its full design: {', '.join(shortfalls)}."]
        if shortfalls
        else []
    )


def choices(config: Settings) -> list[str]:
    search, scoring, data = config["search"], config["scoring"], config["synthetic"]
    components = scoring["components"]
    kept = (
        f"that hold {components:.0%} of the variance" if components < 1 else f"1 to {components:g}"
    )
    return [
        f"The synthetic benchmark has {data['train_rows']:,} training rows, {data['test_rows']:,} "
        f"test rows and {data['classes']} classes. Its columns are {data['informative']} "
        f"informative, {data['linear']} linear and {data['nonlinear']} non-linear redundant, "
        f"{data['sweep']} ever noisier copies (the sweep), {data['noise']} of noise, and "
        f"{data['noise_blocks']} blocks of {data['noise_block_size']} of structured noise. Each "
        "repeat is a new draw, shared by all formulations.",
        f"The search is {label(search['optimizer'])} with a population of {search['population']} "
        f"for {search['generations']} generations. It never tries a subset twice, and its front "
        "is taken from all the subsets that it tried.",
        f"The accuracy objective is the out-of-bag accuracy of {scoring['trees']} trees, and test "
        f"accuracy comes from {config['test_trees']}. A tree's node tries up to {CUTS} cuts of "
        "each drawn feature.",
        f"The silhouette is Euclidean, for {scoring['clusters']} k-means clusters from "
        f"{scoring['kmeans_starts']} starts, in the selected columns.",
        f"PCA loss is the share of the principal components {kept} that least squares from the "
        "subset leaves unexplained.",
    ]
