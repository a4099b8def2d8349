"""Transcripts and chat logs: turns that each open with a speaker's name, and perhaps a time."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from coref_ext.markup import plain
from coref_ext.markup.headings import is_title
from coref_ext.markup.runs import Run, line_bounds
from coref_ext.text.word_classes import PREPOSITIONS, word_set

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:\s?[AaPp]\.?[Mm]\b\.?)?Z?"
_DATE = r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}"
_TIME = rf"(?:{_DATE}[,T ] ?)?{_CLOCK}(?: ?(?:-->|[-–]) ?{_CLOCK})?"
_STAMP = rf"(?:\[{_TIME}\]|\({_TIME}\)|{_TIME})"
_NAME = r"[^\W_][\w.'’#@+-]{0,39}(?:,? [\w.'’#-]{1,30}){0,4}?"
_STAMPED = re.compile(rf"[\s\u200e\ufeff]*+(?P<stamp>{_STAMP}(?: [-–|](?= )|:)?(?:\s++|$))?")
_IRC = re.compile(r"<[ @+%~&]?(?P<name>[^\s<>/]{1,40})>(?:\s+|$)")
_ZOOM = re.compile(rf"From\s+(?P<name>{_NAME})(?:\s+[Tt]o\s[^:]{{1,60}})? ?:\s*")
# A name before a colon, perhaps in bold, or with a remark in brackets.
_COLON = re.compile(
    rf"(?:\*\*|\[)?(?P<name>{_NAME})(?:\*\*|\])?(?: ?[(\[][^()\[\]]{{1,40}}[)\]])? ?:(?:\*\*)?(?:\s+|$)"
)
# On a line above the turn: "Priya  0:03", "Priya — Today at 9:01 AM"
_ABOVE = re.compile(rf"(?P<name>{_NAME})(?:\s+|\s[—–-] (?:\w+ at )?){_STAMP}:?\s*$")
_NOTICE = re.compile(r"\*{1,3} |-!- |<?-->? |={3} ")  # "*** lena has joined"
_NOT_SPEAKERS = word_set(
    """note notes date time subject title topic agenda attendees participants present absent location duration todo
    action actions summary transcript example warning error edit update ps re from to cc source link step item items"""
)
_PERSONAL = re.compile(r"\b(?:i|me|my|we|you|your)\b", re.IGNORECASE)
_LONGEST_MEAN_TURN = 2000  # characters


class Label(NamedTuple):
    """The start of a line, up to where its words begin."""

    start: int
    end: int
    speaker: str | None
    is_stamped: bool


def read(source: str) -> Iterator[Run]:
    labels = [Label(0, 0, None, False), *find_labels(source, line_bounds(source))]
    speaker = None
    for label, end in zip(labels, [*(label.start for label in labels[1:]), len(source)], strict=True):
        speaker = None if _NOTICE.match(source, label.end) and not label.speaker else label.speaker or speaker
        for run in plain.read(source[label.end : end]):
            yield run.moved(label.end)._replace(kind="turn" if speaker else run.kind, speaker=speaker)


def is_transcript(text: str) -> bool:
    """Whether a plain text is plainly people taking turns, rather than prose or a list of fields."""
    lines = [(start, end) for start, end in line_bounds(text) if text[start:end].strip()]
    turns = [label for label in find_labels(text, lines) if label.speaker]
    speakers = {label.speaker for label in turns}
    if len(speakers) < 2 or len(text) > _LONGEST_MEAN_TURN * len(turns) or 2 * turns[0].start > len(text):
        return False
    is_timed = all(label.is_stamped for label in turns)
    if is_timed and turns[0].start == lines[0][0]:
        return True
    take_turns = 3 * len(speakers) <= 2 * len(turns) or 4 * len(turns) >= 3 * len(lines)
    return take_turns and (is_timed or 10 * len(_PERSONAL.findall(text)) >= len(turns))


def find_labels(source: str, lines: list[tuple[int, int]]) -> list[Label]:
    """The names, times and notices that open these lines. A doubtful name must recur, or be like the others."""
    labels = []
    in_fence = False
    for start, end in lines:
        in_fence ^= source.count("```", start, end) % 2 == 1 and (in_fence or source.find("```", end) >= 0)
        if not in_fence and (label := _label(source, start, end)):
            labels.append(label)
    counts = Counter(label.speaker for label in labels if label.speaker)
    are_nicks = 2 * sum(count for name, count in counts.items() if name[0].islower()) >= counts.total()

    def is_sure(label: Label) -> bool:
        name = label.speaker
        return not name or label.is_stamped or is_title(name) or counts[name] > 1 or (are_nicks and " " not in name)

    return list(filter(is_sure, labels))


def _label(source: str, start: int, end: int) -> Label | None:
    stamped = _STAMPED.match(source, start, end)
    assert stamped is not None
    is_stamped = bool(stamped["stamp"])
    for pattern in _IRC, _ZOOM, _COLON, _ABOVE:
        found = pattern.match(source, stamped.end(), end)
        if not found or not _may_be_name(name := found["name"]):
            continue
        if pattern is not _ABOVE or " " not in name or is_title(name):  # not "see you tomorrow 10:30"
            return Label(start, found.end(), name, is_stamped or pattern in (_IRC, _ABOVE))
    if is_stamped or source.startswith(("*** ", "-!- "), stamped.end()):
        return Label(start, stamped.end(), None, is_stamped)
    return None


def _may_be_name(name: str) -> bool:
    words = name.split()
    return words[0].lower() not in _NOT_SPEAKERS and words[-1] not in PREPOSITIONS and not name.isdigit()
