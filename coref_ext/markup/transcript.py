"""Transcripts and chat logs: turns that each open with a speaker's name, and perhaps a time."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise

from coref_ext.markup import mail
from coref_ext.markup.labels import Frame, Label, after_time, find_labels, turns_of
from coref_ext.markup.runs import Run, line_bounds, pieces_within, verbatim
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
    if is_timed and _first_person_speakers(text, turns):
        return True
    if len(speakers) < 2 or 2 * turns[0][0].start > len(text):
        return False
    is_programme = any(shape.frame in (Frame.ABOVE_TIME, Frame.BELOW_TIME, Frame.AFTER_TIME) for shape in shapes)
    if is_timed and turns[0][0].start == lines[0] and not is_programme:
        return True
    openings = [_opening(text, label, end) for label, end in turns]
    is_dense = 4 * len(labels) >= 3 * len(lines) and 2 * len(turns) >= sum(bool(label.shape) for label in labels)
    take_turns = is_dense or (_answer_each_other(turns) and 5 * sum(map(len, openings)) >= len(text))
    return take_turns and (
        is_timed or 10 * len(english.FIRST_OR_SECOND_PERSON.findall(" ".join(openings))) >= len(turns)
    )


def _first_person_speakers(text: str, turns: list[tuple[Label, int]]) -> set[str | None]:
    """The speakers who say "I" early in a turn. A turn is its label and its end."""
    return {label.speaker for label, end in turns if english.FIRST_PERSON.search(_opening(text, label, end))}


def _answer_each_other(turns: list[tuple[Label, int]]) -> bool:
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


def with_turns(source: str, runs: Iterable[Run]) -> Iterator[Run]:
    """A Markdown text's runs, with speakers in the sections where people take turns. Their labels are cut out."""
    runs = list(runs)
    texts = [_as_lines(source, run) for run in runs]
    text = "\n\n".join(texts)
    starts = [0, *accumulate(len(one) + 2 for one in texts)]

    def run_at(offset: int) -> int:
        return bisect_right(starts, offset) - 1

    def is_label(label: Label) -> bool:
        kind = runs[run_at(label.start)].kind
        if label.shape is None:
            return kind not in ("heading", "cell")
        return kind != "cell" and (label.shape.is_stamped or (kind != "heading" and label.shape.frame is Frame.COLON))

    labels = list(filter(is_label, find_labels(text, line_bounds(text))))
    labelled = {run_at(label.start) for label in labels}
    edges = [starts[at] for at, run in enumerate(runs) if run.kind == "heading" and at not in labelled] + [len(text)]
    sections = [list(own) for _, own in groupby(labels, key=lambda label: bisect_right(edges, label.start))]
    turns = [list(turns_of(own, edges[bisect_left(edges, own[-1].end)])) for own in sections]
    speakers = {label.speaker for own in turns if _is_conversation(text, own) for label, _ in own}
    if not speakers and _is_conversation(text, everything := [turn for own in turns for turn in own]):
        speakers = {label.speaker for label, _ in everything}
    speakers.discard(None)

    done = 0

    def cut(end: int, label: Label | None = None, is_last: bool = False) -> Iterator[Run]:
        """The runs from `done` up to `end`, which follow `label`."""
        first = run_at(max(done - 1, 0))
        for number in range(run_at(done), min(run_at(end) + 1, len(runs))):
            run = runs[number]
            run = run._replace(pieces=list(pieces_within(run.pieces, done - starts[number], end - starts[number])))
            if label is None:
                yield run
                continue
            # Past the label's own block, a quotation, the next item of minutes, or a closing note may be anyone's.
            stands_alone = text[done : done + 1] == "\n"
            goes_on = runs[first].kind != "item" and run.kind != "quote" and (stands_alone or not is_last)
            yield run._replace(kind="turn", speaker=label.speaker if number == first or goes_on else None)

    for own in turns:
        if any(label.speaker in speakers for label, _ in own):
            for label, end in own:
                yield from cut(label.start)
                done = label.end if label.speaker or not label.shape else label.start
                yield from cut(end, label, end == own[-1][1])
                done = end
    yield from cut(len(text))


def without_mail_headers(source: str, runs: Iterable[Run]) -> Iterator[Run]:
    """Markdown's or HTML's runs without the headers of pasted mail, which is a quotation up to the next heading."""
    runs = list(runs)
    texts = ["" if run.kind in ("item", "cell") else _as_lines(source, run) for run in runs]
    bounds = line_bounds(text := "\n\n".join(texts))
    headers = [(bounds[lines[0]][0], bounds[lines[-1]][1]) for lines, *_ in mail.find_headers(text, bounds)][::-1]
    at, is_quoted = 0, False
    for run, own in zip(runs, texts, strict=True):
        done, is_quoted = 0, is_quoted and run.kind != "heading"
        while headers and headers[-1][0] < at + len(own):
            start, end = headers[-1]
            pieces = list(pieces_within(run.pieces, done, start - at))
            yield run._replace(pieces=pieces, kind="quote" if is_quoted else run.kind)
            done, is_quoted = end - at, start > 0
            if done > len(own):  # it goes on in the next block
                break
            headers.pop()
        pieces = list(pieces_within(run.pieces, done, len(own))) if done else run.pieces
        yield run._replace(pieces=pieces, kind="quote" if is_quoted else run.kind)
        at += len(own) + 2


def _as_lines(source: str, run: Run) -> str:
    """The run's text, with a line break for each space that stands for one."""
    parts = [piece.text for piece in run.pieces]
    for number, (piece, following) in enumerate(pairwise(run.pieces)):
        gap = source[piece.start : following.start]
        if piece.text == " " and ("\n" in gap or "\r" in gap or gap.startswith("<br")):
            parts[number] = "\n"
    return "".join(parts)


def _is_conversation(text: str, turns: list[tuple[Label, int]]) -> bool:
    """Whether these are speakers, and not the terms of a glossary: some say "I", and they answer each other."""
    named = [(label, end) for label, end in turns if label.speaker and label.shape]
    names = [label.speaker or "" for label, _ in named]
    personal = _first_person_speakers(text, named)
    if len(set(names)) < 2 or not personal:
        return False
    if all(label.shape and label.shape.is_stamped for label, _ in named):
        return True
    are_full_names = all(" " in name and name.istitle() and name.replace(" ", "").isalpha() for name in names)
    return (_answer_each_other(named) and 4 * len(personal) >= len(set(names))) or (
        are_full_names and len(personal) > 1
    )
