"""All that is English: its word lists and the rules over them. `LISTS` is the part that the model uses."""

from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.word_classes import COORDINATORS, POSSESSIVE_MARKERS, PREPOSITIONS
from coref_ext.text.lang.word_lists import WordLists

LISTS = WordLists(
    one_speaker=pronouns.ONE_SPEAKER,
    speakers_group=pronouns.SPEAKERS_GROUP,
    listener=pronouns.LISTENER,
    third_person=(pronouns.SINGULAR | pronouns.PLURAL) - pronouns.SPEAKER,
    acronyms=pronouns.ACRONYMS,
    possessive_markers=POSSESSIVE_MARKERS,
    connectives=PREPOSITIONS | COORDINATORS,
)
