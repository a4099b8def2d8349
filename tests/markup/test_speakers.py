"""Who speaks, in the exports of meetings and chats, in subtitles, in Markdown and in pasted mail."""

from itertools import groupby

import pytest

from coref_ext.markup.files import format_of
from coref_ext.markup.reading import read_text, read_utterances


def turns(text, format=None):
    """Each stretch of one speaker as "name: words", with "?" for none."""
    document = read_text(text, format or format_of(text))
    speakers = document.speakers or [None] * len(document.words)
    spoken = groupby(zip(speakers, document.words, strict=True), key=lambda pair: pair[0])
    return [f"{name or '?'}: {' '.join(word for _, word in words)}" for name, words in spoken]


EXPORTS = {
    "colon": "{name}: {words}\n",
    "bold": "**{name}:** {words}\n\n",
    "timed": "[00:0{n}:10] {name}: {words}\n",
    "time after name": "{name} (00:0{n}:10):\n{words}\n\n",
    "teams": "{name}   0:0{n}\n{words}\n\n",
    "teams, close": "{name} 0:0{n}\r\n{words}\r\n",
    "teams, web": "{name}\n0 minutes {n} seconds0:0{n}\n{name} 0 minutes {n} seconds\n{words}\n",
    "teams, old": "0:0:{n}.0 --> 0:0:{n}.250\n{name}\n{words}\n\n",
    "teams, old and close": "00:00:0{n}.000 --> 00:00:0{n}.250\n{name}\n{words}\n",
    "teams, chat": "[3/12 10:0{n} AM] {name}\n{words}\n\n",
    "teams, vtt": "a1-b2/{n}-0\n00:00:0{n}.000 --> 00:00:0{n}.900\n<v {name}>{words}</v>\n\n",
    "zoom, vtt": "{n}\n00:00:0{n}.000 --> 00:00:0{n}.900\n{name}: {words}\n\n",
    "zoom, captions": "[{name}] 10:02:0{n}\n{words}\n\n",
    "zoom, chat": "2024-03-12 10:02:0{n} From {name} to Everyone:\n\t{words}\n\n",
    "zoom, private": "10:02:0{n} From  {name}  To  Al Roe(Direct Message):\n\t{words}\n",
    "zoom, old chat": "10:02:0{n}\t From {name} : {words}\r\n",
    "zoom, cloud chat": "00:02:0{n}\t{name}:\t{words}\n",
    "meet, vtt": "00:00:0{n}.000 --> 00:00:0{n}.900\n({name})\n{words}\n\n",
    "meet, sbv": "00:00:0{n}.000,00:00:0{n}.900\n{name}: {words}\n\n",
    "meet, chat": "{name}\n10:0{n} AM\n{words}\n",
    "slack": "{name}\n  10:0{n} AM\n{words}\n\n",
    "slack, one line": "{name}  [10:0{n} AM]\n{words}\n",
    "discord": "{name} — 03/12/2024 10:0{n} AM\n{words}\n",
    "telegram": "{name}, [12.03.2024 10:0{n}]\n{words}\n\n",
    "android": "12/03/2024, 10:0{n} - {name}: {words}\n",
    "android, 12 hours": "3/12/24, 9:0{n}\u202fp.m. - {name}: {words}\n",
    "android, French": "12/03/2024 à 10:0{n} - {name}: {words}\n",
    "android, Finnish": "12.3.2024 klo 10.0{n} - {name}: {words}\n",
    "android, German": "12.03.24, 2:0{n} nachm. - {name}: {words}\n",
    "ios, Chinese": "[2024/3/12 下午2:02:0{n}] {name}: {words}\n",
    "ios": "[12.03.24, 10:02:0{n}] {name}: {words}\r\n",
    "ios, copied": "[10:0{n} pm, 12/03/2024] {name}: {words}\n",
}
NAMES = {
    "Lena Ortiz (Guest)": "Lena Ortiz",
    "Lena Ortiz (she/her)": "Lena Ortiz",
    "Lena Ortiz | Acme": "Lena Ortiz",
    "Lena Ortiz - Sales": "Lena Ortiz",
    "Ortiz, Lena": "Lena Ortiz",
    "🌱 Lena ❤️": "Lena",
    "lena ortiz": "lena ortiz",
    "lena@example.com": "lena@example.com",
    "Lena's iPhone": "Lena's iPhone",
    "María del Carmen Ortiz de la Vega": "María del Carmen Ortiz de la Vega",
    "\u202a+1 (555) 010-0199\u202c": "+1 (555) 010-0199",
    "田中 太郎": "田中 太郎",
    "Лена": "Лена",
    "प्रिया शाह": "प्रिया शाह",
    "🦊": "🦊",
}


@pytest.mark.parametrize("export", EXPORTS)
def test_a_line_shaped_like_the_other_labels_starts_a_turn_whatever_its_name(export):
    def read(label):
        said = [("Priya Shah", "I won."), (label, "I will pay."), ("Tom Reed", "Thanks"), ("Priya Shah", "I agree.")]
        text = "".join(EXPORTS[export].format(n=n, name=name, words=words) for n, (name, words) in enumerate(said, 1))
        return turns("WEBVTT\n\n" * export.endswith("vtt") + text)

    assert {label: read(label) for label in NAMES} == {
        label: ["Priya Shah: I won .", f"{name}: I will pay .", "Tom Reed: Thanks", "Priya Shah: I agree ."]
        for label, name in NAMES.items()
    }


def cues(*texts, step=2):
    return "WEBVTT\n\n" + "".join(
        f"00:{n * step:02}.000 --> 00:{n * step + 2:02}.000\n{text}\n\n" for n, text in enumerate(texts)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "1/2/24, 10:02 - Al: I need:\nBig Eggs: I like them\n10:30 suits me\n"
            '1/2/24, 10:03 - Bo changed the subject to "Trip: I pay"\n1/2/24, 10:04 - my love: I can\n\nand I will\n'
            "1/2/24, 10:05 - Al: <Media omitted>",
            'Al: I need : | ?: Big Eggs : I like them suits me Bo changed the subject to " Trip : I pay " '
            "| my love: I can and I will",
        ),
        (
            "[1/2/24, 10:02:03] Club: \u200eYou were added\n[1/2/24, 10:02:04] ~\u202fAl: I won\n"
            "[1/2/24, 10:02:05] Bo: I lost",
            "?: Club : You were added | Al: I won | Bo: I lost",
        ),
        (
            "Weekly Sync\nMarch 12, 2024, 10:02AM\n\nAl Roe started transcription\n\n"
            "Al Roe   0:03\nI am free, say\nMaybe Tuesday 10:30\nI hope.\n\nBo Li   0:09\nI won.\n\n0:12\nI lost.",
            None,
        ),
        (
            "Al Roe\n  10:02 AM\nThanks\n10:03\nI won.\n\nBo Li\n  10:04 AM\nI lost.",
            "Al Roe: Thanks I won . | Bo Li: I lost .",
        ),
        (
            '10:02:03 From Al to Everyone:\n\tI won.\n10:02:09 From Bo to Everyone:\n\tReplying to "I won."\n\tI lost.',
            "Al: I won . | Bo: I lost .",
        ),
        ("00:00:00\n\nAl: I won.\nBo: I lost,\n00:05:00\nand I left.", "Al: I won . | Bo: I lost , and I left ."),
        (
            "Al\n:palm_tree:  10:02 AM\nI won.\n\nJira\nAPP  10:03 AM\nI shut it.\n\nBo\n  2 days ago\nI left.",
            "Al: I won . | Jira: I shut it . | Bo: I left .",
        ),
        (
            "From: Al\nSubject: Tea\n\nI won.\n\nAm 1.3.19 um 10:00 schrieb Uwe <u@example.com>:\nI lost.",
            "Al: I won . | ?: I lost .",
        ),
        ("Alex (Sales): I won.\nAlex (Legal): I lost.", "Alex (Sales): I won . | Alex (Legal): I lost ."),
        ("Al: I won.\nAl (laughs): I did.\nBo: I lost.", "Al: I won . I did . | Bo: I lost ."),
        ("Al: I won.\nTom said: I lost.\nBo: I see.", "Al: I won . | ?: Tom said : I lost . | Bo: I see ."),
        (
            "Al  0:01\n> I won.\nI doubt it.\n\nBo  0:05\nI lost.",
            "?: I won . | Al: I doubt it . | Bo: I lost .",
        ),
        (cues("<v Al>I won.</v> I lost.", "I left."), "Al: I won . | ?: I lost . I left ."),
        (cues("<v Al>I won,</v>", "<v Al>I did.</v>", "<v >I lost.</v>"), "Al: I won , I did . | ?: I lost ."),
        (cues("Al: I won.", "Bo: I lost.", "I left."), "Al: I won . | Bo: I lost . | ?: I left ."),
        (cues("TOM: I won,", "I did.", "I lost."), "TOM: I won , I did . | ?: I lost ."),
        (cues("Al: I won.", "I did.", "Bo: I lost.", "I left."), "Al: I won . I did . | Bo: I lost . I left ."),
        (
            cues("(Al Roe)\nI won.\n\n(Bo Li)\nI lost.\n-\n()\nI left."),
            "Al Roe: I won . | Bo Li: I lost . | ?: I left .",
        ),
        (cues("[Al] I won.", "[Bo] I lost. [Music]"), "Al: I won . | Bo: I lost ."),
        (cues("(Laughter)\nI won.", "(Laughter)\nI did."), "?: ( Laughter ) I won . ( Laughter ) I did ."),
        (cues("Al: I", "Al: I will", "Al: I will pay.", "Bo: I", "Bo: I see."), "Al: I will pay . | Bo: I see ."),
        (cues("we met\nin May", "in May\nand wed", "and wed\nin June"), "?: we met in May and wed in June"),
        (cues("Mara Lopez\nwon it.", "Tom Reed\nlost it."), "?: Mara Lopez won it . Tom Reed lost it ."),
        (cues("Go away.", "Go away.", step=3), "?: Go away . Go away ."),
    ],
)
def test_notices_doubts_and_cues(text, expected):
    if expected is None:
        assert [turn for turn in turns(text) if turn[0] != "?"] == ["Al Roe: I am free , say", "Bo Li: I won ."]
    else:
        assert " | ".join(turns(text)) == expected


def test_subrip_needs_no_cue_numbers():
    text = "00:00:01,000 --> 00:00:02,000\nI was born in\n1984\n\n00:00:03,000 --> 00:00:04,000\nhere."
    assert turns(text, "webvtt") == ["?: I was born in 1984 here ."]


@pytest.mark.parametrize(
    "text",
    [
        "<hr>\n<tr> <td>I won.</td>\n<hr>\n<ul>\nI lost.",
        "Monday: I ran.\nTuesday: I swam.",
        "Pros: I like the size.\nCons: I hate the price.",
        "Opening Remarks\n9:00 AM\nThe chair welcomes all.\n\nCoffee Break\n10:00 AM\nIn the hall.",
        "9:00 Welcome\n10:00 Coffee Break\n11:00 Panel",
        "From: Al Roe\nSent: Monday 9:12 AM\nTo: Bo\n\nI won.\n\nFrom: Bo\nSent: Monday 8:12 AM\nTo: Al Roe\n\nI lost.",
    ],
)
def test_diaries_programmes_and_mail_are_no_transcripts(text):
    assert format_of(text) == "text"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Al:** I *won*.\n\nI did.\n\n**Bo**: I `lost`.\n\n**Al:** I see.\n\n# End\n\nI left.",
         "Al: I won . I did . | Bo: I `lost` . | Al: I see . | ?: End I left ."),
        ("- al: I won.\n  - I doubt it.\n- bo: I lost.\n- al: I see.\n\nI wrote this.",
         "al: I won . | ?: I doubt it . | bo: I lost . | al: I see . | ?: I wrote this ."),
        ("### Al Roe (00:01)\n\nI won.\n\n### Bo Li (00:09)\n\nI lost.\n\nI did.",
         "Al Roe: I won . | Bo Li: I lost . I did ."),
        ("**Al Roe** [00:01](https://example.com/1)\\\nI won.\n\n**Bo Li** [00:09](https://example.com/9)\\\nI lost.",
         "Al Roe: I won . | Bo Li: I lost ."),
        ("> Al: I won.\r\n> Bo (Guest): I lost.\r\n> Al: I see.", "Al: I won . | Bo: I lost . | Al: I see ."),
        ("- **Speed**: I like it.\n- **Size**: I do not.", "?: Speed : I like it . Size : I do not ."),
    ],
)  # fmt: skip
def test_transcripts_inside_markdown(text, expected):
    assert " | ".join(turns(text, "markdown")) == expected


@pytest.mark.parametrize(
    "header",
    [
        "-----Original Message-----\nFrom: Haas, Ingrid\nSent: Monday, March 4, 2019 9:12 AM\nTo: Ferro, Luca;\n"
        "Roe, Al\nCc: Benning, Carl T.\nSubject: RE: Budget\n\n",
        "________________________________\r\nFrom: Ingrid Haas [mailto:ih@example.com]\r\nSent: 04 March 2019 09:12\r\n"
        "To: Luca\r\nSubject: Budget\r\n",
        "*From:* Desk <d@example.com> On Behalf Of Ingrid Haas\n\n*Sent:* Monday\n\n*Subject:* Budget\n\n",
        '---------- Forwarded message ---------\nFrom: "Haas, Ingrid" <ih@example.com>\nDate: Mon, Mar 4\nTo: Luca\n\n',
        "Begin forwarded message:\n\n> From: Ingrid Haas <ih@example.com>\n> Subject: Budget\n> Date: 4 March\n>\n> ",
        "On Mon, Mar 4, 2019 at 9:12 AM Ingrid Haas <ih2019@example.com> wrote:\n\n> ",
        "On Mon, 4 Mar 2019 at 09:12, Ingrid Haas <\nih@example.com> wrote:\n> ",
        "> On Mar 4, 2019, at 9:12 AM, Haas, Ingrid <ih@example.com> wrote:\n>\n> ",
        "On 3/4/19 9:12 AM, Ingrid Haas wrote:\n",
        "Von: Ingrid Haas\nGesendet: Montag, 4. März 2019 09:12\nAn: Luca\nBetreff: Budget\n\n",
        "Od: Ingrid Haas <ih@example.com>\nWysłano: 4 marca 2019 09:12\nDo: Luca\nDW: Al\nTemat: Budget\n\n",
        "发件人：Ingrid Haas [mailto:ih@example.com]\n发送时间：2019年3月4日 9:12\n收件人：Luca\n主题：Budget\n\n",
        "On Monday, Ingrid Haas wrote:\n> ",
        "Ingrid Haas <ih@example.com> writes:\n> ",
    ],
)
def test_a_quoted_message_has_its_own_writer_and_its_header_is_no_prose(header):
    assert turns(f"I agree.\n\n{header}I won.") == ["?: I agree .", "Ingrid Haas: I won ."]


@pytest.mark.parametrize(
    ("format", "pasted"),
    [
        ("markdown", "----- Forwarded message -----\nFrom: Al Roe <al@example.com>\nTo: Bo\nCc: Benning\n\nI won."),
        ("markdown", "**From:** Al Roe  \r\n**Sent:** Monday  \r\n**Subject:** Tea\r\nI won."),
        ("markdown", "From: Al Roe\n\nCc: Benning\n\nSubject: Tea\n\nI won."),
        ("markdown", "> From: Al Roe\n> Subject: Tea\n>\n> I won."),
        ("markdown", "On Mon, 4 Mar 2019 at 09:12, Al Roe <al@example.com> wrote:\n> I won."),
        ("html", "<p><b>From:</b> Al Roe &lt;al@example.com&gt;<br>\n<b>Cc:</b> Benning<br>Subject: Tea<p>I won."),
    ],
)
def test_mail_pasted_into_markup_is_a_quotation_without_its_header(format, pasted):
    ending = "<h1>Later</h1>I left." if format == "html" else "# Later\n\nI left."
    document = read_text(f"I agree.\n\n{pasted}\n\n{ending}", format)
    assert [(kind, " ".join(document.words[start:stop])) for start, stop, kind in document.source.blocks] == [
        ("paragraph", "I agree ."),
        ("quote", "I won ."),
        ("heading", "Later"),
        ("paragraph", "I left ."),
    ]


def test_a_list_of_fields_in_markdown_is_no_header():
    assert turns("- from: its sender\n- subject: its title", "markdown") == ["?: from : its sender subject : its title"]


def test_nested_and_interleaved_replies():
    text = (
        "From: Al Roe\nTo: Bo\nSubject: Re: Tea\n\nOn 4 Mar 2019, Bo Li wrote:\n> On 3/3/19 9:12, cy@x.org wrote:\n"
        ">> I won.\n>>> I asked.\n> I lost.\n\nI see.\n\n> I left.\n\nI stayed."
    )
    assert " | ".join(turns(text)) == (
        "cy@x.org: I won . | ?: I asked . | Bo Li: I lost . | Al Roe: I see . | Bo Li: I left . | Al Roe: I stayed ."
    )


def test_a_message_quoted_in_an_utterance_keeps_its_writer():
    document = read_utterances([("Al", "Yes\n\nOn 4 Mar 2019, Bo wrote:\n> Tea\n\nNo")])
    assert document.speakers == ["Al", "Bo", "Al"]


@pytest.mark.parametrize("text", ["In 1819, Keats wrote:\n\nI am ill.", "From: Leeds\nTo: York\n\nI walked."])
def test_prose_has_no_header(text):
    assert "".join(read_text(text).words) == "".join(text.split())
