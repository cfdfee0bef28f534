"""The one question that the app asks before it acts: whether to erase for good."""

import os

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.models import Receipt
from hindbrain_tui.app.background import Lane
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.painter import plain, unmarked
from hindbrain_tui.app.views.view import View
from hindbrain_tui.wording import receipt_lines

_NAMED = 5


def offer_purge(view: View, host: Host, ids: list[str], why: str = "") -> None:
    def ask(besides: list[str]) -> None:
        if not (ids or besides):
            host.tell("The trash is empty.", problem=True)
            return
        lines = [f"· {one_line(unmarked(item.preview), 64)}" for item in view.browser.get_trash(ids[:_NAMED])]
        if ids[_NAMED:]:
            lines.append(f"· and {len(ids) - _NAMED:,} more")
        # Without the store's folder, so that each backup fits on a line.
        lines += [f"· {line.replace(view.browser.home + os.sep, '')}" for line in besides]
        body = "\n".join([*lines, "", f"{why} This cannot be undone.".strip()])
        host.confirm(f"Erase {counted(len(ids), 'item') if ids else 'this'} for good?", body, "erase", erase)

    def erase() -> None:
        host.tell("Erasing…")
        view.background.run(Lane.ACTIONS, lambda own: own.purge(ids), done)

    def done(receipt: Receipt) -> None:
        host.reload()
        host.report("Receipt", plain("\n".join(receipt_lines(receipt))))

    if view.background.busy(Lane.ACTIONS):
        raise InvalidInputError("Wait for the work under way to end.")
    if not view.browser.count_waiting_phrases():
        ask(view.browser.also_erased(ids))
        return
    host.tell("Looking for other copies…")  # That reads every record.
    view.background.run(Lane.ACTIONS, lambda own: own.browser.also_erased(ids), ask)
