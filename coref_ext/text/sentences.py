"""Finds where sentences start, by rules over words."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, count, filterfalse, pairwise

from coref_ext.text.lang.en.abbreviations import BEFORE_NO_NAME, LEADING, NUMBERING, TRAILING
from coref_ext.text.lang.en.lexicon import REPORTING_VERBS, is_opening_word
from coref_ext.text.lang.en.pronouns import REVERENTIAL
from coref_ext.text.lang.en.word_classes import AUXILIARIES, FUNCTION_WORDS, INTERJECTIONS, is_punctuation
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.words import places_of

# Text without punctuation is cut, so that no sentence outgrows the model's windows.
LONGEST_SENTENCE = 200

_STOPS = ".!?…。！？؟।‼⁇"
_LAST_CHARACTERS = tuple(_STOPS)
_CLOSERS = word_set(") ] } ” ’ » 」 』 ） '' -RRB- -RSB- -RCB-")
_OPENERS = word_set("( [ { “ ‘ « 「 『 （ `` ` -LRB- -LSB- -LCB-")
_STRAIGHT_QUOTES = word_set("\" '")
_CONTINUERS = word_set(", ; : 's ’s")
_DASHES = word_set("— – --")
_BULLETS = word_set("- * • ◦ ▪ ‣")
LINE_BREAK = re.compile(r"\r\n|[\n\r\v\x85\u2028]")
_LIST_NUMBER = re.compile(r"\d{1,2}(\.\d{1,2})*|[IVX]{1,4}")
_AFTER_STOP = re.compile(r"""(?:\[[\d ,–-]+\]|[\s)\]}”’»」』）"'*_])+$""")
_CITATION = re.compile(r"\d+|[,–-]|[\d,-]+|[a-z]")


def sentence_starts(words: Sequence[str], gaps: Sequence[str] | None = None) -> list[int]:
    """The first word of each sentence. `gaps` holds the text before each word, where that is known."""
    starts = _Splitter(words, gaps).starts()
    return [cut for start, stop in pairwise([*starts, len(words)]) for cut in _cut_short(words, gaps, start, stop)]


def gaps_before(text: str, offsets: Sequence[tuple[int, int]]) -> list[str]:
    """The text before each of the words that have these (start, end)."""
    return [text[end:start] for (_, end), (start, _) in pairwise([(0, 0), *offsets])]


def sentence_around(bounds: Sequence[int], index: int) -> tuple[int, int]:
    """The (start, stop) of the sentence that holds a word, by a document's `sentence_bounds`."""
    following = bisect_right(bounds, index)
    return bounds[following - 1], bounds[following]


def ends_with_stop(text: str) -> bool:
    """Whether `text` ends as a sentence does, closing marks and a citation aside."""
    tail = _AFTER_STOP.sub("", text[-40:])
    if not tail.endswith(_LAST_CHARACTERS):
        return False
    last = tail.rsplit(maxsplit=1)[-1]
    return last[:-1] not in LEADING and not (len(last) == 2 and last.isupper() and last != "I.")


def _cut_short(words: Sequence[str], gaps: Sequence[str] | None, start: int, stop: int) -> Iterator[int]:
    def fitness(index: int) -> tuple[bool, bool, bool, int]:
        new_line = gaps is not None and "\n" in gaps[index]
        return words[index - 1] in (";", ":"), new_line, words[index - 1] == ",", index

    yield start
    while stop - start > LONGEST_SENTENCE:
        start = max(range(start + LONGEST_SENTENCE // 2, start + LONGEST_SENTENCE + 1), key=fitness)
        yield start


class _Splitter:
    def __init__(self, words: Sequence[str], gaps: Sequence[str] | None) -> None:
        self.words = words
        self.gaps = gaps
        self.closing_quotes = set(self._find_closing_quotes())

    def starts(self) -> list[int]:
        words, gaps = self.words, self.gaps
        starts = [0] if words else []
        passed = 0
        for place in self._possible_starts():
            if (index := place) <= passed:
                continue
            ends = False
            if words[index - 1].endswith(_LAST_CHARACTERS):
                stop, index = index - 1, self._skip_closers(index)
                if index == len(words):
                    break
                ends = self._ends_at(starts[-1], stop, index)
            elif words[index].istitle():
                ends = self._opens_without_stop(index)
            if ends or (gaps is not None and gaps[index] != " " and self._opens_block(index)):
                starts.append(index)
            passed = index
        return starts

    def _possible_starts(self) -> list[int]:
        """The words that follow a stop, or have a capital, or have a gap that may hold a line break."""
        words, gaps = self.words, self.gaps or []
        stops = {word for word in filterfalse(str.isalnum, words) if word.endswith(_LAST_CHARACTERS)}
        found = {
            *(index + 1 for index in places_of(stops, words[:-1])),
            *compress(count(), map(str.istitle, words)),
        }
        if wide := set(gaps) - {"", " "}:
            found.update(places_of(wide, gaps))
        return sorted(found)

    def _word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def _find_closing_quotes(self) -> Iterator[int]:
        """Straight quotes close if they cling to the word before; without spacing, every second one closes."""
        is_open = dict.fromkeys(_STRAIGHT_QUOTES, False)
        for index in places_of(_STRAIGHT_QUOTES, self.words):
            word = self.words[index]
            before = self.gaps is None or index == 0 or bool(self.gaps[index])
            after = self.gaps is None or index + 1 == len(self.words) or bool(self.gaps[index + 1])
            possessive = word == "'" and self._word(index - 1).endswith("s")
            closes = (is_open[word] or possessive) if before == after else after
            is_open[word] = not closes
            if closes:
                yield index

    def _opens_block(self, index: int) -> bool:
        """Whether a paragraph or an item of a list starts here."""
        gap = "" if self.gaps is None else self.gaps[index]
        if not gap:
            return False
        breaks = len(LINE_BREAK.findall(gap))
        if breaks > 1 or "\u2029" in gap or "\f" in gap:
            return True
        word = self.words[index]
        numbered = _LIST_NUMBER.fullmatch(word) and self._word(index + 1) in (".", ")")
        listed = self._word(index - 1) == ":" or self._word(index + 2)[:1].isupper()
        # A wrapped line may start with the number that ends its sentence: "at the age of\n21. Then".
        is_item = bool(numbered and listed) and self._word(index - 1) not in FUNCTION_WORDS
        return breaks == 1 and (word in _BULLETS or is_item)

    def _skip_closers(self, index: int) -> int:
        """Passes the further stops, closing marks and citations like "[17]" that belong to the sentence."""
        while index < len(self.words) and not self._opens_block(index):
            word = self.words[index]
            if word in _CLOSERS or index in self.closing_quotes or (word and not word.strip(_STOPS)):
                index += 1
            elif word == "[" and (length := self._citation_length(index)):
                index += length
            else:
                break
        return index

    def _citation_length(self, index: int) -> int:
        for length, word in enumerate(self.words[index + 1 : index + 16], start=2):
            if word == "]":
                return length
            if not _CITATION.fullmatch(word):
                break
        return 0

    def _ends_at(self, start: int, stop: int, after: int) -> bool:
        """Whether the sentence from `start` ends with the mark at `stop`, given that `after` would open the next."""
        mark, following = self.words[stop], self.words[after]
        if following in _CONTINUERS:
            return False
        if following in _OPENERS or following in _STRAIGHT_QUOTES:
            following = self._word(after + 1)
        before = self._word(stop - 1)
        if mark == "." and self.gaps is None and (before in LEADING or before in TRAILING):
            mark = before + mark  # some tokenisers split the full stop from an abbreviation
        closed = after > stop + 1
        if mark.strip(_STOPS):
            return self._ends_at_abbreviation(mark, stop, after, following)
        if mark == "." and not closed:
            if stop == start + 1 and _LIST_NUMBER.fullmatch(before):
                return False
            return not (before.lower() in NUMBERING and following[:1].isdigit())
        if following[:1].islower():
            return not closed and mark[0] in "!?" and not before[:1].isupper()
        if mark[0] == "…" or mark.startswith(".."):
            return following[:1].isupper()
        # "Why?" Mara asked.
        return not (closed and mark != "." and self._is_reporting_clause(after))

    def _ends_at_abbreviation(self, word: str, stop: int, after: int, following: str) -> bool:
        if "." in self.words[stop + 1 : after]:
            return True
        if word[:-1] in LEADING:
            return False
        if len(word) > 4 and word[:-1].islower() and word[:-1].isalpha():
            return following[:1].isupper()  # a word that was given with its full stop
        takes_no_name = word[:-1] in BEFORE_NO_NAME or word[-1] != "."
        return is_opening_word(following) or (takes_no_name and following == "I")

    def _is_reporting_clause(self, index: int) -> bool:
        for position in (index + 1, index + 2):
            if self._word(position) in REPORTING_VERBS:
                return not is_punctuation(self._word(position - 1)) and not is_opening_word(self.words[index])
        return False

    def _opens_without_stop(self, index: int) -> bool:
        """Whether a sentence starts with no stop before it, as after a heading or a broken-off turn."""
        before, word, following = self.words[index - 1], self.words[index], self._word(index + 1)
        if before in _DASHES and (word == "I" or word.lower() in INTERJECTIONS) and word[0].isupper():
            return word != "I" or self._word(index - 2).lower() in FUNCTION_WORDS
        if not is_opening_word(word) or not (following[:1].islower() or following in _CONTINUERS):
            return False
        if is_punctuation(before):
            return before in (":", *_DASHES) or before in _CLOSERS or index - 1 in self.closing_quotes
        # "May" and "Will" are names too, and "He" may be God.
        return not (word.lower() in AUXILIARIES or word in REVERENTIAL or before.lower() in FUNCTION_WORDS)
