"""Commands about what the agent is told."""

from collections import Counter

import click

from hindbrain_store.base.ids import EVENT
from hindbrain_store.base.text import counted, estimate_tokens, one_line, printable
from hindbrain_store.browsing.context import ContextEntry, NearMiss, PastPrompt, Recall, remedy_for, tokens_by_section
from hindbrain_store.memory import Memory
from hindbrain_tui.cli.shared import json_option, open_memory, project_option, report, report_rows
from hindbrain_tui.wording import moment

_NOTHING = "A new session would be told nothing yet."


@click.command()
@project_option
@click.option("--all-projects", is_flag=True, hidden=True)
@click.option("--prompt", metavar="TEXT", help="Print what that prompt would bring instead.")
@click.option(
    "--why", is_flag=True, help="List each entry with its tokens, why it is in or out, and what changes that."
)
@click.option("--session", metavar="ID", help="List what that past session was told instead, and what it used.")
@json_option
def context(
    project: str, all_projects: bool, prompt: str | None, why: bool, session: str | None, as_json: bool
) -> None:
    """Print what a new session would be told.

    \b
    hindbrain context --project ~/code/shop
    hindbrain context --why
    hindbrain context --prompt "refunds are a cent off" --why
    hindbrain context --session s7k2m --why
    """
    if prompt is not None and (session or all_projects):
        raise click.UsageError("--prompt is for a new session in one project")
    memory = open_memory()
    if session:
        _report_told(memory, session, why, as_json)
        return
    if prompt is not None:
        recall = memory.browser.try_prompt(memory.browser.project_at(project), prompt)
        _report_recall(recall, why, as_json)
        return
    projects = [each.project for each in memory.sessions()] if all_projects else [memory.browser.project_at(project)]
    contexts = [memory.browser.build_context(each) for each in dict.fromkeys(projects)]
    text = "\n\n".join(filter(None, (each.text for each in contexts)))
    entries = [entry for each in contexts for entry in each.entries]
    sections: Counter[str] = Counter()
    for each in contexts:
        sections.update(tokens_by_section(each))
    value = _value(text, entries, sections)
    if why:
        report_rows(value, as_json, [_row(entry) for entry in entries], _NOTHING)
        _footnote(_budget(sections), as_json)
    else:
        report(value, as_json, text or _NOTHING)


@click.command()
@click.argument("ids", nargs=-1, required=True)
@click.option("--off", is_flag=True, help="Let them back in.")
@json_option
def exclude(ids: tuple[str, ...], off: bool, as_json: bool) -> None:
    """Keep facts, lessons, messages, summaries or sessions out of what sessions are told. Search still finds them.

    \b
    hindbrain exclude f3k9q
    hindbrain exclude --off f3k9q
    """
    done = open_memory().exclude(ids, excluded=not off)
    report(done, as_json, f"{'No longer excluding' if off else 'Excluded'} {counted(len(done), 'record')}.")


@click.command()
@project_option
@click.option("--global", "everywhere", is_flag=True, help="Write the global facts, to Claude Code's own rules folder.")
@click.option("--remove", is_flag=True, help="Delete the published file.")
@click.option("--dry-run", is_flag=True, help="Print the file and do not write it.")
@json_option
def publish(project: str, everywhere: bool, remove: bool, dry_run: bool, as_json: bool) -> None:
    """Write the project's active facts to .claude/rules/hindbrain.md, which Claude Code loads by itself.

    \b
    hindbrain publish --dry-run
    hindbrain publish --global
    """
    if remove and dry_run:
        raise click.UsageError("--remove has no dry run")
    memory = open_memory()
    scope = None if everywhere else project
    if remove:
        path = memory.unpublish(project=scope)
        report({"path": path}, as_json, f"Removed {path}.")
    else:
        done = memory.browser.publish(memory.browser.scope_at(scope), dry_run=dry_run)
        report(done, as_json, done.text.rstrip() if dry_run else f"Wrote {counted(done.facts, 'fact')} to {done.path}.")


@click.command()
def mcp() -> None:
    """Serve the memory to an agent over MCP, on standard input and output. `install` registers it.

    \b
    hindbrain mcp
    """
    from hindbrain_hooks.mcp_server.server import serve

    serve()


def _report_recall(recall: Recall, why: bool, as_json: bool) -> None:
    sections = tokens_by_section(recall)
    value = _value(recall.text, recall.told + recall.missed if why else recall.told, sections)
    value["no_brief"] = recall.no_brief
    if not why:
        reason = recall.no_brief or ("--why lists the near misses." if recall.missed else "Nothing is close to it.")
        report(value, as_json, recall.text or f"That prompt would bring nothing. {reason}")
        return
    paragraphs = [_paragraph("in", entry.id, entry.gist, entry.why) for entry in recall.told if entry.id[0] != EVENT]
    for entry in recall.missed:
        advice = remedy_for(entry.id, entry.refusal).in_commands(entry.id)
        paragraphs.append(_paragraph("out", entry.id, entry.gist, entry.why, entry.refusal, advice))
    if recall.no_brief:
        paragraphs.append(f"No earlier work was sought. {recall.no_brief}")
    parts = [recall.text or "That prompt would bring nothing.", *paragraphs, _budget(sections)]
    report(value, as_json, "\n\n".join(filter(None, parts)))


def _paragraph(state: str, record_id: str, gist: str, *lines: str) -> str:
    return "\n     ".join([f"{state:<4} {record_id}  {one_line(gist, 200)}", *lines])


def _report_told(memory: Memory, session: str, why: bool, as_json: bool) -> None:
    told = memory.told(session)
    rows = [
        (
            each.id,
            moment(each.at),
            f"{each.tokens} tokens",
            f"{each.used} {each.why}".strip(),
            f"(now {each.since}) {each.text}" if each.since else each.text,
        )
        for each in told
    ]
    prompts = memory.browser.past_prompts(session) if why else []
    missed = [_described_miss(prompt, miss) for prompt in prompts for miss in prompt.near_misses]
    report_rows([*told, *missed], as_json, rows, "That session was told nothing.")
    for prompt in prompts:
        lines = [f"{moment(prompt.at)}  {one_line(prompt.text, 200)}"]
        if prompt.no_brief:
            lines.append(f"No earlier work was sought. {prompt.no_brief}")
        for miss in prompt.near_misses:
            advice = miss.remedy.in_commands(miss.id)
            lines.append(_paragraph("out", miss.id, miss.text, miss.why, miss.refusal, advice))
        if len(lines) > 1 and not as_json:
            click.echo(printable("\n".join(["", *lines])))


def _value(text: str, entries: list[ContextEntry], sections: dict[str, int]) -> dict[str, object]:
    described = [_described(entry) for entry in entries]
    return {"text": text, "tokens": estimate_tokens(text), "sections": sections, "entries": described}


def _described(entry: ContextEntry) -> dict[str, object]:
    named = {name: getattr(entry, name) for name in ("id", "section", "text", "tokens", "included")}
    remedy = "" if entry.included else remedy_for(entry.id, entry.refusal).in_commands(entry.id)
    return named | {"why": entry.refusal or entry.why, "remedy": remedy}


def _described_miss(prompt: PastPrompt, miss: NearMiss) -> dict[str, object]:
    about = {"id": miss.id, "text": miss.text, "at": prompt.at, "event": prompt.event, "prompt": prompt.id}
    return about | {"included": False, "why": miss.refusal, "remedy": miss.remedy.in_commands(miss.id)}


def _row(entry: ContextEntry) -> tuple[str, ...]:
    state = "in" if entry.included else "out"
    return entry.id, state, f"{entry.tokens} tokens", entry.refusal or entry.why, one_line(entry.gist, 200)


def _budget(sections: dict[str, int]) -> str:
    shares = " · ".join(f"{name} {tokens:,}" for name, tokens in sections.items())
    return f"{counted(sum(sections.values()), 'token')}: {shares}" if sections else ""


def _footnote(text: str, as_json: bool) -> None:
    """On standard error, so that a pipe gets only the rows."""
    if text and not as_json:
        click.echo(text, err=True)
