"""What a page may have beside it."""

from collections.abc import Callable
from dataclasses import dataclass

from hindbrain_tui.app.widgets.lazy_list import Listing


@dataclass(frozen=True)
class Side:
    """A list of places in a page, such as its outline."""

    title: str
    listing: Listing
    go: Callable[[str], object]
    """Puts the page's cursor on an item."""
    here: Callable[[], str | None]
    """The item in which the page's cursor is."""
