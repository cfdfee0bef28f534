"""What the owner can do about each thing that holds an entry back."""

from typing import NamedTuple

from hindbrain_store.base import ids
from hindbrain_store.context import entries


class Remedy(NamedTuple):
    label: str
    """What held it back, in a word or two."""
    advice: str
    """With a command, what that does; without one, a whole sentence."""
    command: str = ""
    """What follows `hindbrain`, with `{id}` for the entry's."""
    action: str = ""
    """The name of the app's key that does the same."""

    def in_commands(self, record_id: str) -> str:
        if not self.command:
            return self.advice
        return f"`hindbrain {self.command.format(id=record_id)}` {self.advice}"


_PIN = "pins it, so that every session is told it at its start."
_NO_NEED = "The agent has it, so nothing needs changing."
_BY_ID = "No key changes that. Put its id in the prompt, and the agent can `get` it."
_REMEDIES = {
    entries.EXCLUDED: Remedy("excluded", "lets it back in.", "exclude --off {id}", "exclude_entry"),
    entries.PROPOSED: Remedy("proposed", "approves it.", "approve {id}", "approve"),
    entries.DISPUTED: Remedy("disputed", "Settle the conflict in Review, or with `hindbrain review`."),
    entries.STALE: Remedy("stale", "pins it, so that it is told all the same.", "pin {id}", "pin_entry"),
    entries.LOADED: Remedy("loaded from a file", _NO_NEED),
    entries.TOLD_ALREADY: Remedy("told already", _NO_NEED),
    entries.TENTATIVE_FIX: Remedy("tentative", _BY_ID),
}
_LABELS = {entries.NO_ROOM: "no room", entries.FEW_WORDS: "too few words", entries.OTHERS_CLOSER: "others closer"}


def remedy_for(record_id: str, refusal: str) -> Remedy:
    if refusal in _REMEDIES:
        return _REMEDIES[refusal]
    if record_id[0] == ids.FACT:
        return Remedy(_LABELS.get(refusal, "left to a prompt"), _PIN, "pin {id}", "pin_entry")
    return Remedy(_LABELS.get(refusal, "not close enough"), _BY_ID)
