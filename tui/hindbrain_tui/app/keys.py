"""The keys of the main window; views add their own. Bindings, the footer and the help come from these."""

from collections.abc import Iterable
from typing import NamedTuple

from textual.binding import Binding


class Key(NamedTuple):
    name: str
    keys: str
    meaning: str
    window_action: str = ""
    """Without one, the key runs the method `do_<name>` of the open page, the view or `Actions`."""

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
    Key("next_section", "J", "Next heading or prompt"),
    Key("previous_section", "K", "Previous heading or prompt"),
)
ARRANGING = (
    Key("next_tab", "]", "Next tab, or 1 to 8", "step_tab(1)"),
    Key("previous_tab", "[", "Previous tab", "step_tab(-1)"),
    Key("next_pane", "tab", "Next pane", "next_pane"),
    Key("zoom", "z", "Zoom this pane", "zoom"),
    Key("side", ".", "Outline"),
    Key("narrower", "shift+left", "Narrower list", "widen(-1)"),
    Key("wider", "shift+right", "Wider list", "widen(1)"),
)
FINDING = (
    Key("search", "/", "Search everything", "search"),
    Key("find", "f", "Find in this list or page"),
    Key("next_match", "n", "Next match"),
    Key("previous_match", "N", "Previous match"),
    Key("similar", "m", "More like this"),
    Key("scope", "p", "This project, or all", "scope"),
    Key("pick_project", "#", "Choose a project"),
    Key("filter", "v,ctrl+t", "Show this another way"),
)
READING = (
    Key("next_edit", "}", "Next edit"),
    Key("previous_edit", "{", "Previous edit"),
    Key("next_failure", ")", "Next failure"),
    Key("previous_failure", "(", "Previous failure"),
    Key("changes", "c", "What changed"),
    Key("copy", "y", "Copy"),
    Key("editor", "E", "Open in your editor"),
    Key("pager", "|", "Open in your pager"),
    Key("export", "ctrl+s", "Export to a file"),
)
CHANGING = (
    Key("approve", "a", "Approve"),
    Key("reject", "r", "Reject"),
    Key("edit", "e", "Edit, or rename"),
    Key("add", "+", "Remember something"),
    Key("trash", "d", "Move to the trash"),
    Key("erase", "ctrl+x", "Erase a string"),
    Key("mark", "space", "Select several", "mark"),
    Key("select_all", "ctrl+a,*", "Select all, or none", "select_all"),
    Key("undo", "u", "Undo your latest change"),
)
OTHER = (
    Key("resume", "O,ctrl+o", "Resume the session"),
    Key("fork", "Y", "Fork the session"),
    Key("import", "i", "Import history", "app.import_history"),
    Key("learn", "L", "Learn with a model", "app.learn"),
    Key("help", "?", "Keys", "help"),
    Key("quit", "q", "Quit (ctrl+q from anywhere)", "app.quit"),
)
GROUPS = {"Move": MOVING, "Find": FINDING, "Read": READING, "Change": CHANGING, "Window": ARRANGING, "Other": OTHER}
COMMON = tuple(key for group in GROUPS.values() for key in group)
SHOWN_AS = {"escape": "esc", "down": "↓", "up": "↑", "left": "←", "right": "→", "pagedown": "pgdn", "pageup": "pgup"}


def bindings(keys: Iterable[Key], tab_keys: Iterable[str]) -> list[Binding]:
    tabs = [Binding(key, f"tab({number})", show=False) for number, key in enumerate(tab_keys)]
    return [*tabs, *(Binding(key.keys, key.action, show=False, id=key.name) for key in keys)]


def shown(key: Key) -> list[str]:
    """As a person would name them."""
    return ["+".join(SHOWN_AS.get(part, part) for part in name.split("+")) for name in key.keys.split(",")]
