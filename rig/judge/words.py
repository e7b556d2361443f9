"""What people have said of each thing, once later reviews have had their effect on earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rig.core.findings import Split
from rig.core.review import MEASUREMENTS, TOTALS, VALUES, Review


@dataclass
class Word:
    last: Review
    """Its decision, kind and note stand."""
    sources: dict[str, Review] = field(default_factory=dict)
    """For each measurement or grade that stands, the review that gave it."""

    def value(self, name: str) -> Any:
        return getattr(self.sources[name], name) if name in self.sources else None

    def author(self, name: str) -> str:
        return self.sources[name].by or "a reviewer"


def words_on(reviews: Sequence[Review], splits: Sequence[Split] = ()) -> dict[str, Word]:
    """By id, for each thing that has been reviewed."""
    words: dict[str, Word] = {}
    for number, review in enumerate(reviews):
        ids = set(review.ids)
        for split in splits:
            if split.source in ids and number < split.reviews_before:
                ids.add(split.piece)
        _hear(review, ids, words)
    return words


def _hear(review: Review, ids: set[str], words: dict[str, Word]) -> None:
    is_rejection = review.decision == "reject"
    given = set() if is_rejection else {name for name in VALUES if getattr(review, name) is not None}
    ended = set(VALUES) if is_rejection else given | set(review.withdrawn)
    if given.intersection([*MEASUREMENTS, "section_loss_percent"]):
        ended.add("grade")  # It was given without knowing this.

    for total in ended.intersection(TOTALS):
        _end_totals(total, review, ids, words, is_replaced=total in given)
    for each in ids:
        before = words[each].sources if each in words else {}
        kept = {name: source for name, source in before.items() if name not in ended}
        words[each] = Word(review, kept | dict.fromkeys(given, review))


def _end_totals(name: str, review: Review, ids: set[str], words: dict[str, Word], is_replaced: bool) -> None:
    """A total is for all of its pieces or for none. A new one for the same `defect` corrects it."""
    ended = {id(words[each].sources[name]) for each in ids & words.keys() if name in words[each].sources}
    for word in words.values():
        source = word.sources.get(name)
        if source and id(source) in ended:
            if is_replaced and source.defect == review.defect:
                word.sources[name] = review
            else:
                del word.sources[name]
