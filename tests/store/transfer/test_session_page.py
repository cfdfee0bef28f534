"""A session as one web page, and as Markdown at each level of detail."""

from html.parser import HTMLParser

import pytest

from tests.support import SHOP, assistant, bash, tool, user

ELEMENTS = "html meta title style body nav ol li a small main header h1 dl dt dd div b p details summary pre span code"
MARKUP = [
    "<script>alert(1)</script> <img src=x onerror=alert(1)>",
    '"><iframe src="http://x.test"> &lt; &amp;',
    "![a](http://x.test/a.png) [b](javascript:alert(1)) <http://x.test>",
    "</title></pre></details><!-- <style>",
]
EDIT = {"file_path": f"{SHOP}/cart.py", "old_string": "keep\nround(a)", "new_string": "keep\nround_once(a)"}


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def export(client, session, name, *options):
    client.run("export", client.root / name, "--session", session, *options)
    return (client.root / name).read_text()


@pytest.mark.parametrize("text", MARKUP)
def test_stored_text_stays_text_and_the_page_fetches_nothing(client, memory, text):
    places = [
        user(f"asked {text}", gitBranch=text),
        assistant(f"answered {text}"),
        tool("ExitPlanMode", {"plan": f"planned {text}"}),
        tool("Write", {"file_path": text, "content": f"wrote {text}"}),
        tool(text, {text: text}, f"printed {text}\x1b]0;title\x07", failed=True),
        [{"type": "custom-title", "customTitle": f"titled {text}"}],
    ]
    session = client.transcript([record for records in places for record in records])
    memory.import_paths()
    source = export(client, session, "session.HTML")
    page = Parsed(source)
    assert page.tags <= set(ELEMENTS.split()) and "\x1b" not in source
    assert {name for name, _ in page.attributes} <= {
        "charset",
        "name",
        "content",
        "http-equiv",
        "id",
        "class",
        "href",
        "open",
    }
    ids = {f"#{value}" for name, value in page.attributes if name == "id"}
    assert {value for name, value in page.attributes if name == "href"} < ids
    for verb in ("asked", "answered", "planned", "wrote", "printed", "titled"):
        assert f"{verb} {text}" in page.text


@pytest.mark.parametrize("name", ["session.md", "session.html"])
def test_each_level_of_detail_adds_to_the_one_before(client, memory, name):
    work = tool("Edit", EDIT) + bash("ls", "quince.txt")
    session = client.transcript(user("mend the totals") + work + assistant("They are mended."))
    memory.import_paths()
    for detail, wanted in (("talk", 2), ("edits", 3), ("everything", 4)):
        text = export(client, session, name, "--detail", detail)
        found = [part for part in ("mend the totals", "are mended", "+round_once(a)", "quince.txt") if part in text]
        assert len(found) == wanted, detail


def test_what_is_in_the_trash_is_not_exported(client, memory):
    session = client.transcript(
        user("mend the totals") + assistant("Done.") + user("tell Globexia") + assistant("Told.")
    )
    memory.import_paths()
    memory.maintain()
    memory.forget([hit.id for hit in memory.search("Globexia kind:prompt")])
    assert "Globexia" not in export(client, session, "session.html")


def test_another_page_is_not_overwritten_and_detail_needs_a_session(client, memory):
    session = client.transcript(user("look"))
    memory.import_paths()
    (client.root / "index.html").write_text("<p>mine</p>")
    assert (
        "not an earlier export"
        in client.run("export", client.root / "index.html", "--session", session, status=1).stderr
    )
    assert (client.root / "index.html").read_text() == "<p>mine</p>"
    assert "--session" in client.run("export", client.root / "all.jsonl", "--detail", "talk", status=1).stderr
