"""Which fix a lesson keeps, when it is told, and whether telling it helped."""

from datetime import UTC, datetime, timedelta

from tests.histories import days_ago, take_in
from tests.support import SHOP, bash, new_id, user

NO_QUEUE = "Error: the queue is not there"


def failed(command="make run", output=NO_QUEUE):
    return user("get it going") + bash(command, f"Exit code 1\n{output}", failed=True)


def mended(step="make queue", output=NO_QUEUE):
    return failed(output=output) + bash(step) + bash("make run")


def learn(memory, client, *sessions):
    for place, calls in enumerate(sessions):
        client.transcript(calls, at=days_ago(30 - place))
    take_in(memory, client)
    return memory.lessons()


def start(client, session=None):
    return client.hook("SessionStart", session or new_id(), SHOP, source="startup")


def advice(client, command="make run", output=NO_QUEUE, session=None):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": new_id()}
    return client.hook("PostToolUseFailure", session or new_id(), SHOP, error=f"Exit code 1\n{output}", **call)


def test_one_sighting_is_offered_on_that_failure_only(memory, client):
    [lesson] = learn(memory, client, mended() + mended())
    assert (lesson.status, lesson.sessions, lesson.seen) == ("tentative", 1, 2)
    assert client.ask("review", "--project", SHOP) == []
    assert lesson.id not in start(client)
    assert lesson.id not in client.hook("UserPromptSubmit", new_id(), SHOP, prompt=f"make run says {NO_QUEUE}")
    assert "make queue" in advice(client)
    assert advice(client, output="Error: the cache is not there") == ""


def test_what_recurs_is_told_at_a_start_and_again_on_the_failure(memory, client):
    [lesson] = learn(memory, client, mended(), failed())
    assert (lesson.status, lesson.text) == ("active", f"`make run` failed: {NO_QUEUE} — Fix: run `make queue`")
    session = new_id()
    assert lesson.text in start(client, session)
    assert "seen 2 times in 2 sessions; this fix worked 1 time" in advice(client, session=session)
    memory.exclude([lesson.id])
    assert lesson.text not in start(client)


def test_a_start_gives_a_few_lines_the_surest_first(memory, client):
    names = ["queue", "cache", "index", "mailer", "ledger", "broker", "vault", "mirror"]
    sessions = [mended(f"make {name}", f"Error: no {name} is running") for name in [*names, *names, "mirror"]]
    assert len(learn(memory, client, *sessions)) == len(names)
    lines = [line for line in start(client).splitlines() if "Fix:" in line]
    assert "mirror" in lines[0] and len(lines) > 2 and len("\n".join(lines)) <= 400


def test_the_fix_is_the_one_that_worked_most_often(memory, client):
    [lesson] = learn(memory, client, mended("make queue"), mended("make -j2 queue"), mended("make broker"))
    assert (lesson.steps, lesson.seen, lesson.worked) == (["run `make -j2 queue`"], 3, 2)


def test_a_step_that_mostly_did_not_help_is_no_fix(memory, client):
    in_vain = [failed() + bash("make queue") + failed() for _ in range(2)]
    assert learn(memory, client, mended(), *in_vain) == []


def test_a_step_that_worked_in_few_sessions_is_not_told_at_a_start(memory, client):
    [lesson] = learn(memory, client, mended(), failed(), failed(), failed())
    assert lesson.status == "tentative"


def test_a_step_that_the_output_dictates_is_not_told_at_a_start(memory, client):
    [lesson] = learn(memory, client, *(mended(output=f"{NO_QUEUE}. Run make queue") for _ in range(3)))
    assert lesson.status == "tentative"


def test_one_cause_in_two_wordings_is_one_active_lesson(memory, client):
    other = "Error: cannot reach the broker"
    lessons = learn(memory, client, mended(output=other), mended(output=other), mended(), mended(), mended())
    assert [(lesson.error, lesson.status) for lesson in lessons] == [(NO_QUEUE, "active"), (other, "tentative")]
    assert "make queue" in advice(client, output=other)


def test_a_line_that_is_always_printed_is_not_the_error(memory, client):
    always = "cannot load the colour theme"
    output = f"{always}\nfatal: the queue is down"
    [lesson] = learn(memory, client, failed(output=output) + bash("make queue") + bash("make run", always))
    assert lesson.error == "fatal: the queue is down"
    assert "make queue" in advice(client, output=output)
    assert advice(client, output=f"{always}\nfatal: the disk is full") == ""


def test_another_form_of_a_command_is_offered_for_that_command_only(memory, client):
    error = "Error: Not Found (HTTP 404)"
    learn(memory, client, failed("hub get v1/notes/7/text", error) + bash("hub get v1/carts/3/notes/7/text"))
    assert "v1/carts/3/notes" in advice(client, "hub get v1/notes/9/text", error)
    assert advice(client, "npm view left-pad", error) == ""


def test_a_long_command_is_cut_and_its_fix_is_not(memory, client):
    files = " ".join(f"reports/quarter_{number}.py" for number in range(7))
    calls = failed(f"python {files}", "sh: python: command not found, " + "alas " * 30) + bash(f"python3 {files}")
    [lesson] = learn(memory, client, calls)
    assert len(lesson.text) <= 300 and lesson.text.endswith(f"run `python3 {files}` instead")


def test_it_shows_whether_the_failure_stopped_once_told(memory, client):
    learn(memory, client, mended(), mended())
    assert "told" not in client.run("lessons", "--project", SHOP).stdout
    advice(client)
    heedless = new_id()
    start(client, heedless)
    take_in(memory, client)
    assert "told to 2 sessions, did not fail again" in client.run("lessons", "--project", SHOP).stdout
    client.transcript(failed(), session=heedless, at=datetime.now(UTC) + timedelta(minutes=1))
    take_in(memory, client)
    assert "told to 2 sessions, failed again in 1" in client.run("lessons", "--project", SHOP).stdout
