"""What proposals do to files."""

import os

from hindbrain_store.audit.models import Proposal
from hindbrain_store.audit.overflow import overflowing
from hindbrain_store.audit.overlaps import are_apart
from hindbrain_store.errors import OutOfDateError
from hindbrain_store.files.drafts import Drafts
from hindbrain_store.files.edits import FileEditor
from hindbrain_store.files.locating import Snapshot, place_of
from hindbrain_store.files.outline import Section, pointed_file
from hindbrain_store.states import Action, Actor, Finding
from hindbrain_store.store import Store


class FileApplier:
    """For one run, whose proposals come in the order of `ACTIONS`."""

    def __init__(self, store: Store, drafts: Drafts, *, trial: bool = False) -> None:
        self._store = store
        self._drafts = drafts
        self._editor = FileEditor(store, drafts, trial=trial)
        self._indexes: dict[str, tuple[Snapshot, set[int]]] = {}

    def apply(self, proposal: Proposal) -> bool:
        """False if there turned out to be no need."""
        if proposal.finding == Finding.UNLISTED and proposal.actor == Actor.SYSTEM and proposal.file:
            self._editor.add_pointer(proposal.file, proposal.text)
        elif proposal.action == Action.ADD and proposal.file:
            self._editor.add(proposal.file, proposal.text)
        elif proposal.action == Action.CLUSTER and proposal.file:
            return self._cluster(proposal, proposal.file)
        else:
            wording = proposal.text if proposal.action == Action.MERGE else ""
            for target in proposal.targets:
                if proposal.action == Action.MERGE and (place := place_of(self._store, target)):
                    self._editor.refuse_merging(place)
                if self._editor.retire(target, wording):
                    wording = ""
            self._check_grounds(proposal)
        return True

    def _check_grounds(self, proposal: Proposal) -> None:
        """An entry keeps its id when it moves, and an instruction file may have changed since it was read."""
        kept = place_of(self._store, proposal.kept) if proposal.kept else None
        if kept and not self._editor.still_says(kept):
            raise OutOfDateError(f"{os.path.basename(kept.file)} would no longer have the entry that is to be kept")
        places = [kept, *(place_of(self._store, target) for target in proposal.targets)]
        settings = [self._editor.setting(place) for place in places if place]
        if proposal.actor == Actor.SYSTEM and any(are_apart(settings[0], other) for other in settings[1:]):
            raise OutOfDateError("These entries stand under different headings, so they are about different things")

    def _cluster(self, proposal: Proposal, index: str) -> bool:
        if index not in self._indexes:
            snapshot = Snapshot(self._drafts, index)
            self._indexes[index] = (snapshot, {section.start for section, _ in overflowing(snapshot.lines)})
        snapshot, too_large = self._indexes[index]
        sections = [each for each in snapshot.sections if each.title == proposal.text and each.entries]
        if not sections:
            return False
        section = self._holder_of_targets(proposal, index, sections) if sections[1:] else sections[0]
        if section.start not in too_large:
            return False
        self._editor.cluster(index, snapshot, section)
        return True

    def _holder_of_targets(self, proposal: Proposal, index: str, sections: list[Section]) -> Section:
        places = filter(None, (place_of(self._store, target) for target in proposal.targets))
        wanted = {place.file if place.is_topic else " ".join(place.quote.split()) for place in places}

        def held(section: Section) -> int:
            texts = [entry.text for entry in section.entries]
            return len(wanted & {*texts, *(pointed_file(text, index) for text in texts)})

        best, second, *_ = sorted(sections, key=held, reverse=True)
        if held(best) == held(second):
            raise OutOfDateError(f"{os.path.basename(index)} has two such sections, and either may be meant")
        return best
