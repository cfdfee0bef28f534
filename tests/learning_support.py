"""A small history with things to learn, and a program that learns them in the place of `claude`."""

import json
import sys

from tests.histories import days_ago
from tests.support import assistant, user

STATEMENTS = {
    "invoices get rounded half to even around here": ("rule", "Invoices are rounded half to even"),
    "refunds go through the ledger queue these days": ("decision", "Refunds go through the ledger queue"),
    "the sandbox gateway drops every tenth call": ("gotcha", "The sandbox gateway drops every tenth call"),
}

_MODEL = """\
import json, sys
request = sys.stdin.read()
with open(sys.argv[0] + ".calls", "a") as calls:
    print("called", file=calls)
items = [
    {"kind": kind, "text": text, "line": line.split()[0], "quote": quote}
    for line in request.splitlines() if " owner: " in line
    for quote, (kind, text) in STATEMENTS.items() if quote in line
]
result = {"result": "Outcome: it is done", "usage": {"input_tokens": 900}}
if "--json-schema" in sys.argv:
    result["structured_output"] = {"items": items}
print(json.dumps(result))
"""


def teach(client, memory):
    turns = [record for said in STATEMENTS for record in user(f"look at the totals; {said}") + assistant("Done.")]
    client.transcript(turns, at=days_ago(3))
    memory.import_paths([client.config])


def answer_to(request):
    """What a good model would say, an item to a line."""
    lines = [line for line in request.splitlines() if " owner: " in line]
    items = [
        json.dumps({"kind": kind, "text": text, "line": line.split()[0], "quote": quote})
        for line in lines
        for quote, (kind, text) in STATEMENTS.items()
        if quote in line
    ]
    return '{"items": [\n' + ",\n".join(items) + "\n]}\n"


def install_model(folder, monkeypatch):
    """Returns the file that gains a line with each call."""
    program = folder / "model"
    program.write_text(f"#!{sys.executable}\nSTATEMENTS = {STATEMENTS!r}\n{_MODEL}")
    program.chmod(0o700)
    monkeypatch.setenv("HINDBRAIN_MODEL_COMMAND", str(program))
    return folder / "model.calls"
