"""The technologies that are known by name, and the words for what they do."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

_TOKEN = re.compile(r"(?<![\w/@.-])\.?\w+(?:[.-]\w+)*[+#]*")
_LONGEST_NAME = 3


class Technology(NamedTuple):
    name: str
    predicate: str = ""
    """Empty for one that is not known."""
    family: str = ""
    ambiguous: bool = False

    @property
    def value(self) -> str:
        return self.name.casefold()


class Mention(NamedTuple):
    technology: Technology
    start: int
    end: int


class Lexicon:
    def __init__(self) -> None:
        import tomllib

        self.names: dict[str, Technology] = {}
        self.roles: dict[str, str] = {}
        self.single_valued: set[str] = set()
        for predicate, table in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items():
            if table.pop("single", False):
                self.single_valued.add(predicate)
            self.roles |= dict.fromkeys(table.pop("roles").split(", "), predicate)
            for family, values in table.items():
                for aliases in (value.split("/") for value in values.split(", ")):
                    known = Technology(aliases[0].rstrip("?"), predicate, "" if family == "any" else family)
                    self.names |= {a.rstrip("?").casefold(): known._replace(ambiguous="?" in a) for a in aliases}
        self.role = re.compile(rf"\b(?:{'|'.join(sorted(self.roles, key=len, reverse=True))})\b", re.IGNORECASE)

    def named(self, name: str) -> Technology:
        return self.names.get(name.casefold()) or Technology(name)

    def mentions(self, text: str) -> list[Mention]:
        """In order; of names that overlap, the longest."""
        tokens = list(_TOKEN.finditer(text))
        found = []
        index = 0
        while index < len(tokens):
            for last in reversed(range(index, min(index + _LONGEST_NAME, len(tokens)))):
                start = tokens[index].start()
                end = tokens[last].end()
                known = self.names.get(text[start:end].casefold())
                if known and text[end : end + 1] != "/":
                    found.append(Mention(known, start, end))
                    index = last
                    break
            index += 1
        return found


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def entities_in(text: str) -> list[str]:
    """Known technologies by their usual name, then whatever is written as code."""
    named = [
        technology.name
        for technology, start, _ in lexicon().mentions(text)
        if not technology.ambiguous or (start and text[start].isupper())
    ]
    code = [lexicon().named(name).name for name in re.findall(r"`([^`\n]{3,60})`", text)]
    return list(dict.fromkeys(named + code))
