"""The `projects` command."""

import os

import click

from hindbrain_store.base.paths import absolute
from hindbrain_store.base.projects import project_of
from hindbrain_store.base.text import counted
from hindbrain_tui.cli.shared import json_option, open_store, report, report_rows


@click.command()
@click.option("--rename", nargs=2, metavar="PROJECT NAME", help="Give a project a name; an empty one takes it away.")
@click.option("--link", nargs=2, metavar="PROJECT DIR", help="Say that a project is now in the folder DIR.")
@click.option("--merge", nargs=2, metavar="PROJECT INTO", help="Make one project part of another, for good.")
@json_option
def projects(
    rename: tuple[str, str] | None, link: tuple[str, str] | None, merge: tuple[str, str] | None, as_json: bool
) -> None:
    """List, rename, re-link or merge projects. A PROJECT is a path or a name from the list.

    \b
    hindbrain projects
    hindbrain projects --rename ~/code/app storefront
    hindbrain projects --link ~/old/shop ~/code/shop
    hindbrain projects --merge unlinked:shop ~/code/shop
    """
    from hindbrain_store.transfer import merging

    if sum(map(bool, (rename, link, merge))) > 1:
        raise click.UsageError("Give one of --rename, --link and --merge")
    store = open_store()
    if rename:
        merging.rename(store, path := merging.existing(store, rename[0]), rename[1])
        report({"project": path}, as_json, f"{path} is called {store.project_label(path)}.")
    elif pair := link or merge:
        path = merging.existing(store, pair[0])
        target = merging.existing(store, pair[1]) if merge else project_of(absolute(pair[1]))
        if link and not os.path.isdir(target):
            raise click.UsageError(f"{target} is not a folder")
        if link and store.known_path(target) not in (None, path):
            raise click.UsageError(f"{target} has a history of its own; --merge joins the two")
        merging.move(store, path, target)
        report({"project": target}, as_json, f"All of {path} is now in {target}.")
    else:
        found = merging.list_projects(store)
        rows = [
            (
                each.name,
                counted(each.sessions, "session"),
                counted(each.facts, "fact"),
                f"{each.path}  {each.remote or ''}",
            )
            for each in found
        ]
        report_rows(found, as_json, rows, "No projects yet. `hindbrain import` brings in your history.")
