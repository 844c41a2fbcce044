"""The docs point only at what exists, and leave out no page, command, option or Python name."""

import re
from pathlib import Path

import pytest

import playproof
from playproof.cli.main import app
from playproof.spec.options import declared, flag

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_files_exist(page):
    text = page.read_text()
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for file in re.findall(r"\b(?:benchmarks|examples|tests)/[\w/]+\.py", text):
        assert (ROOT / file).exists()


def test_every_page_can_be_reached_from_the_readme():
    reached = [PAGES[0]]
    for page in reached:
        for file in re.findall(r"\]\((?!http)([^)#]+\.md)", page.read_text()):
            if (target := (page.parent / file).resolve()) not in reached:
                reached.append(target)
    assert set(reached) == set(PAGES)


def test_every_command_option_and_python_name_is_documented():
    code = re.findall(r"```.*?```|`[^`]+`", "\n".join(page.read_text() for page in PAGES), re.DOTALL)
    documented = set(re.findall(r"[\w-]+", " ".join(code)))
    commands = list(app.commands)
    assert commands
    assert {*commands, *map(flag, declared()), *playproof.__all__} - documented == set()
