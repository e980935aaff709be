# From each study's tidy files to its verdicts, and to its section of the report.

from evoprep.report.layout import template_fingerprint


rule judge:
    input:
        unpack(tidy_files),
    output:
        claims="results/{study}/claims.csv",
        robustness="results/{study}/robustness.csv",
    log:
        "logs/judge/{study}.log",
    wildcard_constraints:
        study="|".join(TIDY_FILES) or "(?!)",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(500),
        runtime=minutes(10),
    params:
        config=lambda wildcards: config[wildcards.study],
        seed=config["seed"],
        code=lambda wildcards: code_fingerprint(f"evoprep.studies.{wildcards.study}.claims"),
    script:
        "../../scripts/judge.py"


rule section:
    input:
        unpack(section_inputs),
    output:
        section="results/{run}{study}/section.json",
        figures=report(
            directory("results/{run}{study}/figures"), patterns=["{name}.png"], category="{study}"
        ),
        tables=directory("results/{run}{study}/tables"),
    log:
        "logs/section/{run}{study}.log",
    wildcard_constraints:
        run=ANY_RUN,
        study="|".join(TIDY_FILES) or "(?!)",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(600),
        runtime=minutes(10),
    params:
        record=lambda wildcards: study_record(wildcards.run, wildcards.study),
        code=lambda wildcards: code_fingerprint(f"evoprep.studies.{wildcards.study}.section"),
        templates=lambda wildcards: template_fingerprint(f"evoprep.studies.{wildcards.study}"),
    script:
        "../../scripts/section.py"
