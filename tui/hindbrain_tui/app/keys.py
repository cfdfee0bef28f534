"""Every key of the main window. Bindings, the footer and the help all come from this table."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.binding import Binding


class Key(NamedTuple):
    name: str
    keys: str
    action: str
    meaning: str


MOVING = (
    Key("down", "j,down", "move(1)", "Down"),
    Key("up", "k,up", "move(-1)", "Up"),
    Key("page_down", "pagedown,ctrl+d", "page(1)", "Page down"),
    Key("page_up", "pageup,ctrl+u", "page(-1)", "Page up"),
    Key("first", "g,home", "jump(-1)", "First"),
    Key("last", "G,end", "jump(1)", "Last"),
    Key("open", "enter,l,right", "open", "Open, unfold or follow"),
    Key("back", "escape,h,left", "back", "Back"),
    Key("next_tab", "]", "step_tab(1)", "Next tab (1 to 7 go straight to one)"),
    Key("previous_tab", "[", "step_tab(-1)", "Previous tab"),
)
FINDING = (
    Key("search", "/", "search", "Search as you type"),
    Key("find", "f", "find", "Find in this transcript"),
    Key("next_match", "n", "match(1)", "Next match, or next prompt"),
    Key("previous_match", "N", "match(-1)", "Previous match, or previous prompt"),
    Key("scope", "p", "scope", "This project or all projects"),
    Key("filter", "v", "filter", "Change what this tab lists"),
)
CHANGING = (
    Key("approve", "a", "approve", "Approve, then move on"),
    Key("reject", "r", "reject", "Reject, then move on; in Trash, restore"),
    Key("edit", "e", "edit", "Edit a fact"),
    Key("add", "+", "add", "Add a fact"),
    Key("trash", "d", "trash", "Move to the trash"),
    Key("mark", "space", "mark", "Select several"),
    Key("undo", "u", "undo", "Undo your latest change"),
    Key("undo_selected", "U", "undo_selected", "Undo the change selected in Activity"),
)
OTHER = (
    Key("copy", "y", "copy", "Copy; of a session, its resume command"),
    Key("import", "i", "app.import_history", "Import history"),
    Key("help", "?", "help", "Keys"),
    Key("quit", "q", "app.quit", "Quit (ctrl+q from anywhere)"),
)
GROUPS = {"Move": MOVING, "Find": FINDING, "Change": CHANGING, "Other": OTHER}
KEYS = {key.name: key for group in GROUPS.values() for key in group}
_SHOWN_AS = {"escape": "esc", "down": "↓", "up": "↑", "left": "←", "right": "→", "pagedown": "pgdn", "pageup": "pgup"}


def bindings() -> list[Binding]:
    tabs = [Binding(str(number + 1), f"tab({number})", show=False) for number in range(7)]
    return [*tabs, *(Binding(key.keys, key.action, key.meaning, show=False, id=key.name) for key in KEYS.values())]


def shown(name: str, keymap: Mapping[str, str]) -> list[str]:
    """The keys for an action, as a person would name them."""
    return [_SHOWN_AS.get(key, key) for key in keymap.get(name, KEYS[name].keys).split(",")]
