"""Commands for the store's size and the optional model."""

import click

from hindbrain_tui.cli.shared import json_option, open_memory, report, report_rows, warn
from hindbrain_tui.wording import megabytes


@click.command()
@click.option("--sweep", is_flag=True, help="First evict what the settings allow, without waiting after the warning.")
@json_option
def retention(sweep: bool, as_json: bool) -> None:
    """Show the store's size against its limit, and the latest sweep.

    \b
    hindbrain retention --sweep
    """
    from dataclasses import replace

    from hindbrain_tui.charts import storage_lines

    memory = open_memory()
    swept = memory.sweep() if sweep else None
    state = replace(memory.storage(), last_sweep=swept) if swept else memory.storage()
    report_rows(state, as_json, storage_lines(state), "")
    if swept and swept.problems:
        warn("; ".join(swept.problems))
        raise click.exceptions.Exit(1)


@click.command()
@json_option
def compact(as_json: bool) -> None:
    """Give the store's free space back to the disk. It needs as much free disk as the store uses.

    \b
    hindbrain compact
    """
    freed = open_memory().compact()
    report({"freed": freed}, as_json, f"Gave back {megabytes(freed)}.")


@click.command("language-model")
@click.option("--check", is_flag=True, help="First make one small call, to see that the model answers.")
@json_option
def language_model(check: bool, as_json: bool) -> None:
    """Show whether the optional model is on, what it has cost, and what went wrong.

    \b
    hindbrain language-model --check
    """
    browser = open_memory().browser
    if check:
        browser.check_model()
    use = browser.model_use()
    rows = [
        ("Back end", f"{use.backend}, and it answers" if check else use.backend),
        ("Today", f"{use.tokens_today:,} of {use.daily_cap:,} tokens"),
        ("In all", f"{use.tokens:,} tokens"),
        *(("Problem", problem) for problem in use.problems),
    ]
    report_rows(use, as_json, rows, "")
