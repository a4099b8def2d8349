"""The rules that join mentions, and how often each is right. `python -m recipes.rule_precision` measures them."""

# A rule that never fired in the training documents has the average rule's 0.75.
PRECISION = {
    "same_person": 0.9,  # one form of a person's name, twice
    "same_thing": 0.89,
    "short_form": 0.82,  # "Ann" or "Dale" for the only "Ann Dale"
    "likeliest_form": 0.82,  # "Miss Dale" for "Ann Dale"
    "stated_alias": 0.75,
    "given_name": 0.91,  # a speaker's "I", or a name in the user's cast
    "one_voice": 0.94,  # one narrator's or turn's "I", twice
    "introduced": 0.75,  # "I am Ann"
    "narrators_name": 0.75,
    "spokesman": 0.75,  # "At Acme, we"
    "called": 0.91,  # a speaker's "you", after a vocative
    "only_other": 0.86,  # the same, where two people talk
    "answered": 0.73,  # the same, for the last speaker of several
    "aside": 0.59,  # either of those, deep in a long turn
    "same_kin": 0.79,
    "parent_by_surname": 0.75,
    # These are multiplied by a probability from the dialogue model.
    "said": 0.87,
    "heard": 0.73,
}
