"""With a guessed parse, each mention is rewritten as with a learned one, or is left alone."""

from collections import defaultdict

import pytest

from coref_ext.entities.grouping import Grouping
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.rewriting.rewriter import rewrite, rewritten
from coref_ext.text.lang.en.agreement import singular_verbs
from coref_ext.text.syntax import Syntax
from coref_ext.text.tokenize import tokenize
from tests.rewriting import test_noun_phrases, test_referents, test_rewriter, test_safety
from tests.text.lang.en.test_agreement import VERBS

# The cases where a guess writes something else, and what that is.
EXCEPTIONS = {
    "{1 The national president of the Bakers and Millers Union (BMU), Ron Tasker}, did not exclude a walkout, "
    "and {1 he} blames the owners.": "the national president of the Bakers and Millers Union blames the owners.",
}
OPTIONS = [{}, {"speaker_pronouns": True}, {"all_mentions": True}]
EVERYDAY = [
    ("[1 Ann] came. [1 She] sat, and Tom thanked [1 her].", "Ann sat, and Tom thanked Ann."),
    ("[1 Ann] came. Tom sat next to [1 her] and took [1 her] coat.", "Tom sat next to Ann and took Ann's coat."),
    ("[1 Ann] kept [1 her] promise.", "Ann kept Ann's promise."),
    ("[1 Ann] gave [1 her] verdict.", "Ann gave Ann's verdict."),
    ("[1 Ann] left. Tom found [1 her] keys and gave [1 her] a call.", "found Ann's keys and gave Ann a call."),
    ("[1 Ann] called. [1 She]'s late, and [1 she]'s lost the map.", "Ann is late, and Ann has lost the map."),
    ("[1 The firm] grew. [1 They] make tools, and [1 they] are cheap.", "The firm makes tools, and the firm is cheap."),
    ("[1 Ann] sat. [1 She]'s tired.", "Ann is tired."),
    ("[1 Acme] says [1 they] don't know.", "Acme says Acme doesn't know."),
    ('"It is late," said [1 Ann]. [1 She] took [1 her] bag.', "Ann took Ann's bag."),
    ("[1 Hi Tom], Ann says [1 he] won.", "Ann says Tom won."),
    ("Stop [1 the job] before [1 it] fails.", "before the job fails."),
    ("[1 Tom, Mara and Omar] said [1 they] won.", "said Tom, Mara and Omar won."),
    ("[1 Dogs] are loyal if [1 they] are fed.", "if dogs are fed."),
    ("We met [1 Dutch Liberals] and read [1 their] plan.", "read Dutch Liberals' plan."),
    ("[1 Mara's dog] barked, so I fed [1 it].", "I fed Mara's dog."),
]
IN_DOUBT = [
    "We met [1 the Lees], and [1 they] are kind.",
    "I saw [1 a big, red door] and opened [1 it].",
    "[1 Ann] says [1 she]'s come home.",
    "[1 The only man I had ever seen] lost [1 his] hat.",
    "I found [1 em], and [1 they]'re fine.",
    "[1 The firm] asked why [1 they] should not take the step and file a suit.",
    "We tried [1 marking] the code, but [1 it] failed.",
    "[1 The firm] says [1 they] have grown and cut the price.",
    "[1 The firm] says [1 they] grew and cut the price.",
    "[1 Ann] came, and we kept [1 her] busy.",
]


def cases():
    """The markup of every parametrised test of rewriting plain text."""
    for module in (test_noun_phrases, test_referents, test_rewriter, test_safety):
        for test in vars(module).values():
            for mark in getattr(test, "pytestmark", []) if callable(test) else []:
                if mark.name == "parametrize" and test.__name__ not in ("test_markup", "test_tokenised_input"):
                    names, rows = mark.args
                    if names == "markup" or names[0] == "markup":
                        yield from (row if names == "markup" else row[0] for row in rows)


def edits_by_mention(document, clusters, options):
    result = rewritten(document, Grouping(clusters, []), RewriteOptions().updated(options))
    found = defaultdict(list)
    for edit, mention in result.mention_of.items():
        found[mention].append((edit.start, edit.text))
    return {(mention, tuple(edits)) for mention, edits in found.items()}


@pytest.mark.parametrize("markup", dict.fromkeys(cases()))
def test_a_guess_writes_the_same_or_nothing(marked, markup):
    document, clusters = marked(markup.replace("{", "[").replace("}", "]"))
    bare = document.with_labels(parse=None)
    if markup in EXCEPTIONS:
        assert rewrite(bare, clusters).endswith(EXCEPTIONS[markup])
        return
    for options in OPTIONS:
        guessed, learned = (edits_by_mention(one, clusters, options) for one in (bare, document))
        assert guessed <= learned, rewrite(bare, clusters, **options)


@pytest.mark.parametrize(("markup", "ending"), EVERYDAY)
def test_everyday_sentences_are_rewritten(unparsed, markup, ending):
    assert rewrite(*unparsed(markup))[-len(ending) :] == ending


@pytest.mark.parametrize("markup", IN_DOUBT)
def test_a_pronoun_stays_where_a_guess_cannot_know(unparsed, markup):
    document, clusters = unparsed(markup)
    assert rewrite(document, clusters) == document.as_text.text


@pytest.mark.parametrize(("sentence", "expected"), VERBS)
def test_all_verbs_agree_or_none_is_offered(sentence, expected):
    syntax = Syntax(tokenize(sentence))
    subject = next(syntax.words.index(word) for word in ("I", "They", "they", "you") if word in syntax.words)
    verbs = singular_verbs(syntax, subject)
    assert verbs is None or " ".join(verbs.values()) == expected
