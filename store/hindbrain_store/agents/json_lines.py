"""Reading a JSON Lines file that may still be growing, from any offset, in bounded memory."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

import msgspec

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import decode, detect_encoding

COMPRESSED = ".zst"
MAX_LINE_BYTES = 64 * 1024 * 1024
_CHUNK_BYTES = 256 * 1024
_SAMPLE_BYTES = 512
_STRAY_LINES = 3

JsonObject = dict[str, Any]


class UnknownFormatError(InvalidInputError):
    """Part of a turn is not understood. It may be a prompt that makes the turn private."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} has a turn that cannot be read, so nothing from there on was stored."
            " Its format may be newer than this version of Hindbrain"
        )


@dataclass(frozen=True)
class TranscriptHead:
    """What the name and first lines of a transcript say about it."""

    session_id: str
    subagent: str
    folder: str
    started_at: int | None
    branch: str | None = None
    remote: str = ""
    scripted: bool = False
    agent: str = ""
    """Filled in from the table of agents."""


class JsonLines:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._codec, mark = detect_encoding(self._bytes(0, 4))
        self._newline = "\n".encode(self._codec)
        self._start = len(mark)
        if self._codec == "utf-8":
            head = self._bytes(0, _CHUNK_BYTES)
            if b"\n" not in head and b"}\r{" in head:
                self._newline = b"\r"

    def read(self, offset: int = 0) -> Iterator[tuple[int, int, JsonObject | None]]:
        """Start, end and object of each line; None if it is unreadable. A half-written last line is left for later."""
        for start, end, line, finished in self._lines(max(offset, self._start)):
            if line is not None and not line.strip(b" \t\r\n\0"):
                continue
            value = None if line is None else self._parse(line)
            if finished or value is not None:
                yield start, end, value

    def object_at(self, offset: int) -> JsonObject:
        return next((value for _, _, value in self.read(offset)), None) or {}

    def first_object(self) -> JsonObject:
        """The line that says what a file is, even after a few stray ones."""
        return next((value for _, _, value in islice(self.read(), _STRAY_LINES + 1) if value), {})

    def signature(self, offset: int) -> int:
        """Changes if what lies before `offset` is no longer what was read."""
        size = min(offset, _SAMPLE_BYTES)
        return fingerprint(self._bytes(0, size).hex(), self._bytes(offset - size, size).hex())

    def _bytes(self, offset: int, size: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(size)

    def _lines(self, start: int) -> Iterator[tuple[int, int, bytes | None, bool]]:
        position = start
        width = len(self._newline)
        pieces: list[bytes] = []
        while chunk := self._bytes(position, _CHUNK_BYTES):
            begin = 0
            found = chunk.find(self._newline)
            while found >= 0:
                if found % width == 0:  # Else it is the halves of two UTF-16 characters.
                    end = position + found + width
                    yield start, end, self._whole([*pieces, chunk[begin:found]], end - start), True
                    start = end
                    begin = found + width
                    pieces = []
                found = chunk.find(self._newline, found + 1)
            position += len(chunk)
            pieces = [*pieces, chunk[begin:]] if position - start <= MAX_LINE_BYTES else []
        if position > start:
            yield start, position, self._whole(pieces, position - start), False

    @staticmethod
    def _whole(pieces: list[bytes], size: int) -> bytes | None:
        return b"".join(pieces) if size <= MAX_LINE_BYTES else None

    def _parse(self, line: bytes) -> JsonObject | None:
        try:
            value = msgspec.json.decode(line)
        except (msgspec.DecodeError, ValueError, RecursionError):
            # It takes only flawless UTF-8, and a client may cut a string in the middle of an emoji.
            return parse_object(decode(line, self._codec).lstrip("\ufeff"))
        return value if isinstance(value, dict) else None


def parse_object(text: str) -> JsonObject | None:
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


@contextmanager
def open_lines(path: Path) -> Iterator[JsonLines]:
    if path.suffix != COMPRESSED:
        with path.open("rb") as file:
            yield JsonLines(file)
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path) as unpacked:
            yield JsonLines(cast(IO[bytes], unpacked))
    except (zstd.ZstdError, EOFError) as error:
        raise InvalidInputError(f"{path} cannot be decompressed: {error}") from None
