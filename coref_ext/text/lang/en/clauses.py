"""What the parse says of a mention: its number, its part in a clause, and whether it calls or renames someone."""

from collections.abc import Iterator
from itertools import pairwise

from coref_ext.document import NO_HEAD, Document, Span
from coref_ext.text.lang.en import lexicon
from coref_ext.text.lang.en.lexicon import Gender
from coref_ext.text.lang.en.word_classes import AUXILIARIES, is_punctuation
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.syntax import SUBJECTS, Syntax
from coref_ext.text.words import places_of

# Their object is not the clause's subject: "looked at her", but not "looked around her".
_OBJECT_PREPOSITIONS = word_set("at to for of by from")
_RENAMING = word_set("known called named nicknamed dubbed born née nee alias aka now formerly")
_TURN_OPENERS = (lexicon.HAILS | AUXILIARIES) | word_set(
    "i we you my what why how sure dear oh o ah well yes no okay ok sorry please welcome morning goodbye bye so now"
)
_INTRODUCTIONS = [
    phrase.split() for phrase in ("i am", "i 'm", "i ’m", "my name is", "my name 's", "my name ’s", "call me", "i ,")
]


class Clauses:
    """Tests of grammar over one document. `words` are in lower case, and a place outside the text reads as "."."""

    def __init__(self, document: Document) -> None:
        self.syntax = Syntax.of(document)
        self.words = [*map(str.lower, document.words), *"." * 8]
        self.tags = [*self.syntax.tags, *"." * 8]
        self.starts = set(document.sentence_bounds)
        # For the first word of each name that is given as an alias, the head of the phrase that it renames.
        self.renamed = dict(self._renamings())

    def _renamings(self) -> Iterator[tuple[int, int]]:
        for marker in places_of(_RENAMING, self.words):
            name = marker + 1 + (self.words[marker + 1] == "as")
            name += self.words[name] in ('"', "“", "‘", "'", "``")
            for word in self.syntax.ancestors(name) if self.tags[name].startswith("NNP") else ():
                if word < marker and self.is_nominal(word):
                    yield name, word
                if word < marker or self.syntax.dependents(word, "nsubj"):  # not "Ann, who called Tom"
                    break

    def are_aliases(self, one: Span, other: Span) -> bool:
        """Whether the text gives one name for the other: "Ann Hale, also known as Red Annie"."""
        return one.first <= self.renamed.get(other.first, -1) <= one.last and is_punctuation(self.words[other.last + 1])

    def is_nominal(self, word: int) -> bool:
        """Whether the word is a noun or a personal pronoun."""
        return self.tags[word].startswith("NN") or self.tags[word] == "PRP"

    def preposition(self, word: int) -> str | None:
        """The preposition that governs a noun."""
        case = self.syntax.dependent(word, "case")
        return None if case is None else self.words[case]

    def _conjuncts(self, span: Span, head: int) -> list[int]:
        return [word for word in self.syntax.dependents(head, "conj") if word <= span.last] if head < span.last else []

    def gender_of(self, span: Span) -> Gender | None:
        """What a description's head noun shows. "The cook and his son" is plural, but not "my friend and guide"."""
        head = self.syntax.head_of(span)
        if conjuncts := self._conjuncts(span, head):
            return Gender.PLURAL if self.syntax.dependents(conjuncts[-1], "det", "nmod:poss") else None
        return lexicon.NOUN_GENDERS.get(self.words[head])

    def is_plural(self, span: Span) -> bool:
        """Whether a description is a list, or has a plural head noun."""
        head = self.syntax.head_of(span)
        return self.tags[head] in ("NNS", "NNPS") or bool(self._conjuncts(span, head))

    def is_place(self, name: Span) -> bool:
        """Whether a name stands where a place's or a thing's would."""
        preposition = self.preposition(self.syntax.head_of(name))
        return preposition in (*lexicon.LOCATIVES, "to", "from", "of", "on") or self.words[name.first] == "the"

    def is_possessive(self, span: Span) -> bool:
        """Whether a mention owns what follows it, like "his" or "Ann's"."""
        return self.tags[span.last] in ("PRP$", "POS") or self.tags[span.last + 1] == "POS"

    def follows_the(self, index: int) -> bool:
        """Whether the definite article stands just before a word."""
        return self.words[index - 1] == "the"

    def is_subject(self, span: Span) -> bool:
        """Whether a mention is a clause's subject."""
        return self.syntax.relations[self.syntax.head_of(span)] in SUBJECTS

    def objects_of(self, subject: int) -> list[int]:
        """The heads of the other arguments of a subject's verbs: "Ann met her, and looked at him"."""
        syntax, first = self.syntax, self.syntax.heads[subject]
        if syntax.relations[subject] not in SUBJECTS or first == NO_HEAD:
            return []
        found: list[int] = []
        for verb in (first, *syntax.dependents(first, "conj")):
            if verb == first or not syntax.dependents(verb, *SUBJECTS):
                found += syntax.dependents(verb, "obj", "iobj") or filter(
                    self._is_oblique_object, syntax.dependents(verb, "obl", "obl:agent")
                )
        return found

    def _is_oblique_object(self, word: int) -> bool:
        return self.preposition(word) in _OBJECT_PREPOSITIONS

    def share_a_verb(self, one: Span, other: Span) -> bool:
        """Whether two mentions are a verb's subject and its object or companion: "Tom went home with Ann"."""
        syntax, (subject, second) = self.syntax, map(self.syntax.head_of, sorted((one, other)))
        is_companion = self.preposition(second) == "with" and syntax.heads[subject] == syntax.heads[second]
        return is_companion or second in self.objects_of(subject)

    def is_vocative(self, span: Span) -> bool:
        """Whether someone is called by this name, as in "Thanks, Ann." or "@ann"."""
        before, after = self.words[span.first - 1], self.words[span.last + 1]
        relation = self.syntax.relations[self.syntax.head_of(span)]
        # The parser often gives a call that ends a verbless sentence to another relation: "Well, Ann?"
        is_last = before == "," and after in (".", "?", "!") and relation not in ("appos", "conj")
        return relation == "vocative" or is_last or "@" in (before, self.words[span.first][0])

    def sole_kin(self, span: Span) -> tuple[int, str] | None:
        """For "her poor father" or "Ann's father", the possessor's head and the relation."""
        last = span.last - (self.tags[span.last] == "POS")
        relation = lexicon.SOLE_KIN.get(self.words[last])
        owner = self.syntax.dependent(last, "nmod:poss") if relation else None
        if relation is None or owner is None or self.syntax.extent(owner).first != span.first:
            return None
        modifiers = {self.words[word] for word in self.syntax.dependents(last, "amod", "compound")}
        return (owner, relation) if modifiers <= {*lexicon.EPITHETS, "own", "late"} else None  # not "her first husband"

    def is_self_introduction(self, span: Span) -> bool:
        """Whether the speaker gives this name as their own: "I am Ann", "My name is Ann"."""
        if self.is_possessive(span):
            return False
        phrase = next((one for one in _INTRODUCTIONS if self.words[span.first - len(one) : span.first] == one), None)
        return phrase is not None and (phrase[-1] != "," or span.first - 2 in self.starts)

    def starts_turn(self, index: int) -> bool:
        """Whether a sentence opens as a line of a script or a chat does, or with the dash of dialogue."""
        opening = self.words[index : index + 8]
        pairs = pairwise(opening) if ":" in opening or ">" in opening else ()
        is_labelled = any(word in (":", ">") and after in _TURN_OPENERS for word, after in pairs)
        return is_labelled or opening[0] in ("—", "–", "―")

    def is_one_listener(self, index: int) -> bool:
        """Whether a "you" may be one person: not "you both", nor the filler ", you know,"."""
        before, (word, after, then) = self.words[index - 1], self.words[index : index + 3]
        is_filler = after in ("know", "see") and is_punctuation(then) and before not in AUXILIARIES
        if word == "your":
            return after not in ("honor", "honour", "majesty", "highness", "lordship")
        return word != "you" or not (is_filler or after in ("all", "both", "two", "guys", "people") or before == "of")

    def is_speakers_object(self, index: int) -> bool:
        """Whether the word is the "you" of "I will send you the notes", and not of "I think you can"."""
        if self.words[index] != "you" or self.syntax.relations[index] not in ("obj", "iobj"):
            return False
        return any(self.words[word] == "i" for word in self.syntax.dependents(self.syntax.heads[index], "nsubj"))

    def spokesman_of(self, name: Span) -> int | None:
        """Where the "we" stands that means this name, as in "At Acme, we" or "we at Acme"."""
        if self.words[name.first - 1] != "at":
            return None
        head = self.syntax.heads[self.syntax.head_of(name)]
        is_topic = head > name.last and self.tags[head] == "VBP"  # not "At Dover, we ate"
        word = self.syntax.dependent(head, "nsubj") if is_topic else head
        return word if word is not None and self.words[word] == "we" else None
