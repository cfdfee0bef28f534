"""Writes the store and the export that later formats are tested against: `python -m tests.make_store_fixture`.

Run it once for each format, just before that format is released.
"""

import os
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hindbrain_store.base.settings import Settings
from hindbrain_store.database.migrations import MIGRATIONS
from hindbrain_store.database.store import Store
from hindbrain_store.memory import Memory
from tests.support import SHOP, Client, assistant, bash, tool, user

FIXTURES = Path(__file__).parent / "data" / "formats"
SESSIONS = {
    "first": user("We use MySQL for the orders.")
    + bash("pytest", "Exit code 1\nModuleNotFoundError: No module named 'yaml'", failed=True)
    + bash("pip install pyyaml", "Successfully installed")
    + bash("pytest", "3 passed")
    + assistant("The tests pass."),
    "second": user("We switched from MySQL to PostgreSQL.") + tool("Edit", {"file_path": "db.py"}) + assistant("Done."),
    "trashed": user("Rename the footer links.") + assistant("Renamed."),
    "purged": user("This one is erased."),
}


def fill(memory, client):
    for day, (session, records) in enumerate(SESSIONS.items()):
        client.transcript(records, session=session, at=datetime(2026, 1, 5, tzinfo=UTC) + timedelta(days=day))
    memory.import_paths([client.config])
    old = memory.remember("Deploys need one approval", project=SHOP)
    memory.remember("Deploys need two approvals", project=SHOP, replaces=old.id)
    memory.remember("Deploys need two approvals!", project=SHOP)
    memory.pin([memory.remember("Answer briefly", project=None).id])
    memory.record_lesson("Seed the database before testing", project=SHOP, kind="pattern")
    memory.maintain()
    memory.reject([proposal.id for proposal in memory.audit(project=SHOP)])
    memory.forget(["trashed"])
    memory.purge([item.id for item in memory.forget(["purged"])])
    [summary] = [each for each in memory.summaries(project=SHOP) if each.session and "PostgreSQL" in each.text]
    memory.edit_summary(summary.id, "Moved the orders to PostgreSQL.")
    memory.maintain()


def main():
    name = FIXTURES / f"format-{len(MIGRATIONS)}"
    FIXTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as root:
        os.environ.update(HOME=root, CLAUDE_CONFIG_DIR=f"{root}/.claude", HINDBRAIN_EMBEDDINGS="off")
        with Store(f"{root}/store", settings=Settings()) as store:
            fill(memory := Memory(store), Client(Path(root)))
            store.db.run("UPDATE sources SET path = replace(path, ?, '/home/dev')", root)
            memory.export(name.with_suffix(".jsonl"))
            name.with_suffix(".jsonl").chmod(0o644)
            name.with_suffix(".db").unlink(missing_ok=True)
            store.db.run("VACUUM INTO ?", str(name.with_suffix(".db")))


if __name__ == "__main__":
    main()
