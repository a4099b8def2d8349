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
RELATIVES = word_set("who whom whose which where when why")
QUESTION_WORDS = RELATIVES | word_set("what how whatever whoever wherever whenever")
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
MODALS = word_set("can could may might must shall should will would ought ca wo")
AUXILIARIES = MODALS | word_set("am is are was were be been has have had do does did")
NEGATIONS = word_set("not n't n’t")
# Those that may stand between a subject and its verb, then the rest.
MEDIAL_ADVERBS = NEGATIONS | word_set(
    "never always often also just still already even ever sometimes almost now then once soon rather only"
)
ADVERBS = MEDIAL_ADVERBS | word_set(
    """again ago ahead alone anymore anyway anywhere apart aside away earlier enough everywhere forever forth forward
    here however indeed instead later maybe meanwhile nowhere otherwise perhaps please quite somehow somewhere there
    therefore thus today together tomorrow tonight too twice upstairs downstairs well yesterday halfway
    nevertheless nonetheless somewhat afterwards afterward abroad upside"""
)
INTERJECTIONS = word_set("oh ah uh um yes yeah okay ok hi hello goodbye")
FUNCTION_WORDS = (
    DETERMINERS | QUESTION_WORDS | INDEFINITES | PREPOSITIONS | CONJUNCTIONS | AUXILIARIES | ADVERBS | INTERJECTIONS
)

# Common verbs in their base form, to tell "I cook and clean" from "I cook rice and beans". These are seldom nouns.
ONLY_VERBS = word_set(
    """accept achieve add admire admit adopt advise agree allow analyse analyze announce apologise apologize appear
    apply appreciate approve argue arrange arrive ask assume attend avoid bake become begin believe belong borrow
    breathe bring build buy calculate cancel carry celebrate choose collect come communicate compare compile complain
    confirm connect consider contain continue contribute create decide define delete deliver deny depend describe
    deserve destroy develop die disagree disappear discover discuss do donate draw earn eat enable encourage enjoy
    ensure enter evaluate examine exist expect explain explore fail feed feel fetch fill find fix follow forget forgive
    generate get give go grow guess happen hate have hear hide hire hold identify ignore imagine improve include insist
    install intend introduce invest invite involve join keep kill know learn leave lend listen live lose maintain make
    manage marry mean meet mention need observe obtain occur operate organise organize owe pay perform pick pray prefer
    prepare pretend prevent produce promote propose protect prove provide publish pull raise reach realise realize
    receive recognise recognize recommend reduce refuse reject rely remain remember remind remove replace represent
    require resolve respond retire save say see seek seem sell send serve settle sing sit solve speak spend stay steal
    submit succeed suffer suggest suppose survive swim take teach tell tend thank think throw translate try understand
    verify wait wake want warn wear win wish wonder worry write
    affect assess determine establish interact participate perceive pursue reflect relax retain satisfy swear"""
)
# With those that are as often nouns or adjectives.
VERBS = ONLY_VERBS | word_set(
    """act aim answer attack bark blame book break call care catch cause change charge check claim clean climb close
    control cook copy count cover cry dance demand design doubt dream drink drive drop edit email end face fall fear
    fight finish fly focus handle help hope hunt jump laugh lead lie like look love mind miss move offer open order own
    pack paint pass plan play present print promise push rent repair reply report rest return review ride rise run
    search share ship shop shout show sign sleep smile smoke stand start stop store study supply support talk test
    touch track train travel treat trust turn update use visit vote walk wash watch work
    approach deal display head monitor place process question record release score taste value"""
)

IRREGULAR_PLURALS = word_set("people children men women police folk mice geese teeth feet cattle data media")
# Irregular verbs: forms that are only past, only participles, and both.
_PASTS = word_set(
    """arose ate awoke became began bit blew broke came chose did drank drew drove fell flew forgave forgot froze gave
    grew hid knew ran rang rode rose sang sank saw shook spoke sprang stole swam swore threw took tore went woke wore
    wrote"""
)
_PARTICIPLES = word_set(
    """been begun bitten blown born broken chosen done drawn driven drunk eaten fallen flown forgiven forgotten frozen
    given gone gotten grown hidden known ridden risen seen shaken shown spoken stolen sung sworn taken thrown torn woken
    worn written"""
)
_PASTS_AND_PARTICIPLES = word_set(
    """bent bought brought built caught dealt dug fed felt fled fought found got had heard held hung kept knelt laid led
    left lent lit lost made meant met paid said sat sent shot slept slid sold sought spent stood struck stuck swept
    taught thought told understood wept won burnt clung crept dreamt flung leant leapt learnt shrunk spun stung swung"""
)
_NOT_PAST = word_set("need feed bleed breed speed succeed proceed exceed heed seed shed bed red hundred indeed")
_NOT_ADVERBS = word_set(
    "family belly ally bully lily jelly folly rally reply supply assembly butterfly fly apply rely imply multiply"
)
_TREEBANK_BRACKETS = word_set("-LRB- -RRB- -LSB- -RSB- -LCB- -RCB-")


def is_participle(word: str) -> bool:
    """Whether `word` can be a past participle."""
    return word in _PARTICIPLES or word in _PASTS_AND_PARTICIPLES or (word.endswith("ed") and word not in _NOT_PAST)


def is_past(word: str) -> bool:
    """Whether `word` is a past tense or a past participle."""
    return word in _PASTS or is_participle(word)


def is_manner_adverb(word: str) -> bool:
    """Whether `word` looks like "quickly"."""
    return word.endswith("ly") and word not in _NOT_ADVERBS


def is_plural(noun: str) -> bool:
    """Whether a common noun looks plural."""
    return noun in IRREGULAR_PLURALS or (noun.endswith("s") and not noun.endswith(("ss", "us", "is")))


def is_punctuation(word: str) -> bool:
    """Whether `word` has no letter or digit, or is a bracket as treebanks spell it."""
    return not word.isalnum() and (word.upper() in _TREEBANK_BRACKETS or not any(map(str.isalnum, word)))
