"""Making a lost first page again, from SQLite's file format.

After the file's header, that page only points to the pages that hold the schema, and those can be recognised.
"""

import struct
from itertools import pairwise
from pathlib import Path

HEADER_BYTES = 100
_TABLE_INTERIOR = 0x05
_TABLE_LEAF = 0x0D
_SCHEMA_COLUMNS = 5
_SCHEMA_TYPES = (b"table", b"index", b"trigger", b"view")
_MAX_SCHEMA_ROWS = 1 << 14  # What two bytes of a varint can count.
_CELL_BYTES = 6


def first_page(damaged: Path, header: bytes, page_size: int) -> bytes:
    """Only the header, if no schema is left."""
    leaves = _schema_leaves(damaged, page_size)
    if not leaves or len(leaves) * (_CELL_BYTES + 2) > page_size - 2 * HEADER_BYTES:
        return header
    cells = b""
    for (_, number), (next_row, _) in pairwise(leaves):
        last_row = next_row - 1
        cells += struct.pack(">IBB", number, 0x80 | last_row >> 7, last_row & 0x7F)
    start = page_size - len(cells)
    page = header + struct.pack(">BHHHBI", _TABLE_INTERIOR, 0, len(leaves) - 1, start, 0, leaves[-1][1])
    for offset in range(start, page_size, _CELL_BYTES):
        page += struct.pack(">H", offset)
    return page.ljust(start, b"\0") + cells


def _schema_leaves(damaged: Path, page_size: int) -> list[tuple[int, int]]:
    """The first row and the number of each page, in the order of their rows."""
    leaves = []
    with damaged.open("rb") as file:
        for number, page in enumerate(iter(lambda: file.read(page_size), b""), 1):
            if page[0] == _TABLE_LEAF and 0 < (row := _first_schema_row(page)) < _MAX_SCHEMA_ROWS:
                leaves.append((row, number))
    return sorted(leaves)


def _first_schema_row(page: bytes) -> int:
    """Its rowid; 0 if the page belongs to another table."""
    place = int.from_bytes(page[8:10])
    _, place = _varint(page, place)
    row, record = _varint(page, place)
    header_size, place = _varint(page, record)
    serial_types = []
    for _ in range(_SCHEMA_COLUMNS):
        serial_type, place = _varint(page, place)
        serial_types.append(serial_type)
    first_value = page[place : place + (serial_types[0] - 13) // 2]
    return row if place == record + header_size and first_value in _SCHEMA_TYPES else 0


def _varint(page: bytes, place: int) -> tuple[int, int]:
    """The number at `place`, and where it ends."""
    number = 0
    for byte in page[place : place + 9]:
        number = number << 7 | byte & 0x7F
        place += 1
        if byte < 0x80:
            break
    return number, place
