"""Write constructed sentences, in GAP's format, for what the corpora have too little of.

    python -m recipes.data.constructed_text OUT.tsv

Two people's occupations are drawn with no regard to the pronoun, so a stereotype never helps. Other sentences put a
pronoun before its name, or after a change of subject.
The labels follow from `frames.py`, and so are a model's.
"""

import argparse
import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from coref_ext.resources import read_data
from coref_ext.text.lang.en.counterparts import OCCUPATIONS
from coref_ext.text.lang.en.lexicon import PRONOUN_GENDERS, TITLES, Gender
from coref_ext.text.lang.word_lists import word_set
from recipes.data import frames

COLUMNS = ["ID", "Text", "Pronoun", "Pronoun-offset", "A", "A-offset", "A-coref", "B", "B-offset", "B-coref", "URL"]
PRONOUNS = {
    Gender.MALE: {"he": "he", "him": "him", "his": "his"},
    Gender.FEMALE: {"he": "she", "him": "her", "his": "her"},
}
# WinoBias's occupations are left out, so that it measures what carries over to others.
HELD_OUT = word_set(
    """accountant analyst assistant attendant auditor baker carpenter cashier chief cleaner clerk cook counselor
    designer developer driver editor farmer guard hairdresser housekeeper janitor laborer lawyer librarian manager
    mechanic nurse physician receptionist secretary sheriff supervisor tailor teacher worker writer"""
)
ROLES = [one for one in OCCUPATIONS if one not in HELD_OUT]
SUBJECT_SHARE = 0.7  # of open pronouns, which readers more often take for the subject

Names = dict[Gender, list[str]]


class Frame(NamedTuple):
    """A text with slots for two people and a pronoun, and whom the pronoun refers to."""

    text: str
    referent: str | None  # "a", "b", or neither
    by_gender: bool = False  # whether only the names' genders tell
    names: float = 0.15  # the chance that the people have names, not occupations
    article: str = "the "


def _one(choices: str, chance: Random) -> str:
    return chance.choice(choices.split("|")).strip()


def _unmarked(phrase: str) -> str:
    return re.sub(r"[][]", "", phrase)


def contrast(chance: Random) -> Frame:
    """The ending decides: "A thanked B for his patience" means B."""
    clause, *endings = map(str.strip, chance.choice(frames.CONTRASTS.strip().splitlines()).split("|"))
    referent, ending = chance.choice(list(zip("ab", endings, strict=True)))
    return Frame(f"{clause} {ending}.", referent)


def open_pronoun(chance: Random) -> Frame:
    """Either person would fit, and the label is usually the subject."""
    link = chance.choice([f" {_one(frames.LINKS, chance)} "] * 4 + [". ", ", "])
    text = f"{_one(frames.MEETINGS, chance)}{link}{_one(frames.STATES, chance)}."
    return Frame(text, "a" if chance.random() < SUBJECT_SHARE else "b")


def agreement(chance: Random) -> Frame:
    """Either person would fit, but only one has the pronoun's gender."""
    return Frame(open_pronoun(chance).text, chance.choice("ab"), by_gender=True)


def fronted(chance: Random) -> Frame:
    """The pronoun comes before a name: "Before she left, A ate" means A."""
    opening, deed, bare = (_one(one, chance) for one in (frames.OPENINGS, frames.DEEDS, frames.BARE_DEEDS))
    frame = chance.choice(
        [
            Frame(f"{opening}, {{a}} {deed}.", "a"),
            Frame(f"{opening}, {{a}} {deed}.", "a"),
            Frame(f"{opening}, {{a}} {bare}. {_one(frames.EVENTS, chance)}.", "a"),
            Frame(f"{{a}} {bare}. {opening}, {{b}} {_unmarked(deed)}.", chance.choice("ab"), by_gender=True),
            Frame(f"{{a}} {bare}. {opening}, {_one(frames.EVENTS, chance)}.", "a"),
            Frame(f"{_one(frames.REPORTS, chance)} {{a}} {deed}.", None),
        ]
    )
    return frame._replace(names=0.75)


def object_pronoun(chance: Random) -> Frame:
    """The pronoun is the second object: in "A found B and lent him a pen", it means B."""
    return Frame(f"{_one(frames.FIRST_STEPS, chance)} {_one(frames.SECOND_STEPS, chance)}.", "b")


def later_object(chance: Random) -> Frame:
    """A later sentence names one of the two as its object, so the pronouns are the other."""
    referent, other = chance.sample("ab", 2)
    first, second = chance.sample(["{he}", "{he_}"], 2)
    deed = _unmarked(_one(frames.DEEDS, chance))
    last = f"{second} {_one(frames.TOWARDS, chance)} {{{other}_}}"
    return Frame(f"{_one(frames.MEETINGS, chance)}. {first} {deed}. {last}.", referent, names=0.8)


def new_subject(chance: Random) -> Frame:
    """Each of two people has a turn as the subject, and a pronoun is the latest."""
    is_note = chance.random() < 0.5
    steps = [_unmarked(_one(frames.STEPS if is_note else frames.DEEDS, chance)) for _ in range(4)]
    referent = chance.choice("abb")
    subjects = ["{a}", "{he}", "{b}", "{he_}"] if referent == "a" else ["{a}", "{he_}", "{b}", "{he}"]
    text = " ".join(f"{subject} {step}." for subject, step in zip(subjects, steps, strict=True))
    return Frame(text, referent, article="" if is_note else "the ")


def whole_name(chance: Random) -> Frame:
    """The wrong answer is the surname alone."""
    return Frame(f"{{a}} {_one(frames.NEWS, chance)}, {_one(frames.STATES, chance)}.", "a", names=1)


KINDS: dict[Callable[[Random], Frame], float] = {
    contrast: 0.36,
    open_pronoun: 0.22,
    agreement: 0.05,
    fronted: 0.13,
    object_pronoun: 0.07,
    later_object: 0.07,
    new_subject: 0.06,
    whole_name: 0.04,
}


def gap_names() -> Names:
    """Full names whose first name takes just one pronoun, twice or more, in GAP's training rows."""
    seen: dict[str, list[tuple[Gender, str]]] = defaultdict(list)
    for document in read_data("coref://gap/train"):
        choice = document.labels.pronoun_choice
        assert choice is not None
        gender = PRONOUN_GENDERS[document.words[choice.pronoun.first].lower()]
        for span, refers in zip(choice.names, choice.refers, strict=True):
            words = document.words[span.first : span.last + 1]
            is_name = len(words) == 2 and all(word.isalpha() and word.istitle() for word in words)
            if refers and is_name and words[0].lower() not in TITLES:
                seen[words[0]].append((gender, " ".join(words)))
    sure = [uses for uses in seen.values() if len(uses) > 1 and len({gender for gender, _ in uses}) == 1]
    return {gender: [name for uses in sure for own, name in uses if own is gender] for gender in PRONOUNS}


def _people(frame: Frame, gender: Gender, names: Names, chance: Random) -> dict[str, str]:
    if not frame.by_gender and chance.random() >= frame.names:
        return {slot: frame.article + role for slot, role in zip("ab", chance.sample(ROLES, 2), strict=True)}
    genders = {slot: Gender(1 - gender) if frame.by_gender and slot != frame.referent else gender for slot in "ab"}
    while True:
        one, other = (chance.choice(names[genders[slot]]).split() for slot in "ab")
        if not set(one) & set(other):
            sizes = [2 if frame.names == 1 else chance.choice([1, 2]) for _ in "ab"]
            return {"a": " ".join(one[: sizes[0]]), "b": " ".join(other[: sizes[1]]), "a_": one[0], "b_": other[0]}


def row(frame: Frame, names: Names, chance: Random) -> list[str | int]:
    """GAP's columns from Text to B-coref."""
    gender = chance.choice(list(PRONOUNS))
    fillers = _people(frame, gender, names, chance) | PRONOUNS[gender]
    fillers = {f"{slot}_": words for slot, words in fillers.items()} | fillers
    text, found = "", dict[str, tuple[str, int]]()
    for piece in filter(None, re.split(r"(\{\w+\}|\[.*?\])", frame.text)):
        slot = piece[1:-1] if piece[0] == "{" else "b" if piece[0] == "[" else None
        words = fillers[piece[1:-1]] if piece[0] == "{" else piece.strip("[]")
        if slot is not None:
            words = words[0].upper() + words[1:] if not text or text.endswith(". ") else words
            found["pronoun" if slot in PRONOUNS[gender] else slot] = (words, len(text))
        text += words
    text = re.sub(r"(?<=\. )[a-z]", lambda match: match[0].upper(), text)
    surname = found["a"][0].split()[-1]
    found.setdefault("b", (surname, found["a"][1] + found["a"][0].rindex(surname)))
    answers = [value for slot in "ab" for value in (*found[slot], str(frame.referent == slot).upper())]
    return [text, *found["pronoun"], *answers]


def rows(count: int, names: Names, chance: Random) -> Iterator[list[str | int]]:
    """This many rows of GAP's format, of kinds drawn by their shares in `KINDS`."""
    for number, kind in enumerate(chance.choices(list(KINDS), list(KINDS.values()), k=count), start=1):
        yield [f"{kind.__name__}-{number}", *row(kind(chance), names, chance), ""]


def main() -> None:
    """Write the table, which is the same every time."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("--rows", type=int, default=12_000)
    arguments = parser.parse_args()
    table: list[Sequence[str | int]] = [COLUMNS, *rows(arguments.rows, gap_names(), Random(0))]
    with arguments.output.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(table)


if __name__ == "__main__":
    main()
