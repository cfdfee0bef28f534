"""How each file was before an install, so that `uninstall` can leave it so."""

import json
from pathlib import Path

from hindbrain_store.base.paths import AtomicFile, private_folder
from hindbrain_store.base.text import mapping

Receipt = dict[str, str]
WHOLE_FILE = ""
"""The key under which a file that held nothing is kept."""
_NAME = "installs.json"


class Receipts:
    def __init__(self, home: str) -> None:
        self._home = home
        try:
            self._by_file = mapping(json.loads(Path(home, _NAME).read_bytes()))
        except (OSError, ValueError):
            self._by_file = {}

    def __contains__(self, path: Path) -> bool:
        return str(path) in self._by_file

    def __getitem__(self, path: Path) -> Receipt:
        """Without a receipt, the file is taken to have been there."""
        return mapping(self._by_file.get(str(path), {WHOLE_FILE: "{}\n" if path.suffix == ".json" else ""}))

    def __setitem__(self, path: Path, receipt: Receipt) -> None:
        self._by_file[str(path)] = receipt

    def take_over(self, earlier: "Receipts") -> None:
        """When an install moves to another store."""
        self._by_file |= earlier._by_file

    def drop(self, path: Path) -> None:
        self._by_file.pop(str(path), None)

    def save(self) -> None:
        with AtomicFile(str(Path(private_folder(self._home), _NAME))) as file:
            file.write(json.dumps(self._by_file).encode())
