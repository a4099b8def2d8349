"""Transcripts and chat logs: turns that each open with a speaker's name, and perhaps a time."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from coref_ext.markup import mail
from coref_ext.markup.labels import Frame, Label, after_time, find_labels, turns_of
from coref_ext.markup.runs import Run, line_bounds, verbatim
from coref_ext.text.lang.en import layout as english

_BLANK_LINE = re.compile(r"\n\s*\n")
_LONGEST_MEAN_TURN = 2000  # characters


def read(source: str) -> Iterator[Run]:
    """The blocks of each turn, with its speaker and without its label."""
    labels = _labels(source)
    source = english.CHAT_NOTICE.sub(lambda added: " " * len(added[0]), source)
    yield from mail.read(source[: labels[0].start] if labels else source)
    for label, end in turns_of(labels, len(source)):
        if label.shape and not label.speaker:  # it may be prose, or a name
            yield Run([verbatim(source, after_time(source, label), label.end)._replace(is_fixed=True)], "turn")
        for run in mail.read(source[label.end : end], label.speaker):
            is_turn = run.kind != "quote" and (label.speaker or label.shape)
            yield run.moved(label.end)._replace(kind="turn" if is_turn else run.kind)


def is_transcript(text: str) -> bool:
    """Whether a plain text is plainly people taking turns, rather than prose or a list of fields."""
    labels = _labels(text)
    ends = [*(label.start for label in labels[1:]), len(text)]
    turns = [(label, end) for label, end in zip(labels, ends, strict=False) if label.speaker]
    if len(turns) < 2 or len(text) > _LONGEST_MEAN_TURN * len(turns):
        return False
    lines = [start for start, end in line_bounds(text) if text[start:end].strip()]
    shapes = [label.shape for label, _ in turns if label.shape]
    speakers = {label.speaker for label, _ in turns}
    is_timed = all(shape.is_stamped for shape in shapes)
    if is_timed and first_person_speakers(text, turns):
        return True
    if len(speakers) < 2 or 2 * turns[0][0].start > len(text):
        return False
    is_programme = any(shape.frame in (Frame.ABOVE_TIME, Frame.BELOW_TIME, Frame.AFTER_TIME) for shape in shapes)
    if is_timed and turns[0][0].start == lines[0] and not is_programme:
        return True
    openings = [_opening(text, label, end) for label, end in turns]
    is_dense = 4 * len(labels) >= 3 * len(lines) and 2 * len(turns) >= sum(bool(label.shape) for label in labels)
    take_turns = is_dense or (answer_each_other(turns) and 5 * sum(map(len, openings)) >= len(text))
    return take_turns and (
        is_timed or 10 * len(english.FIRST_OR_SECOND_PERSON.findall(" ".join(openings))) >= len(turns)
    )


def first_person_speakers(text: str, turns: list[tuple[Label, int]]) -> set[str | None]:
    """The speakers who say "I" early in a turn. A turn is its label and its end."""
    return {label.speaker for label, end in turns if english.FIRST_PERSON.search(_opening(text, label, end))}


def answer_each_other(turns: list[tuple[Label, int]]) -> bool:
    """Whether most changes of speaker are to someone who speaks more than once."""
    counts = Counter(speaker for speaker, _ in groupby(label.speaker for label, _ in turns))
    return 2 * sum(count for count in counts.values() if count > 1) >= counts.total() >= len(turns) / 4


def _opening(text: str, label: Label, end: int) -> str:
    return _BLANK_LINE.split(text[label.end : end].lstrip(), maxsplit=1)[0]


def _labels(source: str) -> list[Label]:
    """Fenced code and the headers of mail have none."""
    bounds, lines = line_bounds(source), []
    headers = {number for header in mail.find_headers(source, bounds) for number in header.lines}
    in_fence = False
    for number, (start, end) in enumerate(bounds):
        in_fence ^= source.count("```", start, end) % 2 == 1 and (in_fence or source.find("```", end) >= 0)
        if not in_fence and number not in headers and not source.startswith("> ", start):
            lines.append((start, end))
    return find_labels(source, lines)
