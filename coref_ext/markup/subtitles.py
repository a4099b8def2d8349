"""WebVTT and SubRip subtitles. A sentence may run on from one cue into the next, so a block is a whole turn."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from coref_ext.errors import InputError
from coref_ext.markup.labels import Frame, Label, find_labels
from coref_ext.markup.runs import Piece, Run, line_bounds, space, verbatim, with_references
from coref_ext.markup.speaker_names import names_in
from coref_ext.text.sentences import ends_with_stop

_SUBTITLES = re.compile(r"[\s\ufeff]*+(?:WEBVTT\b|(?:\d++\s++)?\d+:\d\d?:\d\d?[,.]\d+ *-->)")
_TIMINGS = re.compile(r"\s*({0}\s*-->\s*{0})".format(r"(?:\d{1,4}:){1,3}\d\d?(?:[.,]\d{1,9})?"))
_NO_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?:\s(?P<voice>[^<>]*))?>|</v>")
# Tags, SubRip's overrides such as {\an8}, and sounds such as [music].
_NOT_SPEECH = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]")
_MARGIN = re.compile(r"(?:<(?!v\b)[^<>]*>|\{\\[^{}]*\}|\s)*+(?P<mark>[-–—](?!-)|>>+|(?:&gt;){2,})?\s*")
_WORD = re.compile(r"<[^<>]*>|([^\s<]+)")
_FOR_SUBRIP = str.maketrans("<>{}", "‹›()")  # it has tags, but no escapes
_LONGEST_GAP = 0.05  # seconds between cues. After a longer gap, the same words were said again.

Bounds = tuple[int, int]


class _Cue(NamedTuple):
    timings: Bounds
    lines: list[Bounds]


def read(source: str) -> Iterator[Run]:
    """A block for each turn of speech, without timings, tags and sounds."""
    pieces: list[Piece] = []
    speaker = None
    for voice, is_new, own in _stretches(source):
        if not any(piece.text.strip() for piece in own):
            pieces += own
            continue
        if is_new or voice != speaker:
            yield Run(pieces, "turn", speaker)
            pieces, speaker = [], voice
        pieces += own
    yield Run(pieces, "turn", speaker)


def escape(source: str, start: int, end: int, replacement: str) -> str:
    """`replacement` with nothing that would read as a tag."""
    return html.escape(replacement, quote=False) if is_webvtt(source) else replacement.translate(_FOR_SUBRIP)


def is_webvtt(subtitles: str) -> bool:
    """Whether the subtitles are WebVTT. If not, they are SubRip, which has no character references."""
    return re.match(r"[\s\ufeff]*WEBVTT", subtitles) is not None


def is_subtitles(text: str) -> bool:
    """Whether a text opens as WebVTT does, or as SubRip does, with or without a cue's number."""
    return _SUBTITLES.match(text) is not None


def repeated_captions(source: str, stretches: list[Bounds]) -> list[list[Bounds]]:
    """For each stretch of speech, the places where rolling captions repeat it."""
    repeats = _repeats(source, _cues(source))
    words = sorted(repeats)

    def copies(at: int) -> list[int]:
        number = bisect_right(words, at, key=lambda word: word[0]) - 1
        if number < 0 or at >= words[number][1]:
            return []
        return [start + at - words[number][0] for start, _ in repeats[words[number]]]

    return [
        [(first, last + 1) for first, last in zip(copies(start), copies(end - 1), strict=False) if first <= last]
        for start, end in stretches
    ]


def _stretches(source: str) -> Iterator[tuple[str | None, bool, list[Piece]]]:
    """(speaker, whether a turn surely starts, pieces) for each stretch of speech between tags and line ends."""
    cues = _cues(source)
    repeated = {word for words in _repeats(source, cues).values() for word in words}
    margins = {line: found for cue in cues for line in cue.lines if (found := _MARGIN.match(source, *line))}
    lines = [line for cue in cues for line in (cue.timings, *((margins[one].end(), one[1]) for one in cue.lines))]
    labels = {label.start: label for label in find_labels(source, lines) if _is_label(source, label)}
    voices = names_in(html.unescape(found["voice"] or "") for found in _VOICE.finditer(source))
    carries_over = _speaker_carries_over(source, cues, labels, margins)
    has_references = is_webvtt(source)
    speaker, is_new, said = None, False, ""

    def text(start: int, end: int) -> list[Piece]:
        return list(with_references(source, start, end)) if has_references else [verbatim(source, start, end)]

    for cue in cues:
        above = labels.get(cue.timings[0])
        if above or (not carries_over and (carries_over is None or ends_with_stop(said))):
            speaker = above.speaker if above else None
        for line in cue.lines[1 if above else 0 :]:
            words = [word.span(1) for word in _WORD.finditer(source, *line) if word[1]]
            unread = max((end for start, end in words if (start, end) in repeated), default=0)
            start, end = margins[line].end(), line[1]
            label = labels.get(start)
            if label or (margins[line]["mark"] and not unread):
                speaker = label.speaker if label else None
                is_new |= not unread and (speaker is None or bool(margins[line]["mark"]))
                start = label.end if label and (speaker or source[start] in "([") else start
            is_new |= speaker is None and ends_with_stop(said)
            for tag in [*_NOT_SPEECH.finditer(source, start, end), None]:
                stop = tag.start() if tag else end
                pieces = text(min(max(start, unread), stop), stop)
                yield speaker, is_new, pieces if tag else [*pieces, space(end)]
                if (spoken := "".join(piece.text for piece in pieces)).strip():
                    is_new, said = False, (said + spoken)[-20:].rstrip()
                if tag and (voice := _VOICE.match(tag[0])):
                    speaker = voices[html.unescape(voice["voice"] or "")] or None
                start = tag.end() if tag else end


def _is_label(source: str, label: Label) -> bool:
    """Not a tag, nor a cue's timings with a word of speech."""
    frames = (Frame.COLON, Frame.BRACKETS, Frame.BELOW_TIME)
    return label.shape is not None and label.shape.frame in frames and "<v" not in source[label.start : label.end]


def _speaker_carries_over(
    source: str, cues: list[_Cue], labels: dict[int, Label], margins: dict[Bounds, re.Match[str]]
) -> bool | None:
    """Whether a cue with no name is the last speaker's: always (True), to end a sentence (False), or never (None).

    Some files name each change of speaker. Films name only those out of sight. Meetings name every cue that they can.
    """
    names: list[str | None] = []
    for cue in cues:
        own = [labels.get(start) for start in (cue.timings[0], *(margins[line].end() for line in cue.lines))]
        voices = [found["voice"] for found in _VOICE.finditer(source, cue.lines[0][0], cue.lines[-1][1])]
        names.append(next(filter(None, [*(label.speaker for label in own if label), *voices]), None))
    if any(name and name == following for name, following in pairwise(names)):
        return None
    named = list(filter(None, names))
    has_marks = any(margin["mark"] and margin.end() not in labels for margin in margins.values())
    alternate = len(set(named)) > 1 and all(name != following for name, following in pairwise(named))
    return alternate and not has_marks and names[0] is not None and 2 * len(named) <= len(names)


def _cues(source: str) -> list[_Cue]:
    """A cue's text runs up to the next cue or note, since some programs put blank lines in it."""
    bounds = line_bounds(source)
    lines = [source[start:end].strip() for start, end in bounds]
    if any(lines) and not is_subtitles(source):
        first = next(number for number, line in enumerate(lines, start=1) if line)
        raise InputError("subtitles must start with WEBVTT, or as SubRip does with a cue's timings", line=first)
    cues: list[_Cue] = []
    in_cue, has_names = False, is_webvtt(source)
    for number, (before, line, after) in enumerate(zip(["", *lines], lines, [*lines[1:], ""], strict=False)):
        if timings := _TIMINGS.match(source, *bounds[number]):
            cues.append(_Cue(timings.span(1), []))
            in_cue = True
        elif not before and has_names and _NO_CUE.match(line):
            in_cue = False
        elif in_cue and line:
            is_apart = not before and bool(cues[-1].lines or bounds[number - 1][0] == bounds[number - 1][1])
            if not (_TIMINGS.match(after) and (line.isdigit() or (is_apart and has_names))):  # the next cue's name
                cues[-1].lines.append(bounds[number])
    return [cue for cue in cues if cue.lines]


def _seconds(time: str) -> float:
    *larger, seconds = time.replace(",", ".").split(":")[-3:]
    whole = sum(int(part) * 60**power for power, part in enumerate(reversed(larger), start=1))
    return whole + float(seconds)


def _repeats(source: str, cues: list[_Cue]) -> dict[Bounds, list[Bounds]]:
    """Where each word is shown again, in rolling captions: most cues open with the last lines of the cue before."""
    repeats: dict[Bounds, list[Bounds]] = {}
    shown: list[list[tuple[str, Bounds]]] = []  # each line's words, and where each first stood
    rolling, began, ended = 0, 0.0, 0.0
    for cue in cues:
        start, end = map(_seconds, source[slice(*cue.timings)].split("-->"))
        shown = shown if began < start <= ended + _LONGEST_GAP else []
        began, ended = start, end
        lines = [[(word[1], word.span(1)) for word in _WORD.finditer(source, *line) if word[1]] for line in cue.lines]
        words = [word for line in lines for word in line]
        for first in range(max(0, len(shown) - 4), len(shown)):
            kept = [word for line in shown[first:] for word in line]
            if kept and [text for text, _ in kept] == [text for text, _ in words[: len(kept)]]:
                origins = {place: origin for (_, origin), (_, place) in zip(kept, words, strict=False)}
                for place, origin in origins.items():
                    repeats.setdefault(origin, []).append(place)
                lines = [[(text, origins.get(place, place)) for text, place in line] for line in lines]
                rolling += len(kept) > 1 or len(lines) > 1
                break
        shown = lines
    return repeats if 3 * rolling >= len(cues) else {}
