"""Editing a text that the app has drafted."""

from hindbrain_tui.app.text_editor import TextEditor


class DraftEditor(TextEditor):
    """The draft is stored nowhere yet, so it is saved even if it was left as it is."""

    def action_save(self) -> None:
        self._apply(lambda: self._then(self._area.text))
