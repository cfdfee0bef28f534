"""A stand-in for Claude Code: it writes transcripts and sends hook payloads as the client does."""

import json
import os
import subprocess
import sys
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hindbrain_store.agents.claude_layout import slug

BIN = Path(sys.executable).parent
SHOP, BLOG = "/home/dev/shop", "/home/dev/blog"


def new_id():
    return str(uuid.uuid4())


def user(content, **fields):
    return [{"type": "user", "promptId": new_id(), "message": {"role": "user", "content": content}, **fields}]


def assistant(content, message_id=None, usage=None, **fields):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    message = {"id": message_id or new_id(), "role": "assistant", "model": "test", "content": blocks, "usage": usage}
    return [{"type": "assistant", "message": message, **fields}]


def tool(name, arguments, output="", *, call_id=None, failed=False, **fields):
    call_id = call_id or f"toolu_{new_id()}"
    result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}
    call = assistant([{"type": "tool_use", "id": call_id, "name": name, "input": arguments}])
    return [*call, {"type": "user", "message": {"role": "user", "content": [result]}, **fields}]


def bash(command, output="", **options):
    return tool("Bash", {"command": command}, output, **options)


class Client:
    def __init__(self, root):
        self.root, self.home, self.config = root, root / "store", root / ".claude"

    def path(self, session, project=SHOP):
        return self.config / "projects" / slug(project) / f"{session}.jsonl"

    def lines(self, records, session, project=SHOP, at=None):
        at = at or datetime.now(UTC) - timedelta(seconds=len(records))
        common = {"sessionId": session, "cwd": project, "gitBranch": "main", "version": "2.1.199"}
        return [
            json.dumps({"uuid": new_id(), "timestamp": (at + timedelta(seconds=step)).isoformat(), **common, **record})
            + "\n"
            for step, record in enumerate(records)
        ]

    def transcript(self, records, project=SHOP, *, session=None, at=None):
        """Appends to the session's file. Returns the client's id of the session."""
        session = session or new_id()
        path = self.path(session, project)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.writelines(self.lines(records, session, project, at))
        return session

    def memory_files(self, files, project=SHOP):
        folder = self.path("", project).parent / "memory"
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return folder

    def raw_hook(self, data, **env):
        return subprocess.run(
            [BIN / "hindbrain-hook"], input=data, env=os.environ | env, capture_output=True, timeout=60
        )

    def hook(self, event, session, project=SHOP, **fields):
        """Runs the real hook. Returns the context that it gives the model."""
        payload = {"hook_event_name": event, "session_id": session, "cwd": project}
        payload |= {"transcript_path": str(self.path(session, project)), **fields}
        done = self.raw_hook(json.dumps(payload).encode())
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")

    def run(self, *arguments, status=0):
        """Runs the real command."""
        command = [BIN / "hindbrain", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL, timeout=300)
        assert done.returncode == status, done.stderr
        return done

    def ask(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def stored_bytes(self):
        """Read by another process: closing a file here would drop this one's SQLite locks on it."""
        return subprocess.run(["find", self.home, "-type", "f", "-exec", "cat", "{}", "+"], capture_output=True).stdout


RECORDED = Path(__file__).parent / "data" / "client"
"""Hook payloads and transcripts that the real client wrote during scripted conversations."""


def snapshot(store):
    """The sessions and events of a store, without the keys that are local to its file."""
    sessions = store.db.rows(
        "SELECT id, title, branch, model, forked_from, started_at, updated_at, trashed FROM sessions ORDER BY id"
    )
    events = store.db.rows(
        "SELECT s.id, r.id, kind, form, thread, at, outcome, r.trashed, input, text FROM records r"
        " JOIN texts ON record = r.key JOIN sessions s ON s.key = session"
        " WHERE kind IN ('prompt', 'reply', 'tool', 'note') ORDER BY s.id, position, r.id"
    )
    usage = store.db.rows("SELECT u.id, s.id, input, output FROM usage u JOIN sessions s ON key = session ORDER BY 1")
    return sessions, events, usage


def said(memory, session):
    """Each event of a session as its form or kind, and its text."""
    return [(event.form or event.kind, event.text) for event in memory.events(session)]


def send(client, event, session, project=SHOP, **fields):
    """What the hook does with a payload, without the cost of a process."""
    from hindbrain_hooks.handling import handle

    payload = {"hook_event_name": event, "session_id": session, "cwd": project}
    return handle(str(client.home), payload | {"transcript_path": str(client.path(session, project)), **fields})


def ran(command, output="", call_id=None, **fields):
    """The fields of a PostToolUse payload for a shell command."""
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": call_id or f"toolu_{new_id()}"}
    return call | {"tool_response": {"stdout": output, "stderr": ""}, **fields}
