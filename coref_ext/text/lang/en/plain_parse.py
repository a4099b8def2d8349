"""A shallow parse from closed classes, capitals and endings, for a document that no syntax head has read.

Each word starts as a phrase, with a letter for its kind. The rule "D: det=d head=n" finds a determiner before a noun,
attaches it as "det", and leaves one phrase of kind D. "v/VBZ:" also sets the head's tag, and "=:" keeps its kind.
Later rules do not see an attached word, so no cycle can form. Every repetition has a bound, so the time is linear.
"""

import re
from itertools import pairwise

from coref_ext.document import NO_HEAD, Document, Parse
from coref_ext.text.lang.en import lexicon, pronouns
from coref_ext.text.lang.en import word_classes as classes

_FEW = """s/PRP$ my our your his its their; i/PRP i we he she they; y/PRP it you; p/PRP em 'em; b/VBZ is;
    b/VBP am are 'm 're;
    b/VBD was were; b/VB be; b/VBN been; b/VBG being; H/VBZ has; H/VBP have 've; H/VBD had; x/VBZ does; x/VBP do;
    x/VBD did; x/MD 'll 'd; g/POS 's; &/CC and or but nor; k/WP who; k/WDT which; t/IN that; E/EX there; o/IN of;
    2/TO to; a/RB very more so moreover furthermore; j/JJ own other many few several first second last next;
    m/WRB when where why how; m/WP what whom; U/UH thanks hey; -/HYPH -; ,/, ,; ./. . ! ?; q/'' " ” ''"""
_CLOSED = {
    **dict.fromkeys(classes.FUNCTION_WORDS, "m/IN") | dict.fromkeys(classes.PREPOSITIONS, "r/IN"),
    **dict.fromkeys(classes.ADVERBS, "a/RB") | dict.fromkeys(classes.INTERJECTIONS, "U/UH"),
    **dict.fromkeys(classes.DETERMINERS, "d/DT") | dict.fromkeys(classes.NUMBERS, "c/CD"),
    **dict.fromkeys(classes.MODALS, "x/MD") | dict.fromkeys(classes.INDEFINITES, "D/NN"),
    **dict.fromkeys(pronouns.SPEAKER | pronouns.SINGULAR | pronouns.PLURAL, "p/PRP"),
    **{word: label for label, *words in map(str.split, _FEW.split(";")) for word in words},
}
# After these, "her" may be an object with more to follow: "gave her flowers", "let her go".
_TWO_OBJECTS = re.compile(
    "(giv|gave|tell|told|ask|offer|sen[dt]|show|let|ma[dk]|help|bring|brought|buy|bought|teach|taught|pay|paid|wish"
    "|hand|len[dt]|ow|promis|cost|serv|grant|award|deny|denie|caus)(t?ing|e?[sdn]?)"
)
# After these, what follows may be said of her, unless it is a plural: "found her rude", but "found her keys".
_COMPLEMENTED = re.compile(
    "(see|saw|hear|watch|feel|felt|find|found|keep|kept|leav|left|call|consider|think|thought|believ|declar|nam|elect"
    "|appoint|driv|drove|get|got|set|render|prov)(t?ing|e?[sdn]?)"
)
_NOT_AFTER_I = ("of", "is", "has", *classes.APOSTROPHE_S)
# Other kinds: n noun, z word in -s, G word in -ing, N name, T title, h unsure "her", v finite verb, w infinitive, e
# participle, u passive, V copula and predicate, C clause, | a sentence's edge. X is any noun phrase, F any finite verb.
_RULES = """
    b/VBZ: (?:(?<=[iytEkma])|(?=g[ds]|gG[^nz])) head=g
    d/DT: (?<=[|ro]) head=t
    r/IN: head=2 (?![nxbHa])
    p/PRP: (?<=v) head=h (?=n[yp])
    j/JJ: (?<=[dsgocv-]) head=[vG] (?=[nz])
    e/VBN: [bH] a{0,2} head=v
    w/VBG: b a{0,2} head=G
    w/VB: (?:[x2]|[|mq]x[iy]) a{0,2} head=n
    v/VBZ: (?:[ik]|(?<![vw])y|[|,m&q][ds]?j{0,2}[nNTg]{0,4}[nN]) a{0,2} head=z (?![vxbHo])
    v/VBP: (?:[ik]|(?<![vwr])y|[|,m&q][ds]?j{0,2}n?z|[|]N&N) a{0,2} head=n (?![vxbH])
    v/VBZ: [nNy,&] head=z (?=[dspy])
    v/VBP: [zy&] head=n (?=[dspy])
    v/VBZ: (?:[iy]a?v[pyN]?&a?|,q) head=z
    v/VBP: [iy]a?v[pyN]?&a? head=n
    j/JJ: ba{0,2} head=n (?![nzN-])
    k/WDT: (?<=[nz]) head=t (?=[vxbH])
    n: head=[zG]
    =: compound=[nNjca] punct=- head=[nNj]
    N: (?<![djNT]) nmod:desc=T{0,3} head=N flat=N{0,5}
    =: nummod=c? amod=j{0,4} compound=[nNT]{0,5} head=[nN]
    D: det=d head=[nN]
    s: head=[nND] case=g
    s: nmod:poss=s head=s
    D: nmod:poss=s head=[nN]
    =: advmod=a{1,3} head=[vwejxbH]
    u: aux=[xH]{0,2} aux:pass=b head=e
    v: aux=[xbH]{1,3} head=[we]
    +: (?:(?<=[|,m]X)|(?!..F|..u)) cc=& head=X
    =: head=X conj=[+]
    O: case=o head=X
    =: head=X nmod=O
    =: (?<![|]r) head=[ND] punct=, appos=(?:(?<=N,)D|(?<=D,)N) (?=[,.|]) punct=,?
    R: case=[r2] (?!i|yF) head=X
    V: (?<=X|[kR&]) aux=[xH]{0,2} cop=b advmod=a{0,2} head=[jnND]
    C: expl=y head=[Vu] (?=t|(?<=V)2w[nNDp])
    K: nsubj=(?:(?<![ro])k|(?<=[nD])t) head=F obj=[nNDpy]? obl=R{0,2}
    =: head=[nNDR] punct=,? acl:relcl=K punct=,?
    =: (?<=[|,mt]) head=X nmod=R{1,2} (?=F|u)
    C: (?<=[,.]q) head=v nsubj=[NDi] (?!F)
    =: head=u xcomp=N
    =: head=[vwH] iobj=[py]? obj=[nNDpy] (?!F|[ue])
    =: head=[vwVU] punct=, vocative=N (?=[.]|,q)
    =: head=[vwuV] obl=R{1,3}
    Y: punct=,? cc=& head=[vVu]
    =: head=[vVu] conj=Y{1,4}
    C: (?<=[|q]) vocative=N punct=, nsubj=y head=F
    C: (?<=[|mq]) aux=[xH] nsubj=X head=[vw]
    C: nsubj=X head=F
    C: nsubj:pass=X head=u
"""


def _compile(rule: str) -> tuple[str, str, re.Pattern[str], list[str]]:
    """The kind and the tag that a rule gives its head, its pattern, and the relation of each group in that."""
    label, parts = rule.strip().split(": ")
    part = re.compile(r"(?<!\S)([a-z:]+)=(\S+)")
    pattern = part.sub(r"(\2)", parts).replace("X", "[nNDpiy]").replace("F", "[vxbHV]").replace(" ", "")
    return label[0], label[2:], re.compile(pattern), [relation for relation, _ in part.findall(parts)]


def _label(before: str, written: str, after: str) -> str:
    """A word's "kind/tag", before any rule."""
    word, following = written.lower().replace("’", "'"), _CLOSED.get(after.lower(), "n")[0]
    is_either = after in (
        "home",
        "back",
        "last",
        "next",
        "will",
        "past",
        "every",
        "very",
        "more",
        "most",
        "only",
        *'“"‘',
    )
    if word == "her" and (is_either or (following in "njc" and not classes.is_punctuation(after))):
        is_unsure = is_either or _TWO_OBJECTS.fullmatch(before) or classes.is_past(after) or after.endswith("ly")
        is_unsure = is_unsure or bool(_COMPLEMENTED.fullmatch(before) and not classes.is_plural(after))
        is_unsure = is_unsure or (before, following) == ("with", "c")  # "brings with her ten years of work"
        return "h/PRP$" if is_unsure and before and after not in ("own", "family", *lexicon.NOUN_GENDERS) else "s/PRP$"
    if word in ("kind", "sort") and after == "of" and before in pronouns.SUBJECTS:
        return "a/RB"
    if word in _CLOSED and written not in pronouns.ACRONYMS and not (before and written in ("Will", "May")):
        return _CLOSED[word]
    if classes.is_punctuation(word) or word[0].isdigit():
        return "c/CD" if word[:1].isdigit() else "m/:"
    if classes.is_manner_adverb(word) and (written.islower() or (not before and after == ",")):
        return "j/JJ" if before in classes.ARTICLES or before in pronouns.POSSESSIVES or before == "her" else "a/RB"
    if not before and written.istitle() and classes.is_plural(word) and after in ("are", "were", "have"):
        return "z/NNS"
    if written[0].isupper():
        is_title = word.rstrip(".") in lexicon.TITLES and after.istitle()
        return "w/VB" if not before and following in "dspy" else "T/NNP" if is_title else "N/NNP"
    if classes.is_past(word):
        return "n/NN" if before in classes.ARTICLES and following != "n" else "v/VBD"
    if following == "n" and after.isalpha() and word.endswith(("ble", "ous", "ful", "less", "ive", "ic", "al")):
        return "j/JJ"
    return "z/NNS" if classes.is_plural(word) else "G/NN" if word.endswith("ing") and len(word) > 4 else "n/NN"


def _numerals(words: list[str], labels: list[str]) -> list[int]:
    """Each "I" that ends a name: one that has another numeral elsewhere, or before what cannot follow the pronoun."""
    numbered = {name for name, word in pairwise(words) if not word.strip("IVX") and word != "I"}
    return [
        index
        for index, (name, word, after) in enumerate(zip(words, words[1:], [*words[2:], ""], strict=False), 1)
        if word == "I" and labels[index - 1][0] in "NT"
        if after in _NOT_AFTER_I or (name in numbered and not after.istitle())
    ]


def plain_parse(document: Document) -> Parse:
    """Tags and arcs where a few plain rules are fairly sure. Any other word is a root, with the relation "dep"."""
    labels: list[str] = []
    phrases = [NO_HEAD]  # each phrase's head, and NO_HEAD at each edge of a sentence
    common = {word.title(): word for word in document.words if word.islower()}
    for words in document.sentences:
        words = [common.get(word, word) for word in words[:1]] + words[1:]  # a first word's capital says little
        phrases += [*range(len(labels), len(labels) + len(words)), NO_HEAD]
        labels += map(_label, ["", *(word.lower().strip('"“') for word in words)], words, [*words[1:], "."])
    for numeral in _numerals(document.words, labels):
        labels[numeral] = "N/NNP"
    kinds = {NO_HEAD: "|"} | {word: label[0] for word, label in enumerate(labels)}
    tags, heads, relations = [label[2:] for label in labels], [NO_HEAD] * len(labels), ["dep"] * len(labels)
    for kind, tag, pattern, names in map(_compile, _RULES.strip().splitlines()):
        for match in pattern.finditer("".join(kinds[phrase] for phrase in phrases)):
            head = phrases[match.start(names.index("head") + 1)]
            kinds[head], tags[head] = kinds[head] if kind == "=" else kind, tag or tags[head]
            for group, relation in enumerate(names, 1):
                for word in phrases[match.start(group) : match.end(group)] if relation != "head" else ():
                    heads[word], relations[word] = head, relation
        phrases = [phrase for phrase in phrases if phrase == NO_HEAD or heads[phrase] == NO_HEAD]
    for word, head in enumerate(heads):
        if relations[word] == "obj" and document.words[head].startswith(("becom", "became")):
            relations[word] = "xcomp"
    return Parse(tags, heads, relations)
