import re

import pytest

from hindbrain_store.base.settings import KEYS
from tests.references import DOCS, PAGES, commands, page_as_it_should_be

README = DOCS.parent / "README.md"


@pytest.mark.parametrize("page", PAGES)
def test_a_generated_reference_is_current(page):
    assert (DOCS / page).read_text(encoding="utf-8") == page_as_it_should_be(page), "run `make docs`"


def test_every_setting_is_documented():
    assert re.findall(r"(?m)^\| `(\w+)` \|", (DOCS / "settings.md").read_text(encoding="utf-8")) == list(KEYS)


def test_every_command_has_an_example():
    assert [name for name, command in commands().items() if f"hindbrain {name}" not in command.help] == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in (README, *DOCS.glob("*.md")):
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
        assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", prose) if not (page.parent / link).exists()] == []
    assert [
        page.name for page in DOCS.glob("*.md") if f"docs/{page.name}" not in README.read_text(encoding="utf-8")
    ] == []
