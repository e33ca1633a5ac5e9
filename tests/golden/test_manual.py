"""The manual's links lead somewhere, and the README leads to every page."""

import re

from harness import ROOT

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield page.parent / path if path else page, anchor


def test_every_link_has_a_target():
    broken = [(page.name, target.name, anchor)
              for page in (README, *PAGES) for target, anchor in links(page)
              if not target.exists() or (anchor and anchor not in anchors(target))]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(PAGES) - {target for target, _ in links(README)} == set()
