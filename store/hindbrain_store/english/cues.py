"""The wordings by which a statement is recognised, as `cues.toml` lists them."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

Group = Literal["veto", "rule", "repeal", "setting", "using", "leaving"]

_WORD = re.compile(r"(?<!\?P)<(\w+)>")


@dataclass(frozen=True, kw_only=True)
class Cue:
    pattern: re.Pattern[str]
    example: str
    counter_example: str
    kind: str = ""
    believed: bool = False
    needs_reason: bool = False
    """It counts only where the sentence goes on to say why."""
    opens_sentence: bool = False
    ends: tuple[str, ...] = ()
    wording: str = ""
    """What the fact says, if not the clause itself."""


@cache
def cues(group: Group) -> list[Cue]:
    # A `using` cue is matched against the words before a name, and must reach it.
    ending = r"\s+(?:plain |only |just )?`?$" if group == "using" else ""
    return [Cue(**entry | {"pattern": compiled(f"(?:{entry['pattern']}){ending}")}) for entry in _file()[group]]


def first_match(group: Group, text: str) -> re.Match[str] | None:
    """The match that starts earliest, of any cue in the group."""
    matches = filter(None, (cue.pattern.search(text) for cue in cues(group)))
    return min(matches, key=lambda found: found.start(), default=None)


@cache
def compiled(source: str) -> re.Pattern[str]:
    """A pattern that may use the file's `<word>`s."""
    while _WORD.search(source):
        source = _WORD.sub(lambda word: _file()["words"][word[1]], source)
    return re.compile(re.sub(r"\n\s*", "", source), re.IGNORECASE)


@cache
def _file() -> dict[str, Any]:
    import tomllib

    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
