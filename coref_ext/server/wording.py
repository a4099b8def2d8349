"""The page's own words for the API's options, formats and refusals: its users do not program."""

import re
from typing import NamedTuple

from coref_ext.markup.reading import ENDINGS, FORMATS
from coref_ext.server.settings import Settings


class Option(NamedTuple):
    """How the page offers a rewriting option."""

    label: str
    example: str


# In the page's order.
OPTIONS = {
    "speaker_pronouns": Option("Replace “I”, “you” and “we” too", "Priya's “I agree” becomes “Priya agrees”."),
    "descriptions": Option("Replace descriptions too", "“The company” becomes “Norvane”."),
    "all_mentions": Option("Replace short names and descriptions too", "“Voss” and “the pilot” become “Mara Voss”."),
    "keep_quotations": Option("Leave quotations as they are", "In “She won,” said Tom, the “She” stays."),
    "once_per_sentence": Option("Name someone once per sentence", "“She said she won” becomes “Mara said she won”."),
    "singletons": Option("List what is mentioned only once too", "After “She saw Oslo”, the list has Oslo."),
    "min_confidence": Option("How sure it must be", "At 90%, more pronouns stay, and fewer names are wrong."),
}


class Format(NamedTuple):
    """What the page calls a format of text, and the ending of a pasted text's download."""

    label: str
    ending: str


_LABELS = {"text": "Plain text", "html": "Web page (HTML)", "transcript": "Chat or transcript", "webvtt": "Subtitles"}
TEXT_FORMATS = {
    name: Format(_LABELS.get(name, name.title()), next((one for one in ENDINGS if ENDINGS[one] == name), ".txt"))
    for name in FORMATS
}

_ASK = "ask whoever runs this service"
_BY_STATUS = {
    401: f"That access token is not right. Type it again, or {_ASK} for it.",
    403: f"This service does not answer at this address. Open it at its own, or {_ASK} to allow this one.",
    408: "Sending took too long. Check your connection, and try again.",
    500: f"Something went wrong on the server. Try again, and if it fails again, {_ASK}.",
    503: "The service is busy. Wait a moment, and try again.",
}
# A cause may end in advice for a programmer. By a phrase in that advice, what the page says instead.
_BY_ADVICE = {
    "--overrides": "{cause} Split it into shorter parts, and resolve each.",
    "--encoding": "{cause} If it is text, save it as UTF-8, or paste it here.",
    "--format": "This service does not know this kind of file. If it is text, choose its kind under “Read as”.",
    "--column": "This is a table. Choose the column to rewrite, and press Resolve.",
    "pip install": f"This service cannot read this kind of file yet. Paste its text here, or {_ASK} to add it.",
}


def too_large(settings: Settings) -> str:
    """For a text or file that is past the limit. The page says this itself, before it sends one."""
    size = settings.max_body_bytes
    limit = f"{size / 1e6:g} MB" if size >= 1e6 else f"{size / 1e3:g} kB"
    return f"This is larger than the limit of {limit}. Split it into smaller parts, and resolve each."


def for_the_page(status: int, cause: str, settings: Settings) -> str:
    """A refusal of the API, as advice on what to do on the page."""
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    if "--max-body-bytes" in cause:
        return too_large(settings)
    for phrase, message in _BY_ADVICE.items():
        if phrase in cause:
            return message.format(cause=as_sentence(re.sub(r"[:.] [^:.]*$", "", cause.partition(phrase)[0])))
    return as_sentence(cause)


def as_sentence(cause: str) -> str:
    """With a capital and a full stop."""
    return f"{cause[:1].upper()}{cause[1:].removesuffix('.')}."
