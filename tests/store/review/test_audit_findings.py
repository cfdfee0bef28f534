import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from hindbrain_store import InvalidInputError
from hindbrain_store.facts.writing import set_pinned
from hindbrain_store.review.audit import changes_since_audit
from hindbrain_store.review.proposals import propose
from tests.support import SHOP, assistant, user

START = datetime(2026, 1, 5, tzinfo=UTC)


def audited(memory, *texts, days_apart=30, project=SHOP):
    for number, text in enumerate(texts):
        memory.remember(text, project=project, at=START + timedelta(days=number * days_apart))
    return [(each.finding, *(memory.show(target).text for target in each.targets)) for each in memory.audit()]


@pytest.mark.parametrize(
    ("finding", "older", "newer"),
    [
        ("SUPERSEDED", "Logs go to Papertrail", "We switched from Papertrail to Loki for logs"),
        ("SUPERSEDED", "The request timeout is 30 seconds", "The request timeout is 90 seconds"),
        ("SUPERSEDED", "Releases are tagged by hand", "Releases are no longer tagged by hand"),
        ("SUPERSEDED", "Guests can edit comments", "Guests cannot edit comments"),
        ("SUPERSEDED", "Alerts go to PagerDuty", "PagerDuty was shut down; alerts go to Opsgenie"),
        ("REDUNDANT", "Squash commits before merging", "Always squash commits before merging, to keep history short"),
        ("LOW-VALUE", "The build server was slow today", "Builds are cached in S3"),
    ],
)
def test_the_older_fact_is_proposed_for_removal(memory, finding, older, newer):
    assert audited(memory, older, newer) == [(finding, older)]


@pytest.mark.parametrize(
    "pair",
    [
        ("Worker 1 handles refunds", "Worker 2 handles refunds"),
        ("Guests can edit comments", "Guests cannot edit posts"),
        ("The public feed is cached for 5 minutes", "The private feed is cached for 1 minute"),
        ("The client uses React", "The client uses Tailwind"),
        ("`job.started` carries the job's id", "`job.finished` carries the job's id"),
        ("The mail relay listens on port 2525", "Chose Postgres for its transactions"),
        ("Caching is on in staging", "Caching is on in production"),
        ("The cart service retries 3 times", "The mail service retries 3 times"),
        ("Moved utils/system.py to services/system/", "Moved utils/process.py to services/system/"),
        ("Never force push", "Never force push to main"),
        ("Service A calls service B", "Service B calls service A"),
        ("Invoices are exported as PDF", "Waiting for the lock is bounded at 5 seconds"),
        ("Prefer tabs over spaces", "Prefer spaces over tabs"),
        ("The gateway calls billing", "Billing calls the gateway"),
        ("Always restart the worker today and every day", "Ask before deleting a branch"),
    ],
)
def test_look_alikes_are_kept_even_with_vectors(embeddings, memory, pair):
    assert audited(memory, *pair) == []


@pytest.mark.parametrize(
    ("finding", "older", "newer"),
    [
        ("SUPERSEDED", "Snapshots are retained for 7 days", "Snapshot retention is 21 days"),
        ("SUPERSEDED", "Trial accounts start with 20 credits", "Starting credits for trial accounts were cut to 5"),
        ("REDUNDANT", "Reply briefly to reviews", "Answer reviews briefly, and link to the commit that fixes each"),
        ("SUPERSEDED", "Receipts are printed with Mustache", "We render every receipt in Liquid, since it has filters"),
        ("REDUNDANT", "No floats for money", "Money is held as whole cents, never as floats, so that sums are exact"),
        ("LOW-VALUE", "Reinstalled the plugin and the warning went away", "Plugins are loaded in alphabetical order"),
    ],
)
def test_vectors_find_what_is_put_in_other_words(embeddings, memory, finding, older, newer):
    assert audited(memory, older, newer) == [(finding, older)]


def test_two_values_given_together_are_both_meant(memory):
    assert audited(memory, "The target is iOS", "The target is macOS", days_apart=0) == []


def test_a_paraphrase_is_found_by_its_vector(embeddings, memory):
    found = audited(memory, "Keep pull requests small", "Pull requests should stay small and focused")
    assert found == [("REDUNDANT", "Keep pull requests small")]


def test_a_merge_keeps_both_statements_and_can_be_reworded(memory):
    texts = "Password resets expire after an hour", "Password resets are mailed through Postmark"
    assert audited(memory, *texts, days_apart=1) == [("MERGE", *texts)]
    [proposal] = memory.proposals()
    assert proposal.text == f"{texts[0]}. {texts[1]}."
    memory.reword(proposal.id, "Password resets go by Postmark and last an hour")
    memory.approve([proposal.id])
    [merged] = memory.facts()
    assert (merged.text, [each.quote for each in merged.evidence]) == (
        "Password resets go by Postmark and last an hour",
        list(texts),
    )
    memory.undo()
    assert {fact.text for fact in memory.facts()} == set(texts)


def test_pinned_facts_are_left_alone_and_a_rejected_proposal_does_not_return(memory, store):
    audited(memory, "The server is down right now", "Waiting for the icon from design")
    first, second = memory.proposals()
    set_pinned(store, first.targets, True)
    memory.reject([second.id])
    assert memory.audit() == []


def test_facts_that_name_what_the_repository_lacks_are_stale(memory, tmp_path):
    (root := tmp_path / "shop" / "src").mkdir(parents=True)
    (root / "cart.py").touch()
    (root.parent / "package.json").write_text(json.dumps({"scripts": {"test": "vitest"}}))
    stale = ["Prices come from src/pricing.py", "Check types with npm run typecheck"]
    sound = ["Totals live in `cart.py`", "npm run test needs Node.js", "Never bring back src/legacy.py"]
    assert sorted(audited(memory, *stale, *sound, project=root.parent)) == sorted(("STALE", text) for text in stale)


def test_a_dependency_that_the_manifest_dropped_makes_its_facts_stale(client, memory, tmp_path):
    (root := tmp_path / "shop").mkdir()
    (root / "package.json").write_text(json.dumps({"dependencies": {"express": "4"}}))
    client.transcript(user("hello"), str(root))
    memory.import_paths()
    memory.maintain()
    (root / "package.json").write_text(json.dumps({"dependencies": {"fastify": "5"}}))
    memory.maintain()
    assert audited(memory, "Express middleware lives beside its route", project=root) == [
        ("STALE", "Express middleware lives beside its route")
    ]


def test_a_memory_that_repeats_the_instructions_is_redundant(client, memory, tmp_path):
    (root := tmp_path / "shop").mkdir()
    (root / "CLAUDE.md").write_text("- Run the linter before each commit\n")
    client.transcript(user("hello"), str(root))
    client.memory_files(
        {"MEMORY.md": "- Run the linter before each commit\n- [Gone](gone.md) — a lost note\n"}, str(root)
    )
    memory.import_paths()
    memory.maintain()
    assert [(each.finding, each.reason) for each in memory.audit()] == [
        ("STALE", "It points to gone.md, which does not exist."),
        ("REDUNDANT", "The instruction file says all that this one does."),
    ]


def test_what_keeps_being_said_is_proposed_for_the_index_once(client, memory):
    for _ in range(3):
        client.transcript(user("We always use pnpm in this repo.") + assistant("Noted."))
    memory.import_paths()
    memory.maintain()
    [proposal] = memory.audit()
    run = memory.approve([proposal.id])
    assert (proposal.action, proposal.finding, run.complete) == ("ADD", "LEARNED", True)
    assert "only added" in run.warning
    index = client.path("").parent / "memory" / "MEMORY.md"
    assert index.read_text() == f"## Learned\n- {proposal.text}\n"
    memory.maintain()
    assert memory.audit() == []


def test_an_agents_proposal_is_checked_and_survives_an_audit(memory, store):
    fact = memory.remember("Staging has two nodes", project=SHOP)
    with pytest.raises(InvalidInputError, match="for MERGE, two or more"):
        propose(store, "MERGE", "MERGE", [fact.id], "because")
    filed = propose(store, "remove", "stale", [fact.id], "Staging was shut down")
    assert memory.audit() == [filed]


def test_changes_are_counted_until_the_next_audit(memory, store):
    memory.remember("Refunds need approval", project=SHOP)
    assert changes_since_audit(store, SHOP) == 1
    memory.maintain()
    assert changes_since_audit(store, SHOP) == 0


@pytest.mark.parametrize("name", ["actorforth", "claude-workspace", "loofi-backend-builder", "recommendarr"])
def test_approving_everything_in_a_real_folder_can_be_undone_byte_for_byte(shared, memory, tmp_path, name):
    folder = shutil.copytree(shared / "public" / "memory" / name, tmp_path / name, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    before = {path: path.read_bytes() for path in folder.rglob("*.md")}
    memory.import_paths([folder], project=SHOP)
    if proposals := memory.audit():
        assert memory.approve(each.id for each in proposals).complete
        assert len((folder / "MEMORY.md").read_text().splitlines()) <= 200
        memory.undo()
    assert {path: path.read_bytes() for path in folder.rglob("*.md")} == before
