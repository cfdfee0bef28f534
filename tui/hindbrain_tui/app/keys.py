"""The keys of the main window; views add their own. Bindings, the footer and the help come from these."""

from collections.abc import Iterable
from typing import NamedTuple

from textual.binding import Binding


class Key(NamedTuple):
    name: str
    keys: str
    meaning: str
    window_action: str = ""
    """Without one, the key runs the method `do_<name>` of the open view."""

    @property
    def action(self) -> str:
        return self.window_action or f"view('{self.name}')"


MOVING = (
    Key("down", "j,down", "Down", "move(1)"),
    Key("up", "k,up", "Up", "move(-1)"),
    Key("page_down", "pagedown,ctrl+d", "Page down", "page(1)"),
    Key("page_up", "pageup,ctrl+u", "Page up", "page(-1)"),
    Key("first", "g,home", "First", "jump(-1)"),
    Key("last", "G,end", "Last", "jump(1)"),
    Key("open", "enter,l,right", "Open, unfold or follow", "open"),
    Key("back", "escape,h,left", "Back", "back"),
    Key("next_tab", "]", "Next tab (1 to 8 go straight to one)", "step_tab(1)"),
    Key("previous_tab", "[", "Previous tab", "step_tab(-1)"),
)
FINDING = (
    Key("search", "/", "Search as you type", "search"),
    Key("find", "f", "Find in this transcript", "find"),
    Key("next_match", "n", "Next match, or next prompt", "match(1)"),
    Key("previous_match", "N", "Previous match, or previous prompt", "match(-1)"),
    Key("similar", "m", "More like this", "similar"),
    Key("scope", "p", "This project or all projects", "scope"),
    Key("filter", "v,ctrl+t", "Change what this tab lists"),
)
CHANGING = (
    Key("approve", "a", "Approve, then move on"),
    Key("reject", "r", "Reject, then move on; in Trash, restore"),
    Key("edit", "e", "Edit a fact"),
    Key("add", "+", "Add a fact"),
    Key("trash", "d", "Move to the trash"),
    Key("mark", "space", "Select several", "mark"),
    Key("select_all", "ctrl+a,*", "Select all, or none", "select_all"),
    Key("undo", "u", "Undo your latest change"),
)
OTHER = (
    Key("resume", "O,ctrl+o", "Resume the session, in its folder", "resume(False)"),
    Key("fork", "B", "Fork the session: resume a copy of it", "resume(True)"),
    Key("copy", "y", "Copy; of a session, its resume command", "copy"),
    Key("import", "i", "Import history", "app.import_history"),
    Key("learn", "L", "Learn from history, with a language model", "app.learn"),
    Key("help", "?", "Keys", "help"),
    Key("quit", "q", "Quit (ctrl+q from anywhere)", "app.quit"),
)
GROUPS = {"Move": MOVING, "Find": FINDING, "Change": CHANGING, "Other": OTHER}
COMMON = tuple(key for group in GROUPS.values() for key in group)
SHOWN_AS = {"escape": "esc", "down": "↓", "up": "↑", "left": "←", "right": "→", "pagedown": "pgdn", "pageup": "pgup"}


def bindings(keys: Iterable[Key], tab_keys: Iterable[str]) -> list[Binding]:
    tabs = [Binding(key, f"tab({number})", show=False) for number, key in enumerate(tab_keys)]
    return [*tabs, *(Binding(key.keys, key.action, show=False, id=key.name) for key in keys)]


def shown(key: Key) -> list[str]:
    """As a person would name them."""
    return [SHOWN_AS.get(name, name) for name in key.keys.split(",")]
