"""Fits the weights by which earlier work is ranked for a prompt: `python -m tests.benchmarks.brief_fitting FOLDER...`

Each folder holds one project's transcripts. Its sessions are indexed in the order in which they ended, and each first
prompt is ranked against those before it. A stretch is right if its session edited much the same files as the new one
went on to edit. Nobody labels anything.
"""

import json
import math
import sys
from collections import Counter, defaultdict

from hindbrain_store.base.projects import path_in_project
from hindbrain_store.context.related import WEIGHTS, rank
from hindbrain_store.context.stretches import cut_session
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import EDIT_TOOLS
from hindbrain_store.memory import Memory
from tests.benchmarks.common import sandbox
from tests.benchmarks.logistic import fit

LIKENESS = 0.3
RIDGE = 0.5
FIRST_PROMPTS = """SELECT min(r.position), r.at, s.key, session_id, s.project, ifnull(r.branch, ''), text
    FROM sessions s JOIN records r ON session = s.key JOIN texts ON record = r.key
    WHERE thread = '' AND (kind = 'prompt' OR form = 'plan') AND NOT automated GROUP BY s.key"""
EDITS = """SELECT s.key, input ->> 'file_path', p.path, folder FROM records r JOIN texts ON record = r.key
    JOIN sessions s ON s.key = session JOIN projects p ON p.key = s.project
    WHERE outcome = 'ok' AND input ->> 'file_path' NOT NULL AND form IN (SELECT value FROM json_each(?))"""


def edited_files(store):
    """By session, each file with a weight that is greater the fewer sessions edit it."""
    edited = defaultdict(set)
    for session, path, project, folder in store.db.rows(EDITS, json.dumps(sorted(EDIT_TOOLS))):
        if inside := path_in_project(path, project, folder):
            edited[session].add(inside)
    editors = Counter(path for paths in edited.values() for path in paths)
    weight = {path: math.log((len(edited) + 1) / count) for path, count in editors.items()}
    return {session: {path: weight[path] for path in paths} for session, paths in edited.items()}


def likeness(ours, theirs):
    shared = sum(ours[path] ** 2 for path in ours.keys() & theirs.keys())
    return shared and shared / math.hypot(*ours.values()) / math.hypot(*theirs.values())


def first_prompts(store):
    """Lives through the history again. Gives each first prompt when the index holds what had ended by then."""
    ends = store.db.rows("SELECT updated_at, key FROM sessions ORDER BY updated_at DESC")
    for _, at, *rest in sorted(store.db.rows(FIRST_PROMPTS), key=lambda row: row[1]):
        with store.db.transaction():
            while ends and ends[-1][0] < at:
                cut_session(store, ends.pop()[1])
        store.now = lambda at=at: at
        yield rest


def examples(store):
    files = edited_files(store)
    for session, session_id, project, branch, prompt in first_prompts(store):
        for stretch in rank(store, project, prompt, branch=branch, session_id=session_id):
            is_right = likeness(files.get(session, {}), files.get(stretch.session_key, {})) >= LIKENESS
            yield stretch.features, is_right


def examples_in(folder):
    with sandbox() as root, Store(str(root / "store")) as store:
        Memory(store).import_paths([folder])
        return list(examples(store))


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    found = [row for folder in sys.argv[1:] for row in examples_in(folder)]
    print(f"{len(found):,} stretches weighed, {sum(is_right for _, is_right in found):,} right")
    print(json.dumps(fit(found, WEIGHTS, RIDGE), indent=4))
