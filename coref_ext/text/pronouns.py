"""The personal pronouns of English."""

SPEAKER = frozenset("i me my mine myself we us our ours ourselves you your yours yourself yourselves".split())
THIRD_PERSON = frozenset(
    "he him his himself she her hers herself it its itself they them their theirs themselves".split()
)


def is_pronoun(word: str) -> bool:
    """Whether `word` is a personal, possessive or reflexive pronoun."""
    return word.lower() in SPEAKER or word.lower() in THIRD_PERSON
