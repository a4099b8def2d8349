"""Word lists, in lower case and without full stops. No first name has a gender here."""

from enum import IntEnum

from coref_ext.text.lang.en.pronouns import is_pronoun
from coref_ext.text.lang.en.word_classes import FUNCTION_WORDS
from coref_ext.text.lang.word_lists import word_set


class Gender(IntEnum):
    """Which third-person pronoun an entity takes."""

    MALE = 0
    FEMALE = 1
    NEUTER = 2
    PLURAL = 3


def _by_gender(*lists: str) -> dict[str, Gender]:
    return {word: Gender(number) for number, words in enumerate(lists) for word in words.split()}


PRONOUN_GENDERS = _by_gender(
    "he him his himself", "she her hers herself", "it its itself", "they them their theirs themselves"
)
ADDRESSED = word_set("you your yours yourself thou thee thy thine thyself")

TITLE_GENDERS = _by_gender(
    """mr mister master sir lord monsieur herr signor señor uncle father brother king prince duke count earl baron pope
    emperor viscount marquess""",
    """mrs miss ms madam madame mme mlle mademoiselle lady dame frau fräulein signora señora aunt auntie mother sister
    queen princess duchess countess baroness empress viscountess widow granny""",
)
RANKS = word_set(
    "st saint captain capt colonel col major general gen admiral lieutenant lt sergeant sgt corporal bishop squire"
)
# Titles that are written before a full name, and that go with a "Mr." or a "Miss".
_SHARED_TITLES = word_set("ms mx dr doctor prof professor rev reverend cousin uncle aunt brother sister")
SOLE_TITLES = (TITLE_GENDERS.keys() | RANKS) - _SHARED_TITLES  # nobody bears two of these
PERSONAL_TITLES = SOLE_TITLES | _SHARED_TITLES
TITLES = PERSONAL_TITLES | word_set(
    """president senator sen governor gov judge justice mayor minister premier secretary rep representative congressman
    congresswoman councillor councilman councilwoman chancellor ambassador commissioner administrator attorney speaker
    leader chair chairman chairwoman director executive chief ceo cfo manager founder editor spokesman spokeswoman
    spokesperson commander superintendent inspector detective constable sheriff officer coach nurse farmer"""
)
_ABBREVIATED = """mister mr, doctor dr, professor prof, senator sen, governor gov, reverend rev, captain capt,
    colonel col, general gen, lieutenant lt, sergeant sgt, madame mme, saint st"""
SHORT_TITLES = dict(map(str.split, _ABBREVIATED.split(",")))
MR, MRS = "mr", "mrs"  # a "Mrs." may bear her husband's whole name
DEPUTIES = word_set("deputy vice assistant associate shadow former")  # another person than the rest of the title
HONOURS = word_set("esq frs obe mbe cbe kbe qc kc mp md m.d phd ph.d")
BYNAMES = word_set("great elder younger first second third fourth fifth sixth seventh eighth")  # after "the"
GENERATIONS = word_set("jr sr junior senior i ii iii iv v vi vii viii") | BYNAMES
NAME_PARTICLES = word_set("de del della di da du van von der den la le al el bin ibn")
# Pet forms that are not simply the start of the name. They let a link of the model's stand, and make none.
_PET_FORMS = """thomas tom tommy, william bill billy, robert bob bobby, richard dick rick, james jim jimmy, john jack,
    edward ned ted, henry harry hal, michael mike, joseph joe, charles charlie chuck, anthony tony, andrew andy,
    david dave, stephen steve, nicholas nick, elizabeth liz lizzy lizzie beth betty bess, margaret meg maggie peggy,
    catherine katherine kate kitty katie cathy, mary molly polly, sarah sally, anne ann annie nancy, frances fanny,
    helen eleanor nell nelly, susan sue, rebecca becky"""
PET_FORMS = {name: number for number, names in enumerate(_PET_FORMS.split(",")) for name in names.split()}

NOUN_GENDERS = _by_gender(
    """man boy gentleman lad father papa dad daddy son brother husband uncle nephew grandfather grandson king prince
    emperor duke lord sir widower bridegroom boyfriend monk""",
    """woman girl lady lass mother mamma mama mom mum daughter sister wife aunt niece grandmother granddaughter queen
    princess empress duchess madam ma'am ma’am miss widow bride girlfriend nun maid maiden mistress governess""",
    "",
    "men women people children boys girls ladies gentlemen parents",
)
# Nobody has two of these at once, so "her father" and "Ann's father" are one man if she is Ann.
SOLE_KIN = {
    **dict.fromkeys(("father", "papa", "dad"), "father"),
    **dict.fromkeys(("mother", "mamma", "mama", "mom", "mum"), "mother"),
    "husband": "husband",
    "wife": "wife",
}
PARENTS_TITLES = {
    **dict.fromkeys(("mr", "monsieur", "herr", "signor", "señor"), "father"),
    **dict.fromkeys(("mrs", "mme", "frau", "signora", "señora"), "mother"),
}
COURTESY_TITLES = PARENTS_TITLES.keys() | word_set("miss ms dr lady")  # several of a family may bear these
LEGAL_FORMS = word_set("inc ltd co corp llc llp plc l.p n.a gmbh")
LOCATIVES = word_set("in at near into")
CALENDAR = word_set(
    """monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december christmas easter"""
)
HAILS = word_set("hey hi hello thanks")  # the greetings that are never part of a name
SALUTATIONS = HAILS | {"dear", "my dear", "thank you", "good morning", "good afternoon", "good evening", "good night"}
EPITHETS = word_set("my dear dearest poor good old young little sweet darling")
FORMS_OF_ADDRESS = TITLES | word_set(
    "papa mamma mama mom mum dad daddy grandma grandpa honor honour majesty ma'am sire"
)
# A program's labels for its own user, or for a voice that it cannot place.
ANONYMOUS_SPEAKERS = {"me", "you", "unknown", "unknown speaker", "unidentified speaker"}
# Before a name, these bring in someone else who bears it.
NAMESAKES = word_set("another other different second")
NAMING = word_set("named called")

ELIDED = word_set("t tis twas twere twill em cause til n ee im er")  # after an apostrophe
# Verbs that show a sentence to go on after a closing quote: "Why?" Mara asked.
REPORTING_VERBS = word_set("said says asked asks cried replied shouted whispered exclaimed called yelled added")


def is_opening_word(word: str) -> bool:
    """Whether `word` has a capital that it would lack inside a sentence."""
    return word.istitle() and len(word) > 1 and (word.lower() in FUNCTION_WORDS or is_pronoun(word))
