"""The word classes of English that the rules here go by. All words are in lower case."""

from coref_ext.text.lang.word_lists import word_set

ARTICLES = word_set("a an the")
DEMONSTRATIVES = word_set("this that these those")
QUANTIFIERS = word_set("some any no each every either neither all both another many much few several most such other")
NUMBERS = word_set(
    """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundreds thousands millions"""
)
DETERMINERS = ARTICLES | DEMONSTRATIVES | QUANTIFIERS
QUESTION_WORDS = word_set("who whom whose which where when why what how whatever whoever wherever whenever")
INDEFINITES = word_set(
    "someone somebody something anyone anybody anything everyone everybody everything nobody nothing none others ones"
)
PREPOSITIONS = word_set(
    """aboard about above across after against along alongside amid among amongst around as at atop before behind below
    beneath beside besides between beyond by despite down during except for from in including inside into like near of
    off on onto out outside over per since than through throughout till to toward towards under underneath unlike until
    up upon versus via with within without"""
)
CONJUNCTIONS = word_set("and or but nor so yet because although though while whilst whereas if unless whether")
COPULAS = word_set("is was are were am 's 'm 're ’s ’m ’re")
APOSTROPHE_S = ("'s", "’s")
POSSESSIVE_MARKERS = word_set("'s ’s ' ’")
COORDINATORS = word_set("and or &")
MODALS = word_set("can could may might must shall should will would ought ca wo")
AUXILIARIES = MODALS | word_set("am is are was were be been has have had do does did")
NEGATIONS = word_set("not n't n’t")
ADVERBS = NEGATIONS | word_set(
    """never always often also just still already even ever sometimes almost now then once soon rather only again ago
    ahead alone anymore anyway anywhere apart aside away earlier enough everywhere forever forth forward here however
    indeed instead later maybe meanwhile nowhere otherwise perhaps please quite somehow somewhere there therefore thus
    today together tomorrow tonight too twice upstairs downstairs well yesterday halfway nevertheless nonetheless
    somewhat afterwards afterward abroad upside"""
)
INTERJECTIONS = word_set("oh ah uh um yes yeah okay ok hi hello goodbye")
FUNCTION_WORDS = (
    DETERMINERS | QUESTION_WORDS | INDEFINITES | PREPOSITIONS | CONJUNCTIONS | AUXILIARIES | ADVERBS | INTERJECTIONS
)

IRREGULAR_PLURALS = word_set("people children men women police folk mice geese teeth feet cattle data media")
_IRREGULAR_PASTS = word_set(
    """arose ate awoke became been began begun bent bit bitten blew blown born bought broke broken brought built burnt
    came caught chose chosen clung crept dealt did done drank drawn dreamt drew driven drove drunk dug eaten fallen fed
    fell felt fled flew flown flung forgave forgiven forgot forgotten fought found froze frozen gave given gone got
    gotten grew grown had heard held hid hidden hung kept knelt knew known laid leant leapt learnt led left lent lit
    lost made meant met paid ran rang ridden risen rode rose said sang sank sat saw seen sent shaken shook shot shown
    shrunk slept slid sold sought spent spoke spoken sprang spun stole stolen stood struck stuck stung sung swam swept
    swore sworn swung taken taught thought threw thrown told took tore torn understood went wept woke woken won wore
    worn written wrote"""
)
_NOT_PAST = word_set("need feed bleed breed speed succeed proceed exceed heed seed shed bed red hundred indeed")
_NOT_ADVERBS = word_set(
    "family belly ally bully lily jelly folly rally reply supply assembly butterfly fly apply rely imply multiply"
)
_TREEBANK_BRACKETS = word_set("-LRB- -RRB- -LSB- -RSB- -LCB- -RCB-")


def is_past(word: str) -> bool:
    """Whether `word` is a past tense or a past participle."""
    return word in _IRREGULAR_PASTS or (word.endswith("ed") and word not in _NOT_PAST)


def is_manner_adverb(word: str) -> bool:
    """Whether `word` looks like "quickly"."""
    return word.endswith("ly") and word not in _NOT_ADVERBS


def is_plural(noun: str) -> bool:
    """Whether a common noun looks plural."""
    return noun in IRREGULAR_PLURALS or (noun.endswith("s") and not noun.endswith(("ss", "us", "is")))


def is_punctuation(word: str) -> bool:
    """Whether `word` has no letter or digit, or is a bracket as treebanks spell it."""
    return not word.isalnum() and (word.upper() in _TREEBANK_BRACKETS or not any(map(str.isalnum, word)))
