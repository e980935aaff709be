# Which jobs the scale study has, and how long each may take.

SCALE = config["scale"]
SCALE_SCENARIOS = {scenario["name"]: scenario for scenario in SCALE["scenarios"]}
SCALE_FIXED_SPLITS = min(SCALE["fixed_splits"], SCALE["repeats"])
SCALE_MODERN_REPEATS = min(SCALE["modern_repeats"], SCALE["repeats"])
SCALE_ADDITIONS = {
    "variants": SCALE_FIXED_SPLITS or SCALE["scale_first"],
    "modern": SCALE_MODERN_REPEATS,
    "yardsticks": SCALE["yardsticks"],
}
SCALE_PUBLISHED = [
    RESOURCES / f"alshorman2018_{name}.csv" for name in ("datasets", "accuracy", "ranks")
]


def scale_pieces(wildcards):
    """Return the files, one per job, that make up one of the study's tidy tables."""
    datasets = available(SCALE["datasets"])
    if wildcards.table in SCALE_ADDITIONS:
        return [f"results/scale/jobs/{name}/{wildcards.table}.csv" for name in datasets]
    return [
        f"results/scale/jobs/{name}/{scenario}/{wildcards.table}.csv"
        for scenario in SCALE_SCENARIOS
        for name in datasets
    ]


def scale_minutes(dataset, scenario, runs_per_method, slowness=1):
    """Allow about ten times what the job takes on a recent core."""
    individuals = scenario["population"] * scenario["generations"]
    node_rows = individuals * scenario.get("max_length", 13) * CATALOGUE[dataset].rows
    return 3 + 1e-10 * slowness * node_rows * runs_per_method * len(SCALE["methods"])
