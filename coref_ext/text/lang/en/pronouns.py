"""The personal pronouns of English, by person and by case."""

from coref_ext.text.lang.word_lists import word_set

ONE_SPEAKER = word_set("i me my mine myself")
SPEAKERS_GROUP = word_set("we us our ours ourselves")
LISTENER = word_set("you your yours yourself yourselves")
SPEAKER = ONE_SPEAKER | SPEAKERS_GROUP | LISTENER
PLURAL = word_set("we us our ours ourselves yourselves they them their theirs themselves")
GENDERED = word_set("he him his himself she her hers herself")
NEUTER = word_set("it its itself")
SINGULAR = GENDERED | NEUTER | ONE_SPEAKER | word_set("yourself themself")
OF_PEOPLE = GENDERED | ONE_SPEAKER
OF_THINGS = (PLURAL | SINGULAR) - SPEAKER - GENDERED
BARE_THINGS = word_set("it they them")  # neither possessive nor reflexive

SUBJECTS = word_set("i we you he she it they")
# "her" is left out: it is an object too.
POSSESSIVES = word_set("my mine our ours your yours his hers its their theirs")

ACRONYMS = word_set("US IT")
REVERENTIAL = word_set("Him His Me")  # of God, with a capital anywhere in a sentence

_ALL = SPEAKER | PLURAL | SINGULAR
_REFLEXIVES = frozenset(word for word in _ALL if word.endswith(("self", "selves")))


def is_pronoun(word: str) -> bool:
    """Whether `word` is a personal, possessive or reflexive pronoun. "US" and "IT" are not."""
    return word.lower() in _ALL and word not in ACRONYMS


def is_reflexive(word: str) -> bool:
    """Whether `word` is a pronoun like "herself"."""
    return word.lower() in _REFLEXIVES
