"""The words that say what a prompt or a fact is about, cut to stems that their other forms begin with."""

from hindbrain_store.search.words import STOP_WORDS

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
_MAX_WORD = 40


def stems_in(text: str) -> list[str]:
    """In order, each once. Scripts without spaces give each pair of characters."""
    words = text.lower().translate(_SEPARATORS).split() if text.isascii() else _words_in_any_script(text.lower())
    return list(dict.fromkeys(_stem(word) for word in words if 1 < len(word) <= _MAX_WORD and word not in _COMMON))


def _stem(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3 + (len(ending) > 3) and not word.endswith("ss"):
            word = word[: -len(ending)]
            break
    return word[:-1] if len(word) > 3 and (word[-1] in "ey" or word[-1] == word[-2]) else word


def _words_in_any_script(text: str) -> list[str]:
    def unspaced(char: str) -> bool:
        return "\u3040" <= char <= "\u9fff" or "\uac00" <= char <= "\ud7af"

    spaced = "".join(char if (char.isalnum() or char == "_") and not unspaced(char) else " " for char in text)
    pairs = (text[place : place + 2] for place in range(len(text) - 1))
    # Hiragana on its own is mostly grammar.
    return [*spaced.split(), *(pair for pair in pairs if all(map(unspaced, pair)) and min(pair) >= "\u30a0")]
