"""How a fact's period and sources are put to a person, in the app and on the command line."""

from pathlib import PurePath

from hindbrain_store.facts import status
from hindbrain_store.facts.models import Evidence, Fact
from hindbrain_tui.wording import day

_ORIGINS = {
    status.REMEMBERED: "from you",
    status.FROM_AGENT: "from the agent",
    status.MEMORY_FILE: "from a memory file",
    status.INSTRUCTION_FILE: "from an instruction file",
    status.REPOSITORY: "from the repository",
    status.EXTRACTED: "from a session",
    status.DISTILLED: "from a model",
    status.IMPORTED: "from another tool",
}


def origin_name(fact: Fact) -> str:
    return _ORIGINS.get(fact.origin, fact.origin)


def period(fact: Fact) -> str:
    return f"{day(fact.valid_from)} – {day(fact.valid_to)}" if fact.valid_to else f"since {day(fact.valid_from)}"


def source_name(evidence: Evidence) -> str:
    if evidence.file:
        return "/".join(PurePath(evidence.file).parts[-2:]) + (f":{evidence.line}" if (evidence.line or 0) > 1 else "")
    if evidence.speaker != status.USER:
        return "from another tool" if evidence.speaker == status.TOOL else "said by the agent"
    if evidence.manner == status.RETRACTED:
        return "taken back by you"
    return "said by you" if evidence.event_id else "remembered by you"
