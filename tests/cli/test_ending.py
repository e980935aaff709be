from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given
from hypothesis import strategies as st

from evoprep.cli.ending import Failure, Outcome, last_lines, why_it_stopped


@given(
    reports=st.integers(1, 9),
    paragraphs=st.lists(st.integers(1, 12), min_size=1, max_size=8),
    missing=st.integers(0, 20),
    idle=st.booleans(),
)
def test_a_run_ends_in_15_lines_with_a_reports_path(reports, paragraphs, missing, idle):
    with TemporaryDirectory() as folder:
        pages = [Path(folder, f"results/{number}/report.html") for number in range(reports)]
        for page in pages:
            page.parent.mkdir(parents=True)
            page.with_name("summary.txt").write_text("\n".join("line\n" * n for n in paragraphs))
        lacking = {f"set{number}": "Put it there." for number in range(missing)}
        lines = last_lines(Outcome(Path(folder), pages, lacking, idle), Path(folder))
    assert len("\n".join(lines).splitlines()) <= 15
    assert lines[-1] == f"Report: results/{reports - 1}/report.html"
    assert any("data_dir=FOLDER" in line for line in lines) == bool(missing)
    if reports == 1:
        cut = [int(line[1:].split()[0]) for line in lines if line.endswith("in the report)")]
        assert lines.count("line") + sum(cut) == sum(paragraphs)


def test_a_long_summary_keeps_the_start_of_each_paragraph_and_loses_escape_codes(tmp_path):
    long = "".join(f"- step {number}\n" for number in range(30))
    text = f"Warning: \x1b[2J[red]x leaks\n\nTo do\n{long}\nTo watch\n- few rows\n"
    (tmp_path / "recommendation.txt").write_text(text)
    lines = last_lines(Outcome(tmp_path, [tmp_path / "report.html"]), tmp_path)
    assert lines[:3] == ["Warning: [2J[red]x leaks", "To do", "- step 0"]
    assert lines[-4:-1] == ["To watch", "- few rows", "(21 more lines in the report)"]


def test_claims_are_summed_up_by_study_as_in_the_report(tmp_path):
    rows = ["a,S1,supported", "a,S2/x,supported", "a,S2/y,inconclusive", "a,S3,supported"]
    rows += ["b,S1,negligible"]
    (tmp_path / "claims.csv").write_text("\n".join(["study,id,verdict", *rows]))
    assert last_lines(Outcome(tmp_path, [tmp_path / "report.html"]), tmp_path)[:-1] == [
        "Claims of the a study: S1, S3 supported; S2 partly supported.",
        "Claims of the b study: S1 negligible.",
    ]


def test_jobs_that_fail_alike_give_their_cause_once():
    failures = {Path(f"/run/logs/fit/{number}.log"): "Too few rows." for number in range(16)}
    assert why_it_stopped(Failure(failures), Path("/run"))[:-1] == [
        "evoprep: The job fit/0 and 15 more failed. Too few rows.",
        "Its log: logs/fit/0.log",
    ]
