"""WebVTT and SubRip subtitles. A sentence may run on from one cue into the next, so a block is a whole turn."""

import re
from collections.abc import Iterator
from html import unescape

from webvtt import WebVTT
from webvtt.errors import MalformedCaptionError, MalformedFileError

from coref_ext.errors import InputError
from coref_ext.markup.runs import Piece, Run, is_webvtt, line_bounds, space, verbatim, with_references
from coref_ext.markup.transcript import find_labels
from coref_ext.text.sentences import ends_with_stop

# Tags, SubRip's overrides such as {\an8}, and sounds such as [music].
_NOT_SPEECH = re.compile(r"<v(?:\.[^\s<>]*)?\s(?P<voice>[^<>]+)>|</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]")
_NEW_SPEAKER = re.compile(r"(?:<[biu]>)?(?:[-–—](?!-)|>>+|(?:&gt;){2,})\s*")


def read(source: str) -> Iterator[Run]:
    lines = list(_spoken_lines(source))
    marks = [_NEW_SPEAKER.match(source, start, end) for start, end in lines]
    lines = [(mark.end() if mark else start, end) for mark, (start, end) in zip(marks, lines, strict=True)]
    labels = {
        label.start: label for label in find_labels(source, lines) if label.speaker and source[label.start] != "<"
    }
    has_references = is_webvtt(source)
    pieces: list[Piece] = []
    speaker = None

    def text(start: int, end: int) -> list[Piece]:
        return list(with_references(source, start, end)) if has_references else [verbatim(source, start, end)]

    def turn_to(following: str | None) -> Iterator[Run]:
        nonlocal pieces, speaker
        yield Run(pieces, "turn", speaker)
        pieces, speaker = [], following

    for mark, (start, end) in zip(marks, lines, strict=True):
        label = labels.get(start)
        if mark or (label and label.speaker != speaker):
            yield from turn_to(label and label.speaker)
        elif speaker is None and ends_with_stop("".join(piece.text for piece in pieces[-8:])):
            yield from turn_to(None)
        start = label.end if label else start
        for found in _NOT_SPEECH.finditer(source, start, end):
            pieces += text(start, found.start())
            start = found.end()
            if found["voice"] and (voice := " ".join(unescape(found["voice"]).split()) or None) != speaker:
                yield from turn_to(voice)
        pieces += [*text(start, end), space(end)]
    yield from turn_to(None)


def _spoken_lines(source: str) -> Iterator[tuple[int, int]]:
    """The (start, end) of each line of each cue. The library gives their text, which is then found in the source."""
    bounds = line_bounds(source)
    lines = [source[start:end].strip() for start, end in bounds]
    first = next((number for number, line in enumerate(lines) if line), None)
    if first is None:
        return
    # Automatic captions put a line of one space between a cue's timings and its text.
    given = [
        line or (" " if "-->" in lines[number - 1] and bounds[number][0] < bounds[number][1] else "")
        for number, line in enumerate(lines)
    ]
    try:
        cues = WebVTT.from_buffer([f"{line}\n" for line in given[first:]], "vtt" if is_webvtt(source) else "srt")
    except MalformedFileError:
        raise InputError(
            "subtitles must start with WEBVTT, or as SubRip does with a cue's number and timings", line=first + 1
        ) from None
    except MalformedCaptionError as error:
        raise InputError(f"a cue cannot be read ({error})") from None
    numbers = iter(range(len(lines)))
    for cue in cues.captions:
        if spoken := [line for line in cue.lines if line.strip()]:
            next(number for number in numbers if "-->" in lines[number])
            for line in spoken:
                start, end = bounds[next(number for number in numbers if lines[number] == line)]
                yield source.index(line, start, end), end
