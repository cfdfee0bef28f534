"""What the owner sees of a prompt: what it brings, what it nearly did, and what the session made of it."""

from tests.histories import REFUSED, days_ago, mended_migration, take_in
from tests.hooks.test_brief import DECIDED, TASK, ask, earlier
from tests.support import SHOP, new_id, ran, send
from tests.tui.support import drive, make_app

__all__ = ["earlier"]


def context(client, *arguments):
    return " ".join(client.run("context", "--project", SHOP, *arguments).stdout.split())


def test_a_tried_prompt_brings_what_the_hook_would_and_stores_nothing(client, memory, earlier):
    before = memory.stats()
    tried = client.ask("context", "--project", SHOP, "--prompt", TASK)
    assert memory.stats().prompts == before.prompts
    assert DECIDED in tried["text"] and tried["text"] == ask(client)


def test_a_near_miss_names_what_held_it_back_and_the_command_that_changes_that(client, memory, earlier):
    memory.exclude([earlier])
    assert DECIDED not in context(client, "--prompt", TASK)
    assert f"hindbrain exclude --off {earlier}" in context(client, "--prompt", TASK, "--why")
    client.run("exclude", "--off", earlier)
    assert DECIDED in context(client, "--prompt", TASK)


def test_a_past_prompt_keeps_its_near_misses_until_it_is_forgotten(client, memory, earlier):
    memory.exclude([earlier])
    ask(client, session=(session := new_id()))
    [ours] = [each.id for each in memory.sessions() if each.session_id == session]
    [prompt] = memory.browser.past_prompts(ours)
    assert (earlier, "excluded") in [(miss.id, miss.remedy.label) for miss in prompt.near_misses]
    memory.forget([prompt.id])
    assert memory.browser.past_prompts(ours) == []


def test_the_files_that_a_brief_named_are_followed(client, earlier):
    ask(client, session=(session := new_id()))
    assert "Used 0 of 1 file named." in context(client, "--session", session, "--why")
    call = {"tool_name": "Read", "tool_input": {"file_path": f"{SHOP}/billing/refunds.py"}, "tool_use_id": new_id()}
    send(client, "PostToolUse", session, tool_response="text", **call)
    assert "opened billing/refunds.py" in context(client, "--session", session, "--why")


def test_a_fix_that_was_told_is_followed(client, memory):
    for days in (9, 5):
        client.transcript(mended_migration(), at=days_ago(days))
    take_in(memory, client)
    send(client, "UserPromptSubmit", session := new_id(), prompt="migrate")
    send(client, "PostToolUseFailure", session, error=REFUSED, **ran("alembic upgrade head"))
    assert "The fix was not run." in context(client, "--session", session, "--why")
    send(client, "PostToolUse", session, **ran("docker compose up -d db"))
    assert "The fix was run. The error did not come again." in context(client, "--session", session, "--why")


def test_the_sections_add_up_to_the_message(client, memory, earlier):
    memory.remember("Prices are in cents", project=SHOP)
    found = client.ask("context", "--project", SHOP)
    assert found["sections"]["Facts"] and sum(found["sections"].values()) == found["tokens"]


def test_the_tab_tries_a_prompt_and_its_key_lets_a_near_miss_in(store, memory, earlier):
    memory.exclude([earlier])

    async def story(user):
        await user.press("5", "T")
        await user.type(TASK)
        await user.press("enter")
        assert "× excluded" in user.page and "- lets it back in." in user.page and DECIDED not in user.page
        await user.press("j", "-", "g")
        assert DECIDED in user.page

    drive(make_app(store), story)
