"""Every link in the manual leads somewhere. With no internet, an outside link only has its form checked."""

import re
from collections import Counter

import pytest
from reading_pages import PAGES, ROOT, name_of, prose_of, without_inline_code

REPORTS = sorted(ROOT.glob("results/*/README.md"))
OUTSIDE = re.compile(r"https://[a-z0-9-]+(\.[a-z0-9-]+)+(/[\w./%#?=&~+-]*)?")


def links_of(page):
    return re.findall(r"\]\(([^)]*)\)", without_inline_code(prose_of(page)))


def anchors_of(page):
    """As GitHub makes them. A repeated heading gets a number."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def leads_somewhere(page, link):
    if re.match(r"\w+:", link):
        return bool(OUTSIDE.fullmatch(link))
    path, _, anchor = link.partition("#")
    target = (page.parent / path).resolve() if path else page
    if not link or not target.exists() or not target.is_relative_to(ROOT):
        return False
    return not anchor or (target.suffix == ".md" and anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES + REPORTS, ids=name_of)
def test_every_link_leads_somewhere(page):
    assert [link for link in links_of(page) if not leads_somewhere(page, link)] == []
    assert not re.search(r"^\[.+\]: |<a |<img ", prose_of(page), re.MULTILINE), (
        "write links as [text](target)"
    )


@pytest.mark.parametrize(
    "link", ["absent.md", "#absent", "docs/bench.md#row", "..", "", "http://a.org", "https://a b"]
)
def test_a_broken_link_is_noticed(link):
    assert not leads_somewhere(ROOT / "README.md", link)


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links_of(ROOT / "README.md")}
    assert set(PAGES) - linked == {ROOT / "README.md"}
