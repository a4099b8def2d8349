"""What the model's parts may know of a language's words."""

from typing import NamedTuple

Words = frozenset[str]


def word_set(words: str) -> frozenset[str]:
    """The words of a string, as a set."""
    return frozenset(words.split())


class WordLists(NamedTuple):
    """A language's pronouns and other closed classes. All are in lower case, but for `acronyms`."""

    one_speaker: Words = frozenset()  # the forms of "I"
    speakers_group: Words = frozenset()  # of "we"
    listener: Words = frozenset()  # of "you"
    third_person: Words = frozenset()
    acronyms: Words = frozenset()  # spelt like a pronoun: "US"
    possessive_markers: Words = frozenset()  # that are words of their own: "'s"
    connectives: Words = frozenset()  # prepositions and coordinators, which join two phrases into another

    def role(self, word: str) -> int:
        """0 for a form of "I", 1 for one of "we", 2 for one of "you", and otherwise -1."""
        if word in self.acronyms:
            return -1
        word = word.lower()
        return (
            0 if word in self.one_speaker else 1 if word in self.speakers_group else 2 if word in self.listener else -1
        )

    def is_pronoun(self, word: str) -> bool:
        """Whether `word`, as a whole mention, is a personal, possessive or reflexive pronoun."""
        return self.role(word) >= 0 or (word not in self.acronyms and word.lower() in self.third_person)
