"""A file that is wholly ours, such as a skill or a list of rules, in an agent's folder."""

from contextlib import suppress
from pathlib import Path

from hindbrain_hooks.installing.edited_file import EditedFile
from hindbrain_store.base.paths import SHARED_FILE

MARK = "`hindbrain install` and `uninstall` replace and remove this file. Delete this line to make it yours."


class OwnFile(EditedFile):
    """`text` holds `MARK`, or is empty to remove the file. One without the mark is its owner's, and is left alone."""

    mode = SHARED_FILE

    def __init__(self, folder: Path, name: str, text: str) -> None:
        super().__init__(folder / name)
        self._made_for_it = [folder / parent for parent in Path(name).parents[:-1]]
        if MARK in self.before or not self.before:
            self.text = text
            self.to_delete = not text

    def save(self) -> None:
        super().save()
        if self.to_delete:
            with suppress(OSError):  # Each folder goes only if nothing else is in it.
                for folder in self._made_for_it:
                    folder.rmdir()
