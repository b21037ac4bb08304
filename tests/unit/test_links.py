"""Every link from one of the project's pages to another, and every page that a message names."""

import re
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from tests.kwh import ROOT

FOLDERS = ("docs", "sql", "examples", "deploy", "notebooks")
PAGES = sorted([*ROOT.glob("*.md"), *(page for folder in FOLDERS for page in (ROOT / folder).rglob("*.md"))])


def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them."""
    found = blocks(page)
    titles = (title for start, title in pairwise(found) if start.type == "heading_open")
    texts = ("".join(part.content for part in title.children) for title in titles)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


def links(page):
    parts = (part for block in blocks(page) for part in block.children or ())
    return {part.attrGet("href") or part.attrGet("src") for part in parts if part.type in ("link_open", "image")}


def dead(targets, page):
    known, missing = {}, []
    for target in targets:
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        if anchor and path.is_file() and path not in known:
            known[path] = anchors(path)
        if not path.exists() or (anchor and anchor not in known[path]):
            missing.append(target)
    return sorted(missing)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_links_lead_somewhere(page):
    assert dead((link for link in links(page) if not link.startswith("https://")), page) == []


def test_the_pages_that_the_code_names_exist():
    files = (file for folder in ("warehouse", "flows", "sql") for file in (ROOT / folder).rglob("*"))
    texts = (file.read_text(encoding="utf-8") for file in files if file.suffix in (".py", ".sql", ".html"))
    named = {name for text in texts for name in re.findall(r"(?<![\w/])docs/[\w-]+\.md(?:#[\w-]+)?", text)}
    assert named and dead(named, ROOT / "README.md") == []


def test_a_dead_link_and_a_dead_anchor_are_noticed(tmp_path):
    (page := tmp_path / "a.md").write_text("# `kwh` serve\n\n| [1](#kwh-serve) [2](a.md#gone) ![3](b.png) |\n| - |\n")
    assert dead(links(page), page) == ["a.md#gone", "b.png"]
