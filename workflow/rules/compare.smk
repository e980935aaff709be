# Comparisons of any methods on any tables.


include: "compare_inputs.smk"


rule compare:
    input:
        expand(f"{COMPARED}/report.html", comparison=COMPARISONS),


# One job makes many fits, and only those that no earlier job has stored.
rule compare_fit:
    input:
        lambda wildcards: compare_batch(wildcards)["inputs"],
    output:
        predictions=f"{COMPARE_STORE}/{{batch}}{compare_store.PREDICTIONS}",
        times=f"{COMPARE_STORE}/{{batch}}{compare_store.INDEX}",
    log:
        "logs/compare_fit/{comparison}/{batch}.log",
    wildcard_constraints:
        comparison=r"[\w.-]+",
        batch=COMPARE_NEW_BATCH,
    cache: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(lambda wildcards: 1000 + 2e-4 * compare_batch(wildcards)["cells"]),
        runtime=minutes(lambda wildcards: 10 + compare_batch(wildcards)["seconds"] / 6),
    params:
        # Its keys cover the seed, the data and the code.
        work=lambda wildcards: compare_batch(wildcards)["work"],
    script:
        "../../scripts/compare_fit.py"


rule compare_scores:
    input:
        downloads=compare_downloads,
        fits=compare_fit_files,
        elsewhere=compare_elsewhere,
    output:
        **COMPARE_RESULTS,
    log:
        "logs/compare_scores/{comparison}.log",
    wildcard_constraints:
        comparison=r"[\w.-]+",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000),
        runtime=minutes(20),
    params:
        plan=lambda wildcards: compare_plan(wildcards.comparison).scoring,
        elsewhere=lambda wildcards: list(map(file_digest, compare_elsewhere(wildcards))),
        code=lambda _: code_fingerprint("evoprep.compare.scores"),
    script:
        "../../scripts/compare_scores.py"


rule compare_report:
    input:
        **COMPARE_RESULTS,
        downloads=compare_downloads,
    output:
        page=report(f"{COMPARED}/report.html", category="Comparison {comparison}"),
        ranks=f"{COMPARED}/ranks.csv",
        verdicts=f"{COMPARED}/verdicts.csv",
        pairs=f"{COMPARED}/pairs.csv",
        summary=f"{COMPARED}/summary.txt",
        methods=f"{COMPARED}/methods.tex",
        references=f"{COMPARED}/references.bib",
        figures=directory(f"{COMPARED}/figures"),
        latex=directory(f"{COMPARED}/tables"),
    log:
        "logs/compare_report/{comparison}.log",
    wildcard_constraints:
        comparison=r"[\w-]+",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(800),
        runtime=minutes(10),
    params:
        comparison=lambda wildcards: COMPARISONS[wildcards.comparison],
        credits=lambda wildcards: compare_credits(wildcards.comparison),
        seed=config["seed"],
        code=lambda _: code_fingerprint("evoprep.compare.page"),
        templates=template_fingerprint("evoprep.compare"),
    script:
        "../../scripts/compare_report.py"
