"""For each format: no edits give the input back, and edits leave the structure that a second parser finds.

In a template, PRO is a pronoun of the prose, and each "she" is somewhere that must never change.
"""

import html
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from webvtt import WebVTT

from coref_ext.document import Span
from coref_ext.entities.grouping import Grouping, Join, Name
from coref_ext.errors import InputError
from coref_ext.formats.json.lines import document_from_json, document_to_json
from coref_ext.markup.reading import FORMATS, read_text
from coref_ext.resolution import Resolution

TAME = ["Mara", "Zoë O'Neil", "Smith & Sons"]
NAMES = [*TAME, "A*B*C", "<Acme>", "_x_", "[Q](r)", "a|b", "`t`", "# One", "1. FC", "- X", "Yahoo!", "R&amp;D", "a\\*"]


def joined(parts, separator):
    return st.lists(parts, min_size=1, max_size=4).map(separator.join)


def filled(frames, content):
    return st.builds(lambda frame, text: frame.replace("@", text), st.sampled_from(frames), content)


def sentences(*fragments):
    return joined(st.sampled_from(["PRO won.", "Then PRO left.", "Café 🙂 shut.", *fragments]), " ")


MARKDOWN_LINE = sentences(
    *["**PRO** ran.", "_PRO_ ran.", "~~PRO ran~~.", "See `she` go.", "See ``a ` she`` go.", "A &amp; \\* B."],
    *['[Then PRO ran](/she "she").', "![she](she.png)", "<https://a.b/she>", '<i title="she">PRO ran</i>.'],
    *["See [she] go.", "<!-- she --> ".join("AB"), "See <code>she</code> go.", "See https://a.b/she now."],
    *["See {a(she => ({she}))} go.", "See [[she]] go."],
).filter(lambda line: not line.startswith("<i"))
MARKDOWN = joined(
    filled(
        ["@", "@\n@", "> @\n> @", "- @\n  @\n-\t@", "1. > @\n@", "| a | b |\n|-|-|\n| @ | c\\|d @ |", "@  \n   @"],
        MARKDOWN_LINE,
    )
    | st.sampled_from(["# Title", "```\nshe\n\nshe\n```", "# A\n\n    she", '<p id="she">\n  PRO won.\n</p>']),
    "\n\n",
).map(lambda text: text + "\n\n[she]: /she")
HTML = joined(
    filled(
        [
            "<p>@</p>",
            "<p class=she>@",
            "<ul><li>@<li>@</ul>",
            "<table><tr><td>@</td></tr></table>",
            "<div>@<br>@</div>",
        ],
        sentences("<b>PRO</b>\nran.", "<a href='she>'>PRO ran</a>.", "See <code>she</code> go.", "A&nbsp;&amp; B."),
    )
    | st.sampled_from(["<script>she<b</script>", "<pre>she</pre>", "<!-- she -->", "<textarea>she</textarea>"]),
    "\n",
)
TEXT = joined(
    filled(["@", "@\n@", "> @\n> @", "- @\n- @", "  @"], sentences("_PRO_ ran.", "See `she` go.", "An oppor-\ntunity."))
    | st.sampled_from(["Early Life", "```py\nshe\n```"]),
    "\n\n",
)
TRANSCRIPT = joined(filled(["Al: @", "[09:01] <she> @", "Bo (she): @\n@", "Cy  0:03\n@"], sentences()), "\n")
CUE_TEXT = sentences("<i>PRO</i> ran.", "So\nPRO ran.", "[she sighs]")
WEBVTT = joined(
    filled(["she\n00:01.000 --> 00:02.000\n@", "NOTE she\n\n00:01.000 --> 00:02.000 line:0\n<v she>@"], CUE_TEXT),
    "\n\n",
).map("WEBVTT she\n\n".__add__)
SUBRIP = joined(filled(["1\n00:00:01,000 --> 00:00:02,000\n@"], CUE_TEXT), "\n\n")


class Events(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.events = []
        for kind in ("starttag", "endtag", "data", "comment"):
            setattr(self, f"handle_{kind}", lambda *parts, kind=kind: self.events.append((kind, *parts)))
        self.feed(page)
        self.close()


def parse_html(text):
    return Events(text).events


def parse_markdown(text):
    return parse_html(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))


def parse_subtitles(text):
    cues = WebVTT.from_buffer([text], "vtt" if text.startswith("WEBVTT") else "srt")
    return [
        (cue.identifier, cue.start, cue.end, *map(html.unescape, re.split("(<[^>]*>)", cue.raw_text))) for cue in cues
    ]


def parse_lines(text):
    return [(line,) for line in text.splitlines(keepends=True)]


def with_name(document, name):
    """The rewrite in which every "she" that was read as a word is `name`."""
    spans = [Span(index, index) for index, word in enumerate(document.words) if word == "she"]
    clusters, confidences = ([spans], [[1.0] * len(spans)]) if spans else ([], [])
    joins = [Join(span, None, 1.0) for span in spans]
    grouping = Grouping(clusters, confidences, joins, {0: Name(name)} if spans else {})
    return Resolution(document, clusters, confidences, grouping=grouping).resolved


@pytest.mark.parametrize(
    ("format", "templates", "parse", "names"),
    [
        ("markdown", MARKDOWN, parse_markdown, NAMES),
        ("html", HTML, parse_html, NAMES),
        ("webvtt", WEBVTT, parse_subtitles, [*NAMES, "A --> B"]),
        ("webvtt", SUBRIP, parse_subtitles, TAME),
        ("transcript", TRANSCRIPT, parse_lines, TAME),
        ("text", TEXT, parse_lines, TAME),
    ],
    ids=["markdown", "html", "webvtt", "subrip", "transcript", "text"],
)
@settings(max_examples=60)
@given(data=st.data())
def test_edits_change_the_pronouns_and_nothing_else(format, templates, parse, names, data):
    template = data.draw(templates).replace("\n", data.draw(st.sampled_from(["\n", "\r\n"])))
    name = data.draw(st.sampled_from(names))
    source = template.replace("PRO", "she")
    document = read_text(source, format, "en")
    assert Resolution(document, [], []).resolved == source
    expected = [
        tuple(part.replace("PRO", name) if isinstance(part, str) else part for part in event)
        for event in parse(template)
    ]
    assert parse(with_name(document, name)) == expected


@pytest.mark.parametrize(
    ("name", "written"), [("{Acme}", r"\{Acme\}"), ("A {b} C", r"A \{b\} C"), ("{{x}}", r"\{\{x\}\}")]
)
def test_a_name_with_braces_is_escaped_in_markdown(name, written):
    """MDX would run what stands between bare braces as JavaScript."""
    rewritten = with_name(read_text("Then she won.", "markdown", "en"), name)
    assert rewritten == f"Then {written} won."
    assert MarkdownIt().renderInline(rewritten) == f"Then {name} won."
    assert read_text(rewritten, "markdown").as_prose.text == f"Then {name} won."


DEBRIS = [*"\n\r\t *_`[]()<>&|\\#-!~$:;\0\xa0\u2028\ufeff\xad", "\n\n", "\r\n", "it", "Al: ", "&amp;", "&notit;", "<p>"]
DEBRIS += [
    "</code>",
    "<code>",
    "```",
    "\n|-|-|\n",
    "a|b",
    "](x)",
    "<!--",
    "-->",
    "<![",
    "ab-\n",
    "0:01",
    "\n    ",
    "===",
    *["{", "}", "<A>", "</A>", "<A b={", "/>", "[[", "]]", "import 'a'", "<table>", "<sup>", "<svg>", "</>", "<?"],
]


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=150)
@given(st.lists(st.sampled_from(DEBRIS), max_size=30).map("".join))
def test_any_text_gives_words_in_order_that_slice_it(format, text):
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\n" * (format == "webvtt") + text
    try:
        document = read_text(text, format)
    except InputError:
        assert format == "webvtt"
        return
    edges = [edge for offsets in document.source.raw.offsets for edge in offsets]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    assert {edge for block in document.source.blocks for edge in block[:2]} <= set(document.sentence_bounds)
    for index, (word, (start, end)) in enumerate(zip(document.words, document.source.raw.offsets, strict=True)):
        written = text[start:end].replace("\0", "\ufffd")
        assert index in document.source.prose.fixed or word == written or "\\" in written or "&" in written
    assert document_from_json(document_to_json(document)) == document
