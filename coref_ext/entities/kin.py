"""Joins the mentions of a relative, whom the links often leave apart and without a name."""

from collections import defaultdict

from coref_ext.entities.names.naming import Names
from coref_ext.entities.partition import EntityState, Partition
from coref_ext.text.lang.en.lexicon import PARENTS_TITLES, SOLE_KIN

_LIKELY_MENTION = 0.3


class Kin:
    """Joins relatives: Ann Dale's "my father" and "her father" are one man, and he is the text's "Mr. Dale"."""

    def __init__(self, partition: Partition, names: Names) -> None:
        self._partition, table = partition, partition.table
        self._waiting: list[tuple[int, int, str]] = []  # (mention, its owner, relation)
        self._joined: list[tuple[int, int, str]] = []
        has_kin = not SOLE_KIN.keys().isdisjoint(table.clauses.words)
        for mention, span in enumerate(table.spans if has_kin else ()):
            is_likely = table.probabilities[mention] > _LIKELY_MENTION and mention not in table.replaced
            found = table.clauses.sole_kin(span) if is_likely else None
            if found and (owner := table.headed_by(found[0])) is not None:
                self._waiting.append((mention, owner, found[1]))
                partition.separate(mention, owner)
        # For each (surname, relation), the people whose title would suit such a parent.
        self._parents: dict[tuple[str, str], set[int]] = defaultdict(set)
        for character, anchor in names.anchors.items():
            for title, words, _ in character.forms:
                if len(words) == 1 and title in PARENTS_TITLES:
                    self._parents[words[0], PARENTS_TITLES[title]].add(anchor)

    def join(self) -> None:
        """Joins those whose owners are known by now."""
        partition = self._partition
        first = {(partition[owner], relation): mention for mention, owner, relation in self._joined}
        waiting, self._waiting = self._waiting, []
        for mention, owner, relation in waiting:
            if not partition[owner].is_person:
                self._waiting.append((mention, owner, relation))
                continue
            self._joined.append((mention, owner, relation))
            partition.try_join(mention, first.setdefault((partition[owner], relation), mention), "same_kin")
            if not partition[mention].characters and (parent := self._parent(partition[owner], relation)) is not None:
                partition.try_join(mention, parent, "parent_by_surname")

    def _parent(self, child: EntityState, relation: str) -> int | None:
        forms = child.characters[0].forms if child.characters else []
        if any(form.title in PARENTS_TITLES and len(form.words) == 1 for form in forms):
            return None  # the child is the family's "Mr." or "Mrs."
        surnames = {form.words[-1] for form in forms if len(form.words) > 1 or form.title}
        found = {anchor for surname in surnames for anchor in self._parents.get((surname, relation), ())}
        return found.pop() if len(found) == 1 else None
