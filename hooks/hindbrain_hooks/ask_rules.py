"""Permission rules that make the client ask before an agent, which has a shell, acts in its owner's place."""

from collections.abc import Iterable

# The hook takes whatever it is piped for the client's word, and the library can do all that the commands can.
_OTHER_DOORS = ("Bash(*hindbrain-hook*)", "Bash(*python*hindbrain_*)")
_FIRST_GUARDED = "approve purge reject resolve remember promote pin publish forget restore undo import uninstall"
FIRST_RELEASE_RULES = tuple(f"Bash(hindbrain {command}:*)" for command in _FIRST_GUARDED.split())
"""What an install by the first release has, for `uninstall` to take out."""


def ask_rules(commands: Iterable[str]) -> list[str]:
    """For each command, the prefix that any client understands, and a pattern for a path or a runner before it."""
    rules = []
    for command in commands:
        rules.append(f"Bash(hindbrain {command}:*)")
        rules.append(f"Bash(*hindbrain {command}*)")
    return [*rules, *_OTHER_DOORS]
