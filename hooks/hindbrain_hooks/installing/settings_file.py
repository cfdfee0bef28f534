"""One of an agent's JSON files, and taking out of it the containers that were made for us."""

from collections.abc import Sequence
from pathlib import Path

from hindbrain_hooks.installing.edited_file import EditedFile
from hindbrain_hooks.installing.json_text import JsonPath, JsonText
from hindbrain_hooks.installing.receipts import WHOLE_FILE, Receipt
from hindbrain_store.base.errors import InvalidInputError


class SettingsFile(EditedFile):
    def __init__(self, path: Path, *, comments: bool = False) -> None:
        self.json = JsonText("")
        super().__init__(path)
        self.json = JsonText(self.before if self.before.strip() else "{}\n", comments=comments)
        self._unedited = self.text
        try:
            if not isinstance(self.json.get([]), dict):
                raise ValueError("it should hold one object")
        except (ValueError, RecursionError) as error:
            raise InvalidInputError(f"{path} is not valid JSON ({error}), so it was left alone") from None

    @property
    def text(self) -> str:
        return self.json.text

    @text.setter
    def text(self, text: str) -> None:
        self.json.text = text

    @property
    def changed(self) -> bool:
        return self.text != self._unedited

    def save(self) -> None:
        if self.text.strip():
            self.json.get([])  # Raises rather than write what the client could not read.
        super().save()

    def ensure(self, path: JsonPath, empty: list[object] | dict[str, object]) -> None:
        """Make the container at `path`, and the objects above it, if they are missing."""
        if len(path) > 1:
            self.ensure(path[:-1], {})
        if path[-1] not in self.json.get(path[:-1]):
            self.json.add(path[:-1], empty, str(path[-1]))
        elif not isinstance(self.json.get(path), type(empty)):
            wanted = "a list" if isinstance(empty, list) else "an object"
            raise InvalidInputError(f"{self.path}: {_dotted(path)} should be {wanted}, so it was left alone")

    def put(self, path: JsonPath, value: object) -> None:
        """None takes the member out."""
        present = self.json.get(path)
        if present == value:
            return
        if present is not None:
            self.json.remove(path)
        if value is not None:
            self.ensure(path[:-1], {})
            self.json.add(path[:-1], value, str(path[-1]))

    def receipt(self, containers: Sequence[JsonPath]) -> Receipt:
        """What must stay when we go: containers that were there empty, as they were spelt."""
        receipt = {_dotted(path): self.json.spelling(path) for path in containers if self.json.get(path) in ([], {})}
        if self.existed and not self.json.get([]):
            receipt[WHOLE_FILE] = self.before
        return receipt

    def tidy(self, containers: Sequence[JsonPath], theirs: Receipt) -> None:
        """Take away the containers that we made and have now emptied, the file itself among them."""
        if not self.changed:
            return
        for path in containers:
            if self.json.get(path) not in ([], {}):
                continue
            spelling = theirs.get(_dotted(path))
            if spelling:
                self.json.respell(path, spelling)
            else:
                self.json.remove(path)
        if "".join(self.text.split()) == "{}":
            self.to_delete = WHOLE_FILE not in theirs
            self.text = theirs.get(WHOLE_FILE, self.text)


def _dotted(path: JsonPath) -> str:
    return ".".join(map(str, path))
