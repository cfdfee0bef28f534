from hindbrain_store.browsing.events import as_patch
from tests.support import SHOP, tool, user

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@ def f():\n-one\n+two\n@@\n+three\n"
PATCH += "*** Add File: b.py\n+new\n*** End Patch"


def changes(client, memory, records):
    client.transcript(user("change it") + records)
    memory.import_paths()
    files = memory.browser.changes_of(memory.sessions()[0])
    return {path: as_patch(diffs).split("\n")[2:] for path, diffs in files.items()}


def test_every_sort_of_edit_is_listed_under_its_file(client, memory):
    edits = [{"old_string": "x\r\ny", "new_string": "x\r\nz"}, {"old_string": "gone", "new_string": ""}]
    records = tool("MultiEdit", {"file_path": f"{SHOP}/src/c.py", "edits": edits}) + tool(
        "apply_patch", {"patch": PATCH}
    )
    records += tool("Write", {"file_path": "/etc/d.conf", "content": "@@\n\n"})
    assert changes(client, memory, records) == {
        "/etc/d.conf": ["@@", "+@@", "+"],
        "a.py": ["@@", "-one", "+two", "@@", "+three"],
        "b.py": ["@@", "+new"],
        "src/c.py": ["@@", " x", "-y", "+z", "@@", "-gone"],
    }


def test_an_edit_that_failed_or_makes_no_sense_changed_nothing(client, memory):
    records = tool("Edit", {"file_path": "a.py", "old_string": "a", "new_string": "b"}, "not found", failed=True)
    records += tool("Edit", {"file_path": 7, "edits": "no", "old_string": None}) + tool(
        "apply_patch", {"patch": "+stray"}
    )
    assert changes(client, memory, records) == {}
