"""How text becomes words, the same way for the index and for queries; and how words become stems.

Taking a record out of the index repeats what put it in, so a change to `indexed_form` needs a migration.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, filterfalse

STOP_WORDS = frozenset(
    "a about an and any are as at be been being but by can could did do does for from had has have he her "
    "hers him his how i if in into is it its me my of on or our s she should so some t than that the their "
    "them then there these they this those to us was we were what when where which while who whom why will "
    "with would you your".split()
)
# Scripts written without spaces. Each character is indexed as a word, and a word in them is searched as a phrase.
UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}
_SEPARATOR_BYTES = bytes(32 if code in _ASCII_SEPARATORS else code for code in range(256))
# C++ is indexed as cpp, and C# as csharp. The sign comes first because a pattern that opens with one is sought faster.
_LANGUAGE_SIGNS = {r"\+\+(?<=\b[Cc]..)": "pp ", r"#(?<=\b[CcFf].)(?![^\W\d])": "sharp "}
_CAMEL_PART = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+"
_COLOUR_CODE = r"\x1b(?:\[[0-9;:]{0,60}[mK]|\([0-9A-B])"
_CURSOR_CODE = r"\x1b\[[0-9;:?]{0,60}[A-Za-z]"
_MAX_WORD = 40
_MAX_IDENTIFIER = 60

# Courtesies, and what nearly any request to a coding agent says.
_COMMON = STOP_WORDS | frozenset(
    "add added adding after again ahead all also always am anything aren around back because before best "
    "better both call called change changed changes check code continue didn doesn doing don done down each "
    "else even every everything explain file files find fine first fix fixed get give go going good got great "
    "hello help here hey hi instead isn just keep know last let like ll look looks make many may maybe mean "
    "more most much must need needs never new next nice no not nothing now off ok okay once one only other out "
    "over please project put re really right run same say see seems show something sorry start still sure take "
    "tell thank thanks thing things think through time too try two up update use used uses using ve very want "
    "wants way well without won work working works write wrong yeah yes yet".split()
)
_ENDINGS = "ations ation ments ment ating ings ated ates ing ies ied ate ed es s".split()
_SEPARATORS = dict.fromkeys([*(code for code in range(128) if not chr(code).isalnum() and chr(code) != "_")], " ")


def indexed_form(text: str) -> tuple[str, set[str]]:
    """The text followed by the parts of its camelCase words, for SQLite; and its words, for the vocabulary."""
    text = _spaced(text)
    # Splitting bytes is several times faster, and leaves few pieces that need a second look.
    pieces = dict.fromkeys(text.encode(errors="replace").translate(_SEPARATOR_BYTES).split())
    tokens = b" ".join(pieces).decode().split(" ")
    if not text.isascii():
        split = ((piece,) if piece.isascii() else _tokens(piece) for piece in tokens)
        tokens = list(dict.fromkeys(chain.from_iterable(split)))
    mixed: Iterable[str] = tokens
    for is_plain in (str.islower, str.isdigit, str.istitle, str.isupper):  # Each filter loops in C.
        mixed = filterfalse(is_plain, mixed)
    parts = [part for token in mixed for part in camel_parts(token)]
    words = {token.lower() for token in filter(str.isalpha, (*tokens, *parts)) if 2 < len(token) <= _MAX_WORD}
    if not all(map(str.isascii, words)):
        words = {word if word.isascii() else unaccented(word) for word in words}
    return " ".join([text, *parts]), words


@lru_cache(maxsize=20_000)
def camel_parts(token: str) -> list[str]:
    """Empty unless `token` is an identifier made of several words."""
    if len(token) > _MAX_IDENTIFIER or not token.isascii():
        return []
    parts = re.findall(_CAMEL_PART, token)
    return parts if len(parts) > 1 and len(token) >= 2.5 * len(parts) else []


def words_in(text: str) -> list[str]:
    """Lower case, without accents."""
    return [token if token.isascii() else unaccented(token) for token in _tokens(_spaced(text).lower())]


def uncoloured(text: str) -> str:
    """As a terminal shows it. A colour may change in the middle of a word; a move of the cursor ends one."""
    if "\x1b" not in text:
        return text
    return re.sub(_CURSOR_CODE, " ", re.sub(_COLOUR_CODE, "", text))


def _spaced(text: str) -> str:
    text = uncoloured(text)
    for sign, spelt in _LANGUAGE_SIGNS.items():
        text = re.sub(sign, spelt, text)
    if text.isascii():
        return text
    return re.sub(f"[{UNSPACED}]", r" \g<0> ", unicodedata.normalize("NFKC", text).replace("ß", "ss"))


def _tokens(text: str) -> list[str]:
    return text.translate(_ASCII_SEPARATORS).split() if text.isascii() else re.findall(r"[^\W_]+", text)


def unaccented(token: str) -> str:
    """As SQLite folds them: accents on Latin letters only."""
    bases = (unicodedata.normalize("NFD", char)[0] for char in token)
    return "".join(base if base.isascii() else char for base, char in zip(bases, token, strict=True))


def stems_in(text: str) -> list[str]:
    """In order, each once. Scripts without spaces give each pair of characters."""
    words = text.lower().translate(_SEPARATORS).split() if text.isascii() else _words_in_any_script(text.lower())
    return list(dict.fromkeys(stem(word) for word in words if 1 < len(word) <= _MAX_WORD and word not in _COMMON))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """What the forms of a word share, for comparing texts. After a change, stretches must be indexed again."""
    if not (word.isascii() and word.isalpha()):
        return word
    for ending in _ENDINGS:
        shortest = 4 if len(ending) > 3 or ending == "ate" else 3
        if word.endswith(ending) and len(word) - len(ending) >= shortest and not word.endswith("ss"):
            word = word[: -len(ending)]
            break
    if len(word) > 3 and (word[-1] in "ey" or word[-1] == word[-2]):
        return word[:-1]
    return word


def root(word: str) -> str:
    """A rougher stem. The ids of facts are made from it, so its results must never change."""
    single = re.sub(r"([bgmnprt])\1(?=(?:ing|ed)$)", r"\1", word)
    return re.sub(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$", "", single)


def _words_in_any_script(text: str) -> list[str]:
    def unspaced(char: str) -> bool:
        return "\u3040" <= char <= "\u9fff" or "\uac00" <= char <= "\ud7af"

    spaced = "".join(char if (char.isalnum() or char == "_") and not unspaced(char) else " " for char in text)
    pairs = (text[place : place + 2] for place in range(len(text) - 1))
    # Hiragana on its own is mostly grammar.
    return [*spaced.split(), *(pair for pair in pairs if all(map(unspaced, pair)) and min(pair) >= "\u30a0")]
