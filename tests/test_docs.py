import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/estimators.md"])
def test_the_examples_print_a_formula_in_the_columns_names(page, capsys):
    blocks = re.findall(r"```python\n(.*?)```", (CHECKOUT / page).read_text(), re.DOTALL)
    exec("\n".join(blocks), {})
    assert "`worst " in capsys.readouterr().out


def test_every_link_leads_somewhere():
    links = [
        (page, *link)
        for page in PAGES
        for link in re.findall(r"]\(([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert links
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), (page.name, path)
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (
                page.name,
                anchor,
            )
