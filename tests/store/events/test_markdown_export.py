"""A session as Markdown: whatever was stored renders as text, and reads as it was written."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hindbrain_store.base.text import printable
from tests.support import assistant, bash, tool, user

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
MARKUP = [
    "<img src=x onerror=alert(1)> fix",
    "see ![a](http://x.test/a.png) and [b](javascript:alert(1))",
    "<http://x.test> &lt; &#60; \\<b>",
    "``` *a* _b_ __init__ ~~c~~ ##",
    "> 1. [ref]: http://x.test",
]


def rendered(document):
    """The text of each heading and paragraph, and of each fence. Fails on any other structure."""
    lines, fences = [], []
    for token in MARKDOWN.parse(re.sub(r"(?m)^- (Asked|Ended): .*\n", "", document)):  # Less the card that `show` adds.
        assert token.type.partition("_")[0] in ("heading", "paragraph", "inline", "fence")
        if token.type == "inline":
            assert {child.type for child in token.children} <= {"text"}
            lines.append("".join(child.content for child in token.children))
        elif token.type == "fence":
            fences.append(token.content)
    return lines, fences


def exported(client, memory, records):
    session = client.transcript(records)
    memory.import_paths()
    client.run("export", client.root / "session.md", "--session", session)
    return (client.root / "session.md").read_bytes().decode()


@pytest.mark.parametrize("text", MARKUP)
def test_markup_in_a_title_a_branch_or_a_tools_name_is_text(client, memory, text):
    records = [*user("look", gitBranch=text), {"type": "custom-title", "customTitle": text, "gitBranch": text}]
    records += [record | {"gitBranch": text} for record in tool(text, {text: text}, text)]
    lines, fences = rendered(exported(client, memory, records))
    assert lines[0] == text and f" · {text} · " in lines[1]
    assert f"{text}\n{text}: {text}\n\n{text}\n" in fences


@given(
    st.text(" \\`*_~[]()!<>&#;:=-+.1a", min_size=1, max_size=12).map(lambda text: " ".join(text.split())).filter(bool)
)
def test_any_title_or_project_reads_as_written(client, memory, store, text):
    if not memory.sessions():
        client.transcript(user("look"))
        memory.import_paths()
    with store.db.transaction():
        store.db.run("UPDATE sessions SET title = ?", text)
        store.db.run("UPDATE projects SET path = ?", text)
    lines, _ = rendered(memory.show(memory.sessions()[0].id).text)
    assert lines[0] == text and lines[1].startswith(f"{text} · ")


@pytest.mark.parametrize("fence", ["```", "``\x1b[0m`", "``\x07``", "\r```"])
def test_output_cannot_close_its_fence(client, memory, fence):
    document = exported(client, memory, user("look") + bash("cat x", f"a\n{fence}\n<script>b</script>\n## You"))
    lines, fences = rendered(document)
    assert len(lines) == 4 and fences[1].endswith("<script>b</script>\n## You\n")


@pytest.mark.parametrize(
    "sequence",
    [
        *("\x1b[2J", "\x1b[38:2::1:2:3m", "\x1b[>4;2m", "\x9b31m", "\x1b(B", "\x1bc", "\x08\x7f\x85"),
        *("\x1b]0;title\x07", "\x1b]8;;http://x.test\x1b\\", "\x9d52;c;YQ==\x9c", "\x1bP+q544e\x1b\\"),
    ],
)
def test_an_escape_sequence_goes_whole(sequence):
    assert printable(f"one{sequence} two\tthree\n") == "one two\tthree\n"


def test_no_control_character_is_exported(client, memory):
    noise = "\x1b]0;unfinished \x9b\x1b\x1b[2J[2J\x90"
    document = exported(
        client, memory, user(f"mend {noise} it", gitBranch=noise) + tool(noise, {noise: [noise]}, noise)
    )
    assert not CONTROL.search(document) and "mend" in document
    memory.export(client.root / "all.jsonl")
    assert not CONTROL.search((client.root / "all.jsonl").read_bytes().decode())


def test_only_the_owner_is_called_you(client, memory, store):
    records = user("typed") + assistant("answered") + user("scripted", promptSource="sdk")
    records += user('<teammate-message teammate_id="a">relayed</teammate-message>')
    client.transcript(records)
    memory.import_paths()
    with store.db.transaction():
        store.db.run("UPDATE records SET rewound = 1 WHERE kind = 'reply'")
    lines, _ = rendered(memory.show(memory.sessions()[0].id).text)
    assert [line.partition(" (")[0] for line in lines[2:]] == ["You", "Agent", "Script", "Another agent"]
    assert ["rewound" in line for line in lines[2:]] == [False, True, False, False]
