import json

import pytest

from coref_ext.document import Block, CastMember, Span
from coref_ext.errors import InputError
from coref_ext.formats.json.lines import document_from_json, document_to_json
from coref_ext.markup import html
from coref_ext.markup.editing import is_editable
from coref_ext.markup.files import format_of
from coref_ext.markup.reading import FORMATS, read_text
from coref_ext.resolution import Resolution
from coref_ext.text.names import as_read


def shown(text, format="text"):
    """Each block as "kind: words", with the speaker in place of the kind where there is one."""
    document = read_text(text, format)
    speakers = document.speakers or [None] * len(document.words)
    blocks = ((speakers[start] or kind, document.words[start:stop]) for start, stop, kind in document.source.blocks)
    return " | ".join(f"{label}: {' '.join(words)}".removeprefix("paragraph: ") for label, words in blocks)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CHAPTER II.\n\nHale left.", "heading: CHAPTER II . | Hale left ."),
        ("Chapter 3. In which he falls\n\nHale fell.", "heading: Chapter 3 . In which he falls | Hale fell ."),
        ("Nora Quill\nQuill was born in Cork.", "heading: Nora Quill | Quill was born in Cork ."),
        ("She won.\nEarly life\nShe was born in Cork.", "She won . | heading: Early life | She was born in Cork ."),
        ("How it works\n\nIt hums.", "heading: How it works | It hums ."),
        ("Use\n===\nit hums\n## Care\nOil it.", "heading: Use | it hums | heading: Care | Oil it ."),
        ("== Life ==\nHe ran.", "heading: Life | He ran ."),
        ("Storm Ends\nBy Ann Lowe\n\nKim left.", "heading: Storm Ends | byline: By Ann Lowe | Kim left ."),
        (
            "Dear Tom,\nit came.\n\nKind regards,\nMara Voss\nHead of Sales",
            "Dear Tom , | it came . | signature: Kind regards , | signature: Mara Voss | signature: Head of Sales",
        ),
        ("Bring:\n- tea\n2. Milk", "Bring : | item: - tea | item: 2 . Milk"),
        ("Priya: i did\nMarcus: so did I", "Priya : i did | Marcus : so did I"),
        ("Why not?\n~~~~~~~~\nIt hums.", "heading: Why not ? | It hums ."),
        ("Kim is out as mayor\nBy Ann Lowe\n\nShe left.", "Kim is out as mayor | byline: By Ann Lowe | She left ."),
        ("Subject: Tea\nHi Bo,\nIt is late.", "Subject : Tea | Hi Bo , | It is late ."),
        (f"Awards received\nShe won{' a prize' * 9}.", f"Awards received | She won{' a prize' * 9} ."),
        # None of these has a heading.
        ("She met\nMara at the\r\nStation.", "She met Mara at the Station ."),
        ("Mara said she won\n\nTom ran", "Mara said she won | Tom ran"),
        ("The Reverend Josiah Hale and Mrs. Margaret\nHale came to Leeds in the spring of it.", None),
        ("They were all waiting for Mr.\nHale.", "They were all waiting for Mr. Hale ."),
        ("Mara Voss", "Mara Voss"),
        ("\x1b[1;31mMara\x1b[0m left.", "Mara left ."),
        ("Run:\n```sh\nfor it in x\n\nit\n```\nIt ends.", "Run : | It ends ."),
        ("Use:\n\n    for it in x:\n        print(it)\n\n~~~\nit\n~~~\n<code>it</code>", "Use : | `it`"),
        ("She left.\n\n~~~\n\n    He came[1].\n\n~~~\n\nNo.", "She left . | He came [ 1 ] . | No ."),
        ("Call `it`, **not** [_it_](/it/).", "Call `it` , not it ."),
        ("`Yes,' he said, `it is 2*3*4.'", "` Yes , ' he said , ` it is 2*3*4 . '"),
        ("a well-\nknown oppor-\ntunity, pre-\nand post-war", "a well - known opportunity , pre- and post-war"),
        ("a sea-\nfog, and a sea-fog", "a sea - fog , and a sea - fog"),
    ],
)
def test_plain_text(text, expected):
    assert shown(text) == (expected or " ".join(read_text(" ".join(text.split())).words))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\ntitle: it\n\nby: her\n---\n# The *Mill*\nIt ran.", "heading: The Mill | It ran ."),
        ("a\n{% highlight py %}\nit\n\nit\n{% endhighlight %}\nb", "a | b"),
        ("+++\ntitle = 'it'\n+++\nIt ran.", "It ran ."),
        ("Life\n----\n**Work**\n\nShe ran.", "heading: Life | heading: Work | She ran ."),
        ("> a\nb\n> - c\n>   d", "quote: a b | item: c d"),
        ("a\n\n    it\n\n~~~\nit\n~~~\n- ```\n  it\n  ```", "a"),
        ('[a](/it "it") ![it](it) <https://a.b/it> [b][it]\n\n[it]: /it', "a `https://a.b/it` b"),
        ("`it` <kbd>it</kbd> $f(it)$ {{ it }} $5 or $6", "`it` `it` `$f(it)$` `{ … }` $ 5 or $ 6"),
        ("a&nbsp;&amp; \\*b 2 * 3 ~~c~~<br>d[^1] <!-- it -->", "a & * b 2 * 3 c d"),
        ("| it | a\\|b |\n|-|-|\n| it | it |", "heading: it | heading: a | b | cell: it | cell: it"),
        ('<p lang="it">\n  a &lt; <code>it</code>\n</p>', "a < `it`"),
        ("<details>\nCall `it` or {it}.\n</details>", "Call `{ … }` or `{ … }` ."),
        (
            "[[Al Roy]]'s [[A/B c#it]] [[it|Bo]] ![[it.png]] [[#Life]] [[1]](/it)",
            "Al Roy 's B c Bo Life [ 1 ]",
        ),
        ("| a |\n|-|\n| [[it\\|Bo]] |", "heading: a | cell: Bo"),
    ],
)
def test_markdown(text, expected):
    assert shown(text, "markdown") == shown(text.replace("\n", "\r\n"), "markdown") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<title>it</title><style>it{}</style><h1>Life</h1>She\n\nran<script>it<b</script>", "heading: Life | She ran"),
        ("<ul><li>a<li><p>b</ul>c<table><tr><th>d<td>e</table>", "item: a | item: b | c | heading: d | cell: e"),
        ("<p>It&#39;s <b>A</b>&amp;B<sup>1</sup> <img alt='it'> AT&T", "It 's A&B AT&T"),
        ("a <code><span>it</span></code><pre>it</pre><!-- it -->b<br>c<br> <br>d", "a `it` | b c | d"),
        ('<nav>it</nav><dt class="sig">f(<em>it</em>)</dt><dd>a</dd>', "a"),
        ("<![if x]>a<![odd b]> 1 < 2 <a href='it", "a 1 < 2"),
        ("fish &", "fish &"),
        ("<p>a<sup>1</p><p>b<sup>2<p>c", "a | b | c"),
        ("<p>a <code>it</p><p>b <b>c</b> <code>it</code> d", "a `it` | b c `it` d"),
        ("<div>a <kbd>it<p>b</p>c</div>", "a `it` | b | c"),
        ("<ul><li><code>it<li>a</ul><table><td><tt>it<td>b</table>", "item: `it` | item: a | cell: `it` | cell: b"),
        ("<p><b>a<sup>1</b> b <ruby>c<rp>(<rt>it<rp>)</ruby> d", "a b c d"),
        ("<p>a <code>it<div>it</div></code> b", "a `itit` b"),
        ("<div><nav><a>it</div><div><pre>it</div>a<button>it<p>b", "a | b"),
        ("<dl><dt class=sig>it<dd>a</dl><div class=sig>b</div>", "a | b"),
        ("<span class=highlight>a</span> b<div class=highlight><p>c</p><pre>it</pre></div>", "a b | c"),
        ('<head><script src="it"/><title/></head><p>a <code/>b<br/>c <svg><title>it</title></svg> d', "a b c d"),
        ("<p><![if !supportLists]>o <![endif]>a <st1:City>b</st1:City> c<o:p></o:p><xml><o:a>it</o:a></xml>", "a b c"),
        ("<table><tr><td>a</td></tr><b>b</b> c</table>", "cell: a | b c"),
        ("<div>" * 5000 + "<p>a <code>it</code> b<pre>it</pre><script>it</script>", "a `it` b"),
    ],
    ids=lambda text: text[:60],
)
def test_html(text, expected):
    assert shown(text, "html") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<p>a<div lang="es"><p>b<p lang="">c<p xml:lang="pt-BR">d</div>e', [None, "es", None, "pt-BR", None]),
        ("<html lang=de><p><span lang=EN-US>Al left</span>.<p>b", ["EN-US", "de"]),
        ("<p lang=es>a<p>b", ["es", None]),
    ],
)
def test_a_block_has_the_language_in_force(text, expected):
    assert [run.language for run in html.read(text)] == expected


def test_a_phrase_in_another_language_is_not_edited():
    document = read_text("<p>Al said <span lang=en-GB>he</span> wrote <i lang=es>he</i> there.", "html")
    assert [is_editable(document, Span(index, index)) for index in (2, 4)] == [True, False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a {x.map(it => ({it}))} b {'}' + it} c {it || `} ${`${it}`} it`} d", "a X b X c X d"),
        ("a {it &&\n  it} b {/* it's } */} c{' '}d {x.split(/}/, it)}", "a X X b c d X"),
        ("{x.map(it => {\n  // it's }\n\n  return <li>It's {it}</li>\n})}\n\na", "X X | X X | a"),
        ("import {\n  it,\n\n  he\n} from 'x'\nimport it from 'it'\n\n# a\nimport 'it'\n\nb", "heading: a | b"),
        ("export function A(it) {\n  it()\n\n  return it\n}\n\nexport const b = `\n\nit\n`\n\na", "a"),
        ("export const a = [\n  it,\n\n  it,\n]\n\nexport {it}\n\na", "a"),
        ("<A b={[\n\n  {it: 'it'},\n]} c=\"it > it\"\n  {...it} />\n\na <B c={() => it}>b</B>, c", "a b , c"),
        (
            "<Tabs>\n  <Tab a='it'>\n    a *b* `it`\n\n    ```\n    it {\n    ```\n    c\n  </Tab>\n</Tabs>",
            "a b `it` | c",
        ),
        ("<div onClick={() => it}>\n    a {it}\n</div>\n\n<>b</>", "a X | b"),
        ("<CodeBlock>\nit\n\nit\n</CodeBlock>\n\na <Code>it</Code> <A.b>b</A.b><Td>c</Td>", "X X | X X | a X b c"),
        ("| a |\n|-|\n| {it || it} b |", "heading: a | cell: X b"),
        ("> a {it +\n> it} b", "quote: a X X b"),
        # None of these is JavaScript.
        ("a \\{b} `{` c `}` d {e\n\nf} g", "a { b } `{` c `}` d { e | f } g"),
        (
            "We may\nexport default values.\n\nimport duties rose.",
            "We may export default values . | import duties rose .",
        ),
        ("    if it {\n\na\n\n    }\n    <App>\n      it\n    </App>", "a"),
        ("```\n{\n```\na\n```\n}\n```", "a"),
        ("See {ref}`it` now", "See `it` now"),
        ("A List<String> b\n\n    it", "A List b"),
    ],
)
def test_mdx(text, expected):
    assert shown(text, "markdown") == shown(text.replace("\n", "\r\n"), "markdown") == expected.replace("X", "`{ … }`")


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("<!-- saved from url -->\n<html><p>a", "html"),
        ("<p>Al left.</p>\n", "html"),
        ('<div align="center">a</div>\n\n```\nit\n```\n\n<br>', "markdown"),
        ("---\r\ntitle: Al said he won\r\n---\r\nIt ran.", "markdown"),
        ("import A from './a'\n\n<A b={it} />", "markdown"),
        ("---\nAl left.", "text"),
    ],
)
def test_a_text_that_opens_with_markup_has_its_format(text, format):
    assert format_of(text) == format


@pytest.mark.parametrize(
    "text",
    [
        "Priya: I won.\nMarcus: You did.",
        "[09:01] <Priya> I won.\n[09:02] <@Marcus> You did.",
        "00:01:02 Priya: I\nwon.\n\n00:01:09 Marcus: You did.",
        "Priya (00:01): I won.\nMarcus (guest): You did. [00:02]",
        "**Priya:** I won.\n\n**Marcus**: You did.",
        "12/31/20, 9:01\u202fPM - Priya: I won.\r\n[1/1/21, 9:02:03 AM] Marcus: You did.",
        "Priya  0:03\nI won.\n\nMarcus — Today at 9:01 AM\nYou did.",
        "09:01:02 From Priya to Everyone:\n\tI won.\n09:01:05 From Marcus : You did.",
    ],
)
def test_each_style_of_transcript_gives_the_same_turns(text):
    assert shown(text, "transcript") == "Priya: I won . | Marcus: You did ."
    assert format_of(text) == "transcript"


def test_not_every_colon_follows_a_speaker():
    text = "Date: 1 May\nDr. Lee: I think\nthe point is: we won.\nNote: late\n[09:02] *** al joined\nBo: Yes."
    assert shown(text, "transcript") == (
        "Date : 1 May | Dr. Lee: I think the point is : we won . | Dr. Lee: Note : late | *** al joined | Bo: Yes ."
    )


@pytest.mark.parametrize(
    "text",
    [
        "Name: Ann\nAge: 3\nName: Bo\nAge: 4",
        "From: Ann\nTo: Bo\nSubject: Hi\n\nI won, and you lost.",
        "Hale had two rules, and I kept both.\nThey were hard.\n\nFirst: be early.\nSecond: be brief.\n\nHe left.",
    ],
)
def test_fields_and_prose_are_not_taken_for_transcripts(text):
    assert format_of(text) == "text"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "WEBVTT\n\nNOTE it\n\nit\n00:01.000 --> 00:02.000 align:start\n<v.loud Al B>I <i>won</i> &amp;\n\n"
            "00:02.000 --> 00:03.000\n<v Al B>it</v> <v Bo>Yes<00:02.500><c>.</c>",
            "Al B: I won & it | Bo: Yes .",
        ),
        ("WEBVTT\n\n1\n00:01.000 --> 00:02.000\nAl B: I won\n\n2\n00:02.000 --> 00:03.000\nAl B: 2", "Al B: I won 2"),
        (
            "\n1 \r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}Mara left and\r\n\r\n"
            "2\r\n00:00:03,000 --> 00:00:04,000\r\n<i>she ran.</i> [music]\r\n- Did she?\r\n- TOM: Yes.\r\n",
            "turn: Mara left and she ran . | turn: Did she ? | TOM: Yes .",
        ),
    ],
)
def test_subtitles(text, expected):
    assert shown(text, format_of(text)) == expected


@pytest.mark.parametrize(
    ("text", "format", "name", "editable"),
    [
        ("The **blue\ndevices** hum", "markdown", "The blue devices", False),
        ("Smith &amp; Sons opened", "html", "Smith & Sons", True),
        ("> The old\n> mill ran", "text", "The old mill", False),
        ("The `Client` class ran", "markdown", "The Client class", False),
        ("[The old mill] ran\n\n[the old mill]: /a", "markdown", "The old mill", False),
        ("[The old mill](/a) ran", "markdown", "The old mill", True),
        ("[[The old mill]] ran", "markdown", "The old mill", False),
        ("See https://a.b/it now", "text", "See https://a.b/it now", False),
        ("Call it() now", "text", "Call it(", False),
    ],
)
def test_a_name_has_no_markup_and_no_edit_covers_any(text, format, name, editable):
    document = read_text(text, format)
    assert (as_read(document, Span(0, 2)), is_editable(document, Span(0, 2))) == (name, editable)


@pytest.mark.parametrize(
    ("format", "image"),
    [("text", "data:image/png;base64,{}"), ("markdown", "![](data:;base64,{})"), ("html", '<img src="data:,{}">')],
)
def test_an_embedded_image_is_passed_over(format, image):
    line = {"text": f"Mara left. {image.format('iT/+' * 50_000)} She ran.", "format": format}
    document = document_from_json(line)
    assert document.sentences == [["Mara", "left", "."], ["She", "ran", "."]]
    assert document.text_of(Span(3, 5)) == "She ran."


@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_text_has_no_words(format):
    assert read_text("", format).words == read_text("\ufeff \n", format).words == []


LINE = {
    "text": "# Life\n\nA &amp; B won `x`. <b>It</b> grew.\n\n<p>It fell.</p>",
    "format": "markdown",
    "characters": [{"name": " Emma  Woodhouse", "aliases": ["Emma", "Emma"]}, "Bo", {"name": "Al", "aliases": None}],
}


def test_layout_and_cast_survive_json_and_excerpts():
    document = document_from_json(LINE)
    assert document.cast == [CastMember("Emma Woodhouse", ("Emma",)), CastMember("Bo"), CastMember("Al")]
    part = document.excerpt(7, 12)
    assert (part.source.blocks, part.cast, part.source.format) == (
        [Block(0, 3), Block(3, 5)],
        document.cast,
        "markdown",
    )
    for one in document, part:
        assert document_from_json(json.loads(json.dumps(document_to_json(one)))) == one


def test_a_predicted_line_with_markup_reads_back():
    document = document_from_json(LINE)
    line = Resolution(document, [[Span(1, 3), Span(7, 7)]], [[1, 1]]).to_json() | {"format": "markdown"}
    assert document_from_json(line).text_of(Span(1, 3)) == "A &amp; B"
    assert document_from_json(line, gold=False).source.prose == document.source.prose


def test_spans_with_no_format_count_every_word_of_the_text():
    line = {"text": "> Mara said **she** won.", "clusters": [[[1, 1], [4, 4]]]}
    document = document_from_json(line)
    assert [document.text_of(span) for span in document.clusters[0]] == ["Mara", "she"]
    assert document_from_json(line, gold=False).words == document.words


def test_utterances_take_a_format():
    utterances = [{"speaker": "Al", "text": "I **won**\n\n    it"}, {"speaker": "Bo", "text": "`it`"}]
    document = document_from_json({"utterances": utterances, "format": "markdown"})
    assert (document.words, document.speakers) == (["I", "won", "`it`"], ["Al", "Al", "Bo"])
    assert document.text_of(Span(2, 2)) == "`it`"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"format": "markdwon"}, "unknown format 'markdwon': did you mean 'markdown'"),
        ({"format": 1}, "'format' must be a string"),
        ({"format": "webvtt"}, "subtitles must start with WEBVTT"),
        ({"characters": "Emma"}, "'characters' must be a list"),
        ({"characters": [{"aliases": []}]}, r"'characters\[0\]' must be an object with 'name'"),
        ({"characters": [{"name": " "}]}, r"'characters\[0\].name' must be a name"),
        ({"characters": [{"name": "A", "aliases": "B"}]}, r"'characters\[0\].aliases' must be a list"),
        ({"characters": [{"name": "A", "alias": ["B"]}]}, "did you mean 'aliases'"),
        ({"characters": ["Al", {"name": "B", "aliases": ["al"]}]}, r"names both 'characters\[0\]' and"),
        ({"text": None, "sentences": [["a", "b"]], "blocks": [{"start": 0, "stop": 1, "kind": ""}]}, "sentence ends"),
        ({"text": None, "tokens": ["a"], "blocks": []}, "covers 0 words, but the document has 1"),
    ],
)
def test_a_mistake_on_a_line_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        document_from_json({"text": "Hi.", **keys})


@pytest.mark.parametrize("opening", [".. code-block:: python", "For example::"])
def test_restructured_texts_code_is_not_prose(opening):
    document = read_text(f"Mara won.\n\n{opening}\n\n   Tom said he lost\n\nShe left.\n")
    assert ("Tom" in document.words, "She" in document.words) == (False, True)
