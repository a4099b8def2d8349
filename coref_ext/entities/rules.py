"""The rules that join mentions, and how often each is right. `python -m recipes.rule_precision` measures them."""

PRECISION = {
    "same_person": 0.98,  # one form of a person's name, twice
    "same_thing": 0.92,
    "short_form": 0.97,  # "Ann" or "Dale" for the only "Ann Dale"
    "likeliest_form": 0.85,  # "Miss Dale" for "Ann Dale"
    "stated_alias": 0.9,
    "linked_namesake": 0.8,  # a shared surname, for the person last named, whom the model links it to
    "nearest_namesake": 0.55,
    "given_name": 0.98,  # a speaker's "I", or a name in the user's cast
    "one_voice": 0.97,  # one narrator's or turn's "I", twice
    "introduced": 0.9,  # "I am Ann"
    "narrators_name": 0.85,
    "spokesman": 0.85,  # "At Acme, we"
    "called": 0.9,  # a speaker's "you", after a vocative
    "only_other": 0.82,  # the same, where two people talk
    "answered": 0.55,  # the same, for the last speaker of several
    "aside": 0.5,  # either of those, deep in a long turn
    "same_kin": 0.8,
    "parent_by_surname": 0.7,
    # These are multiplied by a probability from the dialogue model or the links.
    "said": 0.93,
    "heard": 0.78,
    "nickname": 0.99,
    "unnamed_chain": 0.85,
}
