"""How a fact's period and sources are put to a person, in the app and on the command line."""

from pathlib import PurePath

from hindbrain_store.models import Evidence, Fact
from hindbrain_store.states import FactOrigin, Manner, Quoted
from hindbrain_tui.wording import day

_ORIGINS: dict[str, str] = {
    FactOrigin.REMEMBERED: "from you",
    FactOrigin.AGENT: "from the agent",
    FactOrigin.MEMORY_FILE: "from a memory file",
    FactOrigin.INSTRUCTION_FILE: "from an instruction file",
    FactOrigin.REPOSITORY: "from the repository",
    FactOrigin.EXTRACTED: "from a session",
    FactOrigin.DISTILLED: "from a model",
    FactOrigin.IMPORTED: "from another tool",
}


def origin_name(fact: Fact) -> str:
    return _ORIGINS.get(fact.origin, fact.origin)


def period(fact: Fact) -> str:
    return f"{day(fact.valid_from)} – {day(fact.valid_to)}" if fact.valid_to else f"since {day(fact.valid_from)}"


def source_name(evidence: Evidence) -> str:
    if evidence.file:
        return "/".join(PurePath(evidence.file).parts[-2:]) + (f":{evidence.line}" if (evidence.line or 0) > 1 else "")
    if evidence.speaker != Quoted.USER:
        return "from another tool" if evidence.speaker == Quoted.TOOL else "said by the agent"
    if evidence.manner == Manner.RETRACTED:
        return "taken back by you"
    return "said by you" if evidence.event_id else "remembered by you"
