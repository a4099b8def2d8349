"""Finds the labels that open turns of speech, by learning the shape that they have in one file.

A shape is what stands around the name: a time, brackets, a colon, a line's end. Plain names show which shapes the file
uses. Any line of such a shape then opens a turn, whatever its name. A line that only may be a label opens a turn with
no speaker, so that its words never go to the speaker before.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from coref_ext.markup.headings import is_title
from coref_ext.markup.speaker_names import is_field, is_prose, name_in, names_in
from coref_ext.text.lang.en import layout as english
from coref_ext.text.lang.en.word_classes import FUNCTION_WORDS, INTERJECTIONS, is_past
from coref_ext.text.lang.word_lists import word_set

# A phone dates its chats in its owner's language: "12/03/2024 à 14:01", "12.3.2024 klo 14.01", "2024/3/12 下午2:01".
_TIME = (
    rf"(?:{english.DATE}(?:,? (?:at|à|às|um|om|klo|kl\.) | [上下]午 ?|[,T ] ?)"
    rf"(?:{english.CLOCK}|\d\d?\.\d\d(?:\.\d\d)?)(?: (?:vor|nach)m\.)?"
    rf"|{english.CLOCK}(?:, {english.DATE}| ?(?:-->|[-–,]) ?{english.CLOCK})?)"
)
_BRACKETED = rf"(?:\[{_TIME}\]|\({_TIME}\))"
_STAMP = rf"(?:{_BRACKETED}|{_TIME})"
_EMOJI_CODES = r"(?:\s*:[a-z_+-][a-z_\d+-]*:){0,3}"  # a status in Slack
_OPENING = re.compile(
    rf"[\s\u200e\u200f\ufeff]*+(?P<stamp>{_EMOJI_CODES}(?:APP)?\s*+{_STAMP}(?:\*\*)?(?: [-–|](?= )|:)?(?:\s++|$))?"
)
_DATED = re.compile(r"\d[./-]\d\d?[./-]\d|\d/\d")
_NAME = r"(?P<name>(?:\([^()]{0,40}\)|[^:：\s]|(?<=\S)\s{1,2}(?=\S)){1,100}?)"
_NOTICE = re.compile(r"\*{1,3} |-!- |<?-->? |={3} ")  # "*** lena has joined"
_PARTICLES = word_set("de del della der den di da dos du la le van von bin ibn al el")


class Frame(Enum):
    """How a name is set off from the words spoken."""

    NICK = auto()  # <priya> …
    BEFORE_TIME = auto()  # Priya  0:03
    COLON = auto()  # Priya: …
    AFTER_TIME = auto()  # [10:02] Priya, on a line of its own
    BRACKETS = auto()  # (Priya)
    ABOVE_TIME = auto()  # on a line of its own, as in Slack
    BELOW_TIME = auto()  # on a line of its own, as in Teams


# A name is slow to match, so a look ahead first passes over lines without a digit or a colon.
_IN_LINE = {
    Frame.NICK: re.compile(r"<[ @+%~&]?(?P<name>[^\s<>/]{1,40})>(?!.*</)\s++(?=[^<])"),  # no tag of HTML
    Frame.BEFORE_TIME: re.compile(
        rf"(?=\D*+\d){_NAME}{_EMOJI_CODES}(?:(?P<gap>\s[—–|·•-]\s|\s++){_STAMP}:?(?:\*\*)?\s*$"
        rf"|(?:\s*+{_BRACKETED}:?|\s{{2,}}+{_TIME}:?|\s{_TIME}:)(?:\*\*)?(?:\s+|$))"
    ),
    Frame.COLON: re.compile(rf"(?=[^:：]*+[:：]){_NAME}\s?(?::(?:\*\*)?(?:\s+|$|(?=[A-Z][a-z ']))|：\s*)"),
    Frame.BRACKETS: re.compile(r"(?P<name>\[[^\[\]]{0,80}\]|\((?:[^()]|\([^()]*\)){0,80}\))(?:\s+|$)"),
}
_ALONE = re.compile(rf"{_NAME}{_EMOJI_CODES}\s*$")
_ON_OWN_LINE = (Frame.BEFORE_TIME, Frame.AFTER_TIME, Frame.ABOVE_TIME, Frame.BELOW_TIME)
# Of a file's times, the share that must come with such a label. By chance, a few captions open with a title or a sound.
_LEAST_SHARE = {Frame.BELOW_TIME: 0.55, Frame.ABOVE_TIME: 0.15, Frame.BRACKETS: 0.15}


class Shape(NamedTuple):
    """How a label is set out. "[10:02] Priya: …" has the frame COLON, and comes after a time."""

    frame: Frame
    after_time: bool = False
    after_date: bool = False
    layout: tuple[bool, ...] = ()  # the spacing, where a short message could pass for a name

    @property
    def is_header(self) -> bool:
        """Whether it is a name and a time, with no colon to tell them from a message."""
        return self.frame in _ON_OWN_LINE

    @property
    def is_stamped(self) -> bool:
        """Whether it has a time or angle brackets, which prose would hardly have."""
        return self.after_time or self.is_header or self.frame is Frame.NICK


class Label(NamedTuple):
    """What opens a turn, up to where its words begin. With no shape, it is only a time or a notice's mark."""

    start: int
    end: int
    speaker: str | None
    shape: Shape | None = None
    continues_turn: bool = False  # a time within a turn


def find_labels(source: str, lines: Sequence[tuple[int, int]]) -> list[Label]:
    """The labels among these lines, given as (start, end), in order."""
    lines = [(start, end) for start, end in lines if source[start:end].strip()]
    openings = [found for line in lines if (found := _OPENING.match(source, *line))]
    candidates = list(_candidates(source, openings))
    style = _Style(source, candidates, openings)
    labels: list[Label] = []
    for label in filter(style.may_be_label, candidates):
        if labels and label.start < labels[-1].end:  # two candidates on one line
            labels[-1] = max(labels[-1], label, key=style.weight)
        elif not (labels and style.is_message(label, labels[-1])):
            labels.append(label)
    names = names_in(label.speaker for label in labels if label.speaker and style.names_speaker(label))
    return [
        label._replace(
            speaker=names[label.speaker] if label.speaker and style.names_speaker(label) else None,
            continues_turn=label.shape is None and style.continues_turn(label),
        )
        for label in labels
    ]


def turns_of(labels: list[Label], end: int) -> Iterator[tuple[Label, int]]:
    """Each label with the end of its turn. A bare time within a turn gets the speaker before it."""
    speaker = None
    for label, stop in zip(labels, [*(label.start for label in labels[1:]), end], strict=False):
        speaker = speaker if label.continues_turn else label.speaker
        yield label._replace(speaker=speaker), stop


def after_time(source: str, label: Label) -> int:
    """Where the label goes on after any time that opens it."""
    opening = _OPENING.match(source, label.start, label.end)
    return opening.end() if opening else label.start


def _candidates(source: str, lines: list[re.Match[str]]) -> Iterator[Label]:
    """Every way to read each line as a label. `speaker` is still as written."""
    times = [bool(line["stamp"]) and line.end() == line.endpos for line in lines]
    apart = [source.count("\n", before.endpos, line.pos) > 1 for before, line in pairwise(lines)]
    apart.insert(0, any(apart))
    layout: tuple[bool, ...]
    for number, line in enumerate(lines):
        start, end, stamp = line.pos, line.endpos, line["stamp"] or ""
        when = bool(stamp), bool(_DATED.search(stamp))
        for frame, pattern in _IN_LINE.items():
            found = pattern.match(source, line.end(), end)
            if found and not (frame is Frame.BEFORE_TIME and (stamp or found[0].endswith((" ago", " now")))):
                layout = (apart[number], found["gap"] == " ") if frame is Frame.BEFORE_TIME else ()
                yield Label(start, found.end(), found["name"], Shape(frame, *when, layout))
                break
        if number + 1 < len(lines) and (stamp or times[number + 1]):
            below, is_followed = lines[number + 1], number + 2 < len(lines) and not times[number + 2]
            alone = _ALONE.match(source, line.end(), end)
            if alone and stamp.startswith("[") and not (below["stamp"] or _NOTICE.match(alone[0])):
                yield Label(start, end, alone["name"], Shape(Frame.AFTER_TIME, *when))
            elif alone and not stamp and times[number + 1] and "-->" not in below["stamp"]:
                layout = apart[number], not below[0][0].isdigit(), any(map(str.isalpha, below["stamp"]))
                yield Label(start, below.endpos, alone["name"], Shape(Frame.ABOVE_TIME, layout=layout))
            elif times[number] and is_followed and not (apart[number + 2] or below["stamp"]):
                alone = _ALONE.match(source, below.end(), below.endpos)
                if alone and not alone[0].startswith(("(", "[", "<", "-")):
                    yield Label(start, below.endpos, alone["name"], Shape(Frame.BELOW_TIME, after_time=True))
        if stamp or source.startswith(("*** ", "-!- "), line.end()):
            yield Label(start, line.end(), None)


class _Style:
    """The shapes that one file's labels have, and the names in them."""

    def __init__(self, source: str, candidates: list[Label], lines: list[re.Match[str]]) -> None:
        self._source = source
        named = [label for label in candidates if label.shape]
        self._names = {written: name_in(written) for written in {label.speaker or "" for label in named}}
        self._counts = Counter(self._name(label) for label in named)
        self._are_nicks = 2 * sum(self._name(label)[:1].islower() for label in named) >= len(named)
        worded = sum(line.end() < line.endpos for line in lines)
        in_line = {label.start for label in named if label.shape and label.shape.frame is Frame.COLON}
        self._is_dense = 10 * len(in_line) >= 9 * worded  # each line is a turn
        times = sum(bool(line["stamp"]) for line in lines)
        self._weights: Counter[Shape | None] = Counter()
        for shape, count in Counter(label.shape for label in named if self._is_plain(label)).items():
            assert shape is not None
            if count >= _LEAST_SHARE.get(shape.frame, 0) * times:
                self._weights[shape] = count * (1 + 3 * shape.is_stamped + 8 * shape.after_date if count > 1 else 1)
        self._main, self._most = next(iter(self._weights.most_common(1)), (None, 0))
        self._known = {self._name(label) for label in named if self._is_usual(label) and self._is_plain(label)}

    @cached_property
    def _small_words(self) -> Counter[str]:
        return Counter(re.findall(r"\b[a-z]+\b(?!:)", self._source))

    def weight(self, label: Label) -> int:
        return self._weights[label.shape]

    def _name(self, label: Label) -> str:
        return self._names[label.speaker or ""]

    def _is_usual(self, label: Label) -> bool:
        """Whether the label has the file's commonest shape, or one that is more than half as common."""
        return 2 * self.weight(label) > self._most

    def _is_plain(self, label: Label) -> bool:
        """Whether the name would pass for one in any file."""
        name, shape = self._name(label), label.shape
        if not shape or not any(map(str.isalpha, name)) or is_prose(name) or is_field(name) or self._is_sound(label):
            return False
        if shape.is_header and (name.lower() in INTERJECTIONS or name.endswith(",")):
            return False
        if shape.frame is Frame.BELOW_TIME and self._counts[name] < 2 and (name.isupper() or self._runs_on(label)):
            return False
        is_nick = " " not in name and (self._are_nicks or shape.is_stamped) and shape.frame is not Frame.BRACKETS
        is_full_name = len(words := name.split()) > 2 and all(word.istitle() or word in _PARTICLES for word in words)
        return is_title(name) or is_full_name or is_nick or self._counts[name] > 1

    def _is_sound(self, label: Label) -> bool:
        name = self._name(label)
        if not label.shape or label.shape.frame is not Frame.BRACKETS:
            return False
        is_full_name = " " in name and name.istitle() and self._is_whole_line(label) and "Music" not in name
        has_sound_word = bool(english.SOUND.search(name)) and not is_full_name
        return name.isupper() or (len(name) == 1 and name.isalnum()) or has_sound_word

    def _runs_on(self, label: Label) -> bool:
        return self._source[label.end : label.end + 4].lstrip()[:1].islower()

    def _is_whole_line(self, label: Label) -> bool:
        return self._source[label.end : label.end + 1] in "\r\n"

    def may_be_label(self, label: Label) -> bool:
        """If not, the line is more of the same turn."""
        if label.shape is None:
            return True
        name, frame = self._name(label), label.shape.frame
        if frame is Frame.BRACKETS:
            is_usual = self._is_usual(label) and self._is_whole_line(label)
            return not self._is_sound(label) and (is_usual or (self._is_plain(label) and is_title(name)))
        if frame is Frame.BELOW_TIME and not self._is_usual(label):
            return False
        if self._is_usual(label) and (label.shape.after_date or frame is Frame.NICK):
            return True
        if is_prose(name):  # it may still be an odd name, where it is set out as the others are
            is_set_out = (frame is Frame.BEFORE_TIME and label.shape.layout == (True, False)) or self._is_dense
            return self._is_usual(label) and is_set_out
        return label.shape.is_stamped or not is_field(name) or (name.istitle() and " " in name)

    def is_message(self, label: Label, before: Label) -> bool:
        """Whether a line above a time is all that the speaker just named has said."""
        is_above = label.shape is not None and label.shape.frame is Frame.ABOVE_TIME
        is_after_name = before.shape is not None and self._is_usual(before) and not self._is_usual(label)
        return is_above and is_after_name and not self._source[before.end : label.start].strip()

    def names_speaker(self, label: Label) -> bool:
        """Whether the label's name is a speaker's."""
        name, shape = self._name(label), label.shape
        assert shape is not None
        words = name.split()
        if not words or any(is_past(word) for word in words[1:] if word.islower()):  # "Tom said", "Tom changed the…"
            return False
        if shape.after_time and shape.frame is Frame.COLON and self._source.startswith("\u200e", label.end):
            return False  # WhatsApp's mark of its own notices
        if not self._is_usual(label):
            is_export = self._main is not None and (self._main.after_date or self._main.is_header)
            if is_export or shape.frame is Frame.BRACKETS:
                return name in self._known and shape.is_stamped
            return self._is_plain(label) and (self._counts[name] > 1 or shape.after_time)
        if shape.after_date or shape.frame is Frame.NICK:
            return True
        if is_prose(name) or (is_field(name) and not shape.is_header):
            return False
        if shape.is_stamped or self._counts[name] > 1 or not any(map(str.isalpha, name)):
            return not name.isdigit() or len(name) > 6
        if not self._is_dense and english.ABSTRACT_ENDING.search(name):
            return False
        if self._is_plain(label):  # "Plan: …" in the middle of a turn, where the text also has "plan"
            return self._is_dense or self._small_words[name.lower()] <= name.islower() * self._are_nicks
        is_phrase = len(words) > 3 or words[0].lower() in FUNCTION_WORDS or words[-1] in english.ASIDES
        return not is_phrase and (self._is_dense or shape.frame is Frame.BRACKETS)

    def continues_turn(self, label: Label) -> bool:
        """Whether the speaker before goes on after a time that has no name. Not if names come with every time."""
        main = self._main
        if _NOTICE.match(self._source, label.end):
            return False
        stamp = self._source[label.start : label.end].strip()
        if main is not None and main.after_date and not _DATED.search(stamp):
            return self._is_whole_line(label) or ":" not in self._source[label.end : label.end + 40].split("\n")[0]
        is_bare = main is not None and main.frame is Frame.BEFORE_TIME and not stamp.startswith(("(", "["))
        return not (is_bare or (main is not None and main.after_time))
