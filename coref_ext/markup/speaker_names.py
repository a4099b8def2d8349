"""The name in a speaker's label, and whether some words can be one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from coref_ext.markup.headings import is_title
from coref_ext.text.lang.en import layout as english
from coref_ext.text.lang.en.pronouns import is_pronoun
from coref_ext.text.lang.en.word_classes import ARTICLES, AUXILIARIES, PREPOSITIONS

# "(Guest)", "[Acme]", "<ann@example.com>", "| Acme", "- Sales", "she/her", and Slack's ":palm_tree:"
_REMARK = re.compile(
    r"[(（][^()（）]*[)）]|\[[^\[\]]*\]|<[^<>]*>|(?:\||\s[-–—/@·•]\s).*|\b(?i:s?he|they)/[\w/]+|:[a-z_\d+-]+:"
)
_SURNAME_FIRST = re.compile(r"((?:(?i:van|von|de[rnl]?|d[aiu]|l[ae]) )*[^\s,]+), ([^\s,]+(?: [^\s,]+)?)")
_PUNCTUATED = re.compile(r"""["“”!?;={}`]|^(?:#+ |[(\[.])|[a-z]{5}\. |[^\W\d_]{3}\.$""")
_HOLDS_NO_LETTER = ("So", "Sk", "Cf", "Co", "Cn", "Me")  # Unicode's categories for emoji and marks of direction


def name_in(label: str) -> str:
    """The name without its trimmings: "Ortiz, Lena (Guest) 🌱" gives "Lena Ortiz"."""
    label = " ".join("".join(one for one in label if unicodedata.category(one) != "Cf" or one == "\u200d").split())
    if found := english.FROM_TO.match(label):
        label = found[1] or found[2]
    label = label.strip("*~, ")
    label = label[1:-1] if re.fullmatch(r"\[[^\[\]]*\]|\((?:[^()]|\([^()]*\))*\)", label) else label
    kept = (one for one in _REMARK.sub(" ", label) if unicodedata.category(one) not in _HOLDS_NO_LETTER)
    name = " ".join("".join(kept).replace("\ufe0f", "").split()).strip("*~,-–— ")
    if name.startswith("+") or not any(map(str.isalpha, name)):  # "+1 (555) 010-0199"
        return label
    found = _SURNAME_FIRST.fullmatch(name)
    if found and is_title(found[2]) and found[1].isupper() == found[2].isupper():
        return found[1] if english.NAME_SUFFIX.fullmatch(found[2]) else f"{found[2]} {found[1]}"
    first, _, role = name.partition(", ")
    return first if role and is_title(name) else name


def names_in(labels: Iterable[str]) -> dict[str, str]:
    """Each label's speaker. "Tom (Sales)" and "Tom (Legal)" are two, but "Tom (laughs)" and "Tom (0:03)" are Tom."""
    names = {label: name_in(label) for label in labels}
    namesakes = defaultdict(list)
    for label, name in names.items():
        remark = "".join(_REMARK.findall(label))
        if remark != remark.lower() and " " not in name and not name.isupper() and not english.FROM_TO.match(label):
            namesakes[name].append((label, remark.strip(" ()[]|-–—")))
    for name, own in namesakes.items():
        if len({remark for _, remark in own}) > 1:
            names |= {label: f"{name} ({remark})" for label, remark in own}
    return names


def is_prose(name: str) -> bool:
    """Whether the words are a clause or the start of one: "the point is", "Lunch at"."""
    words = [word for word in name.split() if word.islower() or word == "I" or name.isupper()]
    words = [re.split("['’]", word.lower())[0] for word in words] if " " in name else []
    if _PUNCTUATED.search(name) or any(word in AUXILIARIES or is_pronoun(word) for word in words):
        return True
    return len(words) > 5 or (bool(words) and name.split()[-1].lower() in PREPOSITIONS | ARTICLES - {"a"})


def is_field(name: str) -> bool:
    """Whether it opens with a word that heads a field or a note: "Date", "Action items"."""
    return name.partition(" ")[0].lower() in english.FIELD_NAMES
