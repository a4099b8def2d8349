"""The English by which `markup/` tells a text's layout: its headings, letters, mail, times and speakers' labels."""

import re

from coref_ext.text.lang.en.word_classes import ARTICLES, CONJUNCTIONS, PREPOSITIONS
from coref_ext.text.lang.word_lists import word_set

# Headings
ORDINAL = r"(?i:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty(?:\W+\w+)?|the \w+)"
DIVISION = r"(?:Chapter|Book|Part|Volume|Section|Act|Scene|Canto|Letter|Article|Appendix)"
CANNOT_END_SENTENCE = ARTICLES | PREPOSITIONS | CONJUNCTIONS | word_set("my your his its our their that which whose")
HEADING_OPENERS = word_set("how what why")  # "How it works"

# Articles and letters
BYLINE = re.compile(r"(?i:(?:written |posted |reported |story )?by):? [A-Z]")
GREETING = re.compile(r"(?i:dear|hi|hello|hey|good \w+)\b[^,.!?]*(?:\. [^,.!?]+)?[,:!]$")
FAREWELL = re.compile(
    r"(?i:(?:(?:with )?(?:best|kind|warm|warmest|many|all the) )?(?:regards|wishes|thanks|best|love)|thank you|cheers"
    r"|(?:yours )?(?:sincerely|faithfully|truly|respectfully)(?: yours)?|yours)[,!]?$|--$"
)
# A hyphen after one of these is far more often the word's own than the typesetter's.
HYPHENATED_PREFIXES = word_set(
    "well self half ill long high low full non ex twenty thirty forty fifty sixty seventy eighty ninety"
)

# Pasted mail
MAIL_DIVIDER = re.compile(
    r"[-_ ]*+(?:(?:begin )?(?:original|forwarded) (?:message|appointment):?[-_ ]*|(?<=- )forwarded by .*)$",
    re.IGNORECASE,
)
END_OF_FORWARD = re.compile(r"[- ]*+end (?:of )?forwarded message[- ]*$", re.IGNORECASE)
WROTE = re.compile(r"(.{1,250}?),? (?:wrote|writes) ?:$")
# All up to the last time or year: "On Mon, 4 Mar 2019 at 9:12 AM (CET), "
SENT_ON = re.compile(
    r"(?:On|At|In) .*(?:\d:\d\d|\b\d{4}\b|\d/\d\d)(?:\s?[AaPp]\.?[Mm]\b\.?)?(?: \(?(?:[A-Z]{1,2}[SD]?T|UTC)\b\)?)?,?\s"
)
ON_BEHALF = re.compile(r".* on behalf of | via .*", re.IGNORECASE)

# Transcripts and chats
_HALF_DAY = r"\s?[AaPp]\.?\s?[Mm]\b\.?"
CLOCK = (
    rf"(?:\d{{1,2}}:(?:\d\d?:\d\d?|\d\d)(?:[.,]\d{{1,3}}(?![\d:]))?(?:{_HALF_DAY})?Z?"
    r"|(?:\d+ hours? )?\d+ minutes? \d+ seconds?[\d:]*|(?:\d+|[Aa]n?) (?:minute|hour|day|month|year)s? ago$|Just now$)"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:[a-z]*(?:ary|ch|il|ust|ber)|[eyt])?\b\.?"
DATE = (
    rf"(?:\d{{1,4}}[./-]\d\d?(?:[./-]\d{{1,4}})?\.?|(?:{_MONTH} \d\d?(?:st|nd|rd|th)?|\d\d? {_MONTH})(?:,? \d{{4}})?"
    r"|Today|Yesterday|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)"
)
SOUND = re.compile(
    r"\b(?:music|applause|laughter|silence|inaudible|crosstalk|noise|pause|(?:laugh|sigh|cheer|cough|chuckle|gasp)s?"
    r"|\w{3,}ing)\b",
    re.IGNORECASE,
)
ABSTRACT_ENDING = re.compile(r"(?:tions?|ments?|ally)$")
ASIDES = word_set("thing point question note news example update idea thought")  # "quick question: …"
FROM_TO = re.compile(r"^From\s+(.+?)(?:\s+[Tt]o\s.*)?$|^(.+?)\s+to\s+(?:Everyone|Me|You|Hosts)\b.*")
NAME_SUFFIX = re.compile(r"[JS]r\.?|Ph\.?D\.?|Esq\.?|Inc\.?|Ltd\.?|Chair|Host")
FIELD_NAMES = word_set(
    """note notes date time subject title topic agenda attendees participants present absent location duration todo
    action actions summary transcript example examples warning error edit update ps re from to cc source link step item
    items tip important pros cons pro con context background conclusion decision result results output input problem
    solution reason goal status option table figure filename description observation correction review remember
    related monday tuesday wednesday thursday friday saturday sunday"""
)
FIRST_PERSON = re.compile(r"\b(?:(?<![Tt]itle )(?<!Part )(?<!War )(?<!Chapter )I(?![./)-])|i(?= |['’])|[Mm][ey])\b")
FIRST_OR_SECOND_PERSON = re.compile(r"\b(?:i|me|my|we|you|your)\b", re.IGNORECASE)
# What a chat program adds to a message: the start of another's, or a note of its own.
CHAT_NOTICE = re.compile(
    r"""^[ \t]*(?:Replying to|Reacted to|Removed an? \S+ reaction from) ["“].*"""
    r"|<(?:Media omitted|This message was edited)>",
    re.MULTILINE,
)
