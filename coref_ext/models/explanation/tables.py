"""An explanation as tables, one for each mention, in plain text or in HTML."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from statistics import fmean
from textwrap import wrap
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from coref_ext.models.explanation.result import Candidate, ExplainedMention, Explanation, Place, Settings

NOTEBOOK_MENTIONS = 200  # a book's would hang the browser
NAME_CHARACTERS = 28
LINE_CHARACTERS = 100
WEAKEST_EDGE = 0.005  # a lighter one would print as 0.00

# The columns in order, and what each means. A model shows those that it has figures for.
LEGEND = {
    "s_m(i)": "how much the span i looks like a mention (Lee eq. 3)",
    "s_m(j)": "the same for the candidate antecedent j",
    "priors": "learned scores for simple features of the pair, such as its distance",
    "s_c": "the cheap, coarse score of the pair (Lee eq. 9). The sum so far chose the candidates",
    "(s_c)": "the coarse score, which in this model only helps to choose the candidates, and is not added",
    "s_a": "the fine score of the pair (Lee eq. 4)",
    "(s_a)": "the fine score of the pair (Lee eq. 4) before refinement, which is not added",
    "(s_a')": "the fine score after refinement, which is not added",
    "s_a'": "the fine score after refinement",
    "mean": "the mean of the fine scores of all passes, which this model adds in their place",
    "s": "the score s(i, j) (Lee eq. 10): the sum of the columns before it that are not in brackets. "
    "A span's first-order choice is its highest s above {floor}",
    "P": "the probability (Lee eq. 1): a softmax of s / {temperature} over no link and all candidates, shown or not",
    "k": "the sibling: the last span before i that links to j too",
    "sibling": "the sibling term, for how well i and k go together under j (GNNCR eq. 10)",
    "next": "how i would change the sibling term of the next span that links to j",
    "gain": "{gamma} * {shifted} + sibling + next. Second-order decoding takes the highest gain. It leaves out a link "
    "that scores far below the best, whose gain is blank",
}
EDGES = "refinement mixes other spans' vectors into that of i, in these shares (Lee eq. 6, GNNCR eq. 3)"


class Section(NamedTuple):
    """What is shown of one mention."""

    heading: str
    rows: list[list[str]]  # the header first. A row starts with its candidate.
    chosen: int | None  # the row of the decoder's choice
    notes: list[str]


def as_text(explanation: Explanation) -> str:
    """The legend, and then each mention's table. The user's text is quoted, with control characters escaped."""
    from rich.cells import cell_len  # prediction imports this file, and need not wait for Rich

    columns = _columns(explanation)
    lines = _summary(explanation) + [""] * bool(columns)
    for name, meaning in _legend(explanation, columns):
        lines += wrap(meaning, LINE_CHARACTERS, initial_indent=f"  {name:9}", subsequent_indent=" " * 11)
    for mention in explanation.mentions:
        heading, rows, chosen, notes = _section(explanation, mention, columns)
        lines += ["", heading]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for number, row in enumerate(rows):
            gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
            cells = [row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]
            lines.append(("> " if number == chosen else "  ") + "  ".join(cells).rstrip())
        lines += [f"  {note}" for note in notes]
    return "\n".join(lines)


def as_html(explanation: Explanation) -> str:
    """The same for a notebook, which lends its own styles."""
    columns, shown = _columns(explanation), explanation.mentions[:NOTEBOOK_MENTIONS]
    legend = (f"<li><b>{escape(name)}</b>: {escape(text)}</li>" for name, text in _legend(explanation, columns))
    parts = [f"<p>{escape(' '.join(_summary(explanation)))}</p><ul>{''.join(legend)}</ul>"]
    for mention in shown:
        heading, rows, chosen, notes = _section(explanation, mention, columns)
        parts.append(f"<h4>{escape(heading)}</h4><table>")
        for number, row in enumerate(rows):
            tag, style = "td" if number else "th", ' style="font-weight: bold"' * (number == chosen)
            cells = ["&gt;" * (number == chosen), *map(escape, row)]
            parts.append(f"<tr{style}>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>")
        parts.append(f"</table><p>{'<br>'.join(map(escape, notes))}</p>")
    if more := len(explanation.mentions) - len(shown):
        parts.append(f"<p>{more:,} more mentions are in <code>print</code> and <code>to_json</code>.</p>")
    # These classes keep Jupyter from reading "$5 or $6" as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _summary(explanation: Explanation) -> list[str]:
    counts = f"Mentions: {len(explanation.mentions):,}. Entities: {len(explanation.entities):,}."
    if explanation.spans_left_out:
        counts += f" Other kept spans, which --all-spans or all_spans=True shows: {explanation.spans_left_out:,}."
    reading = "A span is followed by the numbers of its words. > marks the decoder's choice."
    return [counts, reading] if explanation.mentions else [counts]


def _columns(explanation: Explanation) -> list[str]:
    settings = explanation.settings
    used = {name for one in explanation.mentions for own in one.candidates for name in _cells(settings, one, own)}
    return [name for name in LEGEND if name in used]


def _legend(explanation: Explanation, columns: list[str]) -> list[tuple[str, str]]:
    settings, has_edges = explanation.settings, any(mention.edges for mention in explanation.mentions)
    floor = settings.link_threshold
    shifted = f"(s {'-' if floor > 0 else '+'} {abs(floor):g})" if floor else "s"
    values = {"floor": f"{floor:g}", "shifted": shifted, "temperature": settings.temperature, "gamma": settings.gamma}
    return [(name, LEGEND[name].format(**values)) for name in columns] + [("edges", EDGES)] * has_edges


def _cells(settings: Settings, mention: ExplainedMention, candidate: Candidate) -> dict[str, str]:
    """A candidate's figures, by column."""
    figures = {"s_m(i)": mention.s_m, "s_m(j)": candidate.s_m, "priors": candidate.priors, "s_c": candidate.s_c}
    figures |= {"(s_c)": candidate.selection, "s": candidate.score, "P": candidate.probability}
    if len(s_a := candidate.s_a) == 1:
        figures["s_a"] = s_a[0]
    elif s_a and settings.average_passes:
        figures |= {"(s_a)": s_a[0], "(s_a')": s_a[-1], "mean": fmean(s_a)}
    elif s_a:
        figures |= {"(s_a)": s_a[0], "s_a'": s_a[-1]}
    cells = {}
    if siblings := candidate.siblings:
        figures["gain"] = siblings.gain
        if siblings.previous:
            figures["sibling"], cells["k"] = siblings.term, _name(siblings.previous, NAME_CHARACTERS // 2)
        if siblings.next:
            figures["next"] = siblings.next_change
        cells = dict.fromkeys(("sibling", "next"), "") | cells  # `gain` is their sum, so the legend needs both
    return cells | {name: f"{value:z.2f}" for name, value in figures.items() if value is not None}


def _section(explanation: Explanation, mention: ExplainedMention, columns: list[str]) -> Section:
    before, after = mention.context
    context = f"{before} [{_shortened(mention.place.text)}] {after}".strip()
    entity = "no entity"
    if mention.entity is not None:
        entity = f"entity {mention.entity}, {_shortened(explanation.entities[mention.entity])!r}"
    rows, chosen = [], None
    if mention.candidates:
        no_link = {"s": "0.00", "P": f"{mention.no_link_probability:.2f}", "gain": "0.00"}
        named = [(_name(one.place), _cells(explanation.settings, mention, one)) for one in mention.candidates]
        rows = [["candidate j", *columns]]
        rows += [[name, *(cells.get(key, "") for key in columns)] for name, cells in [*named, ("no link", no_link)]]
        chosen = 1 + [*(one.place for one in mention.candidates), None].index(mention.decoded)
    return Section(f"{_name(mention.place)} in {context!r}: {entity}", rows, chosen, list(_notes(mention)))


def _notes(mention: ExplainedMention) -> Iterator[str]:
    """The edges, and each stage that changed the link."""
    if mention.s_m is None:
        yield "The model did not keep this span: the entity builder added it."
    elif not mention.candidates:
        yield f"s_m(i) is {mention.s_m:z.2f}. It has no candidates."
    for number, edges in enumerate(mention.edges, start=1):
        shares = (
            f"{edge.weight:.2f} from {'itself' if edge.place == mention.place else _name(edge.place)}"
            for edge in edges
            if edge.weight >= WEAKEST_EDGE or edge is edges[0]
        )
        yield f"Strongest edges{f' in round {number}' * (len(mention.edges) > 1)}: {', '.join(shares)}."
    if mention.unrefined != mention.first_order:
        yield f"Refinement changed its best choice from {_name(mention.unrefined)} to {_name(mention.first_order)}."
    if mention.first_order != mention.decoded:
        yield f"Second-order decoding changed its choice from {_name(mention.first_order)} to {_name(mention.decoded)}."
    if mention.builder in ("refused", "moved"):
        yield f"The entity builder did not follow the link to {_name(mention.decoded)}."
    for join in mention.joins:
        target = "a name from outside the text" if join.place is None else _name(join.place)
        reason = f", by the rule {join.rule}" if join.rule else ""
        yield f"The entity builder {'also ' * (mention.builder == 'kept')}joined it to {target}{reason}."


def _name(place: Place | None, characters: int = NAME_CHARACTERS) -> str:
    """Such as "'the race' 4-5"."""
    if place is None:
        return "no link"
    first, last = place.span
    return f"{_shortened(place.text, characters)!r} {first}{f'-{last}' * (last > first)}"


def _shortened(text: str, characters: int = NAME_CHARACTERS) -> str:
    text = " ".join(text.split())
    return text if len(text) <= characters else text[: characters - 3] + "..."
