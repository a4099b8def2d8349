"""Transcripts inside Markdown: the sections in which people take turns get speakers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise

from coref_ext.markup.labels import Frame, Label, find_labels, turns_of
from coref_ext.markup.runs import Piece, Run, line_bounds
from coref_ext.markup.transcript import answer_each_other, first_person_speakers


def with_turns(source: str, runs: Iterable[Run]) -> Iterator[Run]:
    """The same runs, cut at speakers' labels and without them."""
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
            run = run._replace(pieces=list(_within(run.pieces, done - starts[number], end - starts[number])))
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
    personal = first_person_speakers(text, named)
    if len(set(names)) < 2 or not personal:
        return False
    if all(label.shape and label.shape.is_stamped for label, _ in named):
        return True
    are_full_names = all(" " in name and name.istitle() and name.replace(" ", "").isalpha() for name in names)
    return (answer_each_other(named) and 4 * len(personal) >= len(set(names))) or (are_full_names and len(personal) > 1)


def _within(pieces: list[Piece], start: int, end: int) -> Iterator[Piece]:
    """The pieces of the characters from `start` up to `end` of their text."""
    at = 0
    for piece in pieces:
        left, right = max(start - at, 0), min(end - at, len(piece.text))
        at += len(piece.text)
        if left < right and not piece.is_code and piece.is_verbatim:
            yield piece._replace(text=piece.text[left:right], start=piece.start + left, end=piece.start + right)
        elif left == 0 < right:
            yield piece
