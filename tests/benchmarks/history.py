"""Invented Claude Code transcripts, with the sizes and tool mix of real ones.

Code and prose come from Python's standard library, salted with invented names so that the vocabulary keeps growing.
"""

import ast
import json
import math
import random
import re
import sysconfig
import uuid
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from tests.support import assistant, slug, tool, user

PROJECTS = [f"/home/dev/project{number}" for number in range(20)]
"""The busiest first; it has over a quarter of the sessions."""
RARE_WORD = "quokkaberry"
"""Said once, in the oldest session of the busiest project."""
# Measured on 54 public sessions: events in a thousand, then median and mean characters of input and of text.
_MIX = {
    "prompt": (66, None, (74, 370)),
    "reply": (272, None, (118, 367)),
    "thinking": (100, None, (174, 617)),
    "Bash": (222, (100, 180), (244, 870)),
    "Read": (101, None, (2004, 5156)),
    "Edit": (95, (650, 1250), (180, 621)),
    "TodoWrite": (52, (600, 620), (160, 161)),
    "Grep": (42, (20, 25), (447, 1100)),
    "Write": (20, (1488, 2696), (87, 493)),
    "WebFetch": (30, (600, 1200), (600, 1800)),
}
_SESSION_EVENTS = 52, 77
_COMMANDS = "pytest -q", "git status", "git diff", "npm test", "ls -la", "grep -rn", "python -m", "make", "git log"
_SYLLABLES = [first + second for first in "bcdfgklmnprstvz" for second in ("a", "e", "i", "o", "u", "an", "er", "il")]
_DAYS = 730


@cache
def _corpus():
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
    sources = [path.read_text(errors="replace") for path in files]
    kinds = ast.Module, ast.ClassDef, ast.FunctionDef
    notes = [ast.get_docstring(node) for text in sources for node in ast.walk(ast.parse(text)) if type(node) in kinds]
    return "\n".join(sources), re.sub(r"\s+", " ", " ".join(filter(None, notes))), [path.stem for path in files]


class Author:
    def __init__(self, seed=0):
        self.random = random.Random(seed)
        self._code, self._prose, self._modules = _corpus()

    def size(self, median, mean):
        spread = math.sqrt(2 * math.log(mean / median))
        return min(int(self.random.lognormvariate(math.log(median), spread)) + 8, 50_000)

    def name(self):
        """A few are frequent and most are rare, as words are."""
        number, name = int(400_000 ** self.random.random()) + len(_SYLLABLES), ""
        while number:
            number, digit = divmod(number, len(_SYLLABLES))
            name += _SYLLABLES[digit]
        return name

    def prose(self, size):
        return self._passage(self._prose, " ", size)

    def code(self, size):
        return self._passage(self._code, "\n", size)

    def _passage(self, source, gap, size):
        pieces = []
        for done in range(0, size, 600):
            start = source.find(gap, self.random.randrange(len(source) - 5000)) + 1
            pieces += [source[start : source.find(gap, start + min(600, size - done) - 8)], self.name()]
        return gap.join(pieces)

    def id(self):
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def event(self, kind, project):
        _, input_size, text_size = _MIX[kind]
        size = self.size(*text_size)
        if kind == "prompt":
            return user(self.prose(size), promptId=self.id())
        if kind == "reply":
            return assistant(self.prose(size))
        if kind == "thinking":
            return assistant([{"type": "thinking", "thinking": self.prose(size), "signature": self.id() * 20}])
        output = self.prose(size) if kind in ("TodoWrite", "WebFetch") else self.code(size)
        arguments = self._arguments(kind, project, self.size(*input_size) if input_size else 0)
        if failed := self.random.random() < 0.06:
            output = f"Exit code 1\n{output[:400]}\nValueError: {self.prose(50)}"
        # The client repeats a result beside the message, and with an edit, the file as it was.
        details = {"content": output, "originalFile": self.code(6000) if kind == "Edit" else None}
        return tool(kind, arguments, output, call_id=f"toolu_{self.id()}", failed=failed, toolUseResult=details)

    def _arguments(self, kind, project, size):
        path = f"{project}/src/{self.random.choice(self._modules)}.py"
        match kind:
            case "Bash":
                return {"command": f"{self.random.choice(_COMMANDS)} {path}", "description": self.prose(size // 2)}
            case "Edit":
                return {"file_path": path, "old_string": self.code(size // 3), "new_string": self.code(2 * size // 3)}
            case "Write":
                return {"file_path": path, "content": self.code(size)}
            case "TodoWrite":
                return {"todos": [{"content": self.prose(size // 6), "status": "pending"} for _ in range(4)]}
            case "Grep":
                return {"pattern": self.name(), "path": path}
            case "WebFetch":
                return {"url": f"https://example.com/{self.name()}", "prompt": self.prose(size)}
        return {"file_path": path}

    def session(self, folder, project, events, at, opening=None):
        """Writes a transcript of that many events under `folder`, and returns its path."""
        session, parent = self.id(), None
        path = folder / slug(project) / f"{session}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        common = {"isSidechain": False, "userType": "external", "cwd": project, "sessionId": session}
        common |= {"version": "2.1.199", "gitBranch": "main"}
        kinds = self.random.choices(list(_MIX), [share for share, *_ in _MIX.values()], k=events - 1)
        with path.open("w", encoding="utf-8") as file:
            for step, kind in enumerate(["prompt", *kinds]):
                for record in user(opening) if opening and not step else self.event(kind, project):
                    if record["type"] == "assistant":
                        counts = {"input_tokens": 9, "output_tokens": 200, "cache_read_input_tokens": 40_000}
                        record["message"]["usage"] = counts
                    stamp = (at + timedelta(seconds=2 * step)).isoformat()
                    line = {"parentUuid": parent, **common, **record, "uuid": (parent := self.id()), "timestamp": stamp}
                    file.write(json.dumps(line) + "\n")
        return path


def write_history(folder, events):
    """Two years of sessions that end yesterday."""
    author, written = Author(), 0
    start = datetime.now(UTC) - timedelta(days=_DAYS + 1)
    while written < events:
        count = min(author.size(*_SESSION_EVENTS) - 6, events - written)
        project = author.random.choices(PROJECTS, [1 / rank for rank in range(1, len(PROJECTS) + 1)])[0]
        opening = None if written else f"Rename the {RARE_WORD} table before the release"
        at = start + timedelta(days=_DAYS * written / events)
        author.session(folder, project if written else PROJECTS[0], count, at, opening)
        written += count
