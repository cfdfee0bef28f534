"""Telling a credential from the code, placeholders and prose that stand in the same places."""

import re

Span = tuple[int, int, str]
"""Where a secret starts and ends, and its kind."""

_PLACEHOLDER_WORDS = frozenset(
    "your my example sample placeholder redacted changeme here todo dummy fake insert replace xxx xxxx".split()
)
_NOT_VALUES = frozenset(
    "true false none null nil undefined string str bytes bool boolean number int any text varchar required "
    "optional empty hidden unknown invalid missing incorrect failed expired include omit same-origin inherit "
    "write read yes no on off enabled disabled pending skipped completed".split()
)


def is_placeholder(value: str) -> bool:
    lowered = value.lower()
    if lowered in _NOT_VALUES or len(set(lowered)) <= 2:
        return True
    if value.startswith(("${", "$(", "{{", "#{", "%(", "%s", "...", "[REDACTED", "***")) or value.endswith(
        ("...", "…")
    ):
        return True
    if value.startswith("**") or value.endswith("**"):  # Masked, or bold in Markdown.
        return True
    if value[0] + value[-1] in ("<>", "{}", "[]", "%%"):
        return True
    if value[0] == "$" and value[1:].replace("_", "").replace(":", "").isalnum():
        return value.isupper() or not any(map(str.isdigit, value))
    if value[0] == "$" and "/" in value and value.partition("/")[0].isupper():
        return True
    words = lowered.replace("_", " ").replace("-", " ").split()
    return not _PLACEHOLDER_WORDS.isdisjoint(words) and all(word.isalpha() for word in words)


def is_location(value: str) -> bool:
    """A URL or file path. Base64 may begin with a slash too, but does not read like a path."""
    if "://" in value[:12] or value.startswith(("./", "../", "~/")):
        return True
    return value.startswith("/") and "/" in value[1:] and not looks_random(value)


def is_code(value: str) -> bool:
    """An expression, or a name made of words, as opposed to a literal."""
    if "](" in value or "\x1b" in value or value.startswith(("!!", "[^", "[A-Z", "[a-z", "[0-9")):
        return True
    if re.match(r"[&*!@:{+]?[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*(?:[(\[<]|\{\}?$|\{\w+:)", value):
        return True
    if _is_words_and_number(value):
        return False
    if not re.fullmatch(r"[&*!@]?[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*[!?]?", value):
        return False
    return not looks_random(value) and ("." in value or "_" in value or not any(map(str.isdigit, value)))


def _is_words_and_number(value: str) -> bool:
    """As people make passwords, and seldom names: `green_Heron_42`, `Summer_2019!`."""
    if "." in value or "pass" in value.lower() or value.isupper():
        return False
    return value.rstrip("!?")[-2:].isdigit() or (value[-1] == "!" and any(map(str.isdigit, value)))


def looks_random(value: str) -> bool:
    """Generated strings fall into short runs of one character class; words and names into long ones."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+", value)
    letters = sum(map(len, runs))
    return letters >= 12 and letters / len(runs) < 3.3


def is_mixed(value: str) -> bool:
    """Has letters and also digits or symbols, as passwords do and ordinary words do not."""
    return any(map(str.isalpha, value)) and any(char.isdigit() or char in "!@#$%^&*+=" for char in value)


def is_opaque(value: str) -> bool:
    """Could be a key or token."""
    return len(value) >= 8 and " " not in value and (is_mixed(value) or looks_random(value))


def could_be_password(value: str) -> bool:
    return len(value) >= 6 and (is_mixed(value) or looks_random(value)) and not is_location(value)


def is_password_like(value: str) -> bool:
    return could_be_password(value) and not is_code(value) and not is_technical_term(value)


def stands_out(value: str) -> bool:
    """Enough unlike a word or a name to be taken from the middle of a sentence."""
    if not any(map(str.isdigit, value)):
        return len(value) >= 20 and value.isalpha() and looks_random(value)
    return is_password_like(value) and (len(value) >= 8 or value.isalnum())


def is_generated(value: str) -> bool:
    """Made by a machine, and neither an id nor a path: enough when the name beside it only hints at a secret."""
    if len(value) < 16 or not re.fullmatch(r"[\w+/=.~-]+", value) or is_location(value):
        return False
    is_uuid = len(value) == 36 and value.count("-") == 4
    return not is_uuid and looks_random(value) and not is_technical_term(value)


def is_technical_term(value: str) -> bool:
    """An algorithm, version or date: it has digits, and is still no secret."""
    if len(value) > 32 or not any(map(str.isdigit, value)):
        return False
    term = r"(?:base|sha|md|utf|aes|rsa?|[he]s|argon|pbkdf|oauth|x|ed|u?int)-?\d{1,5}(?:id)?(?:[-_][a-z]+)*"
    version_or_date = r"v?\d+\.\d+\.\d+(?:-[a-z]+\.?\d*)?|\d{4}-\d\d-\d\dt[\d:.+z-]+"
    return bool(re.fullmatch(f"{term}|{version_or_date}", value.lower().lstrip("(")))
