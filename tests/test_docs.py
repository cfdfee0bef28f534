import re

import pytest

from hindbrain_store.base.settings import KEYS
from tests.references import DOCS, PAGES, REFERENCE, commands, page_as_it_should_be

ROOT = DOCS.parent
README = ROOT / "README.md"
MANUAL = sorted(DOCS.rglob("*.md"))
FENCED = re.compile(r"(?ms)^```.*?^```")
CODE_SPAN = re.compile(r"`[^`\n]*`")

every_page = pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.relative_to(ROOT).as_posix())


def read(page):
    return page.read_text(encoding="utf-8")


def relative_links(page):
    prose = CODE_SPAN.sub("", FENCED.sub("", read(page)))
    return re.findall(r"\]\((?!https?:)([^)]+)\)", prose)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.+)$", FENCED.sub("", read(page)))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES)
def test_a_generated_reference_is_current(page):
    assert read(REFERENCE / page) == page_as_it_should_be(page), "run `make docs`"


def test_every_setting_is_documented():
    assert re.findall(r"(?m)^\| `(\w+)` \|", read(REFERENCE / "settings.md")) == list(KEYS)


def test_every_command_has_an_example():
    assert [name for name, command in commands().items() if f"hindbrain {name}" not in command.help] == []


@every_page
def test_every_link_and_anchor_resolves(page):
    assert [link for link in relative_links(page) if not resolves(page, link)] == []


@every_page
def test_every_command_and_option_that_is_shown_exists(page):
    known = commands()
    for name, arguments in re.findall(r"(?m)(?:^|`|\$ |\| )hindbrain ([a-z][a-z-]*)([^`|#\n]*)", read(page)):
        assert name in known
        options = {option for parameter in known[name].params for option in parameter.opts}
        assert set(re.findall(r"--[a-z][a-z-]*", arguments)) <= options | {"--help"}, name


def test_the_readme_lists_every_page():
    listed = {ROOT / link for link in relative_links(README)}
    assert [page for page in MANUAL if page not in listed] == []


def test_the_pages_that_the_source_names_exist():
    sources = [path for package in ("store", "hooks", "tui") for path in (ROOT / package).rglob("*.py")]
    named = {name for path in sources for name in re.findall(r"See (docs/[\w/-]+\.md)", read(path))}
    assert [name for name in named if not (ROOT / name).exists()] == []
