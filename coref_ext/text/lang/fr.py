"""French. spaCy keeps the apostrophe on an elided word, and the hyphen on an inverted subject."""

from coref_ext.text.lang.word_lists import WordLists, word_set


def _forms(words: str) -> frozenset[str]:
    spellings = word_set(words) | word_set(words.replace("'", "’"))
    return spellings | {f"-{word}" for word in spellings}


LISTS = WordLists(
    one_speaker=_forms("je j' me m' moi moi-même mon ma mes"),
    speakers_group=_forms("nous nous-mêmes notre nos"),
    listener=_forms("tu te t' toi toi-même ton ta tes vous vous-même vous-mêmes votre vos"),
    third_person=_forms(
        """il elle ils elles le la l' les lui eux se s' soi lui-même elle-même eux-mêmes elles-mêmes
        son sa ses leur leurs"""
    ),
    connectives=word_set("à au aux avec chez contre d' d’ dans de des du en entre par pour sans sous sur vers et ou &"),
)
