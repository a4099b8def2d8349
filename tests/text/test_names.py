import pytest

from coref_ext.text.lang.en.pronouns import is_pronoun
from coref_ext.text.names import name_of
from tests.parses import parsed


@pytest.mark.parametrize(
    ("markup", "name"),
    [
        ("[1 She] is [1 the doctor]. Ask [1 Mara].", "Mara"),
        ("[1 She] came. I like [1 the doctor].", "the doctor"),
        ("Ask [1 her]. [1 She] knows.", "She"),
        ("[1 This] is odd, and [1 it] hurts.", "This"),
        ("[1 Mara's] car is [1 hers].", "Mara"),
        ("I sold [1 the twins'] car for [1 them].", "the twins"),
        ("[1 McDonald's] is closed, as [1 it] often is.", "McDonald's"),
        ("[1 Mara, a doctor and writer,] said [1 she] won.", "Mara"),
        ("[1 Mara, who lives here], said [1 she] won.", "Mara"),
        ("[1 Mara Lopez, 34], said [1 she] won.", "Mara Lopez"),
        ("[1 Mara Lopez (born 1980)] said [1 she] won.", "Mara Lopez"),
        ("I met [1 the man who sold the car].", "the man"),
        ("I saw [1 the house in which we lived].", "the house"),
        ("I saw [1 the car that Tom bought].", "the car"),
        ("I saw [1 the car she bought].", "the car"),
        ("I like [1 those who wait].", "those who wait"),
        ("At [1 the end of that day].", "the end of that day"),
        ("I saw [1 a big, red door].", "a big, red door"),
        ("I saw [1 the cat, the dog and the bird]; [1 they] ran.", "the cat, the dog and the bird"),
        ("[1 Tom, Mara and Omar] said [1 they] won.", "Tom, Mara and Omar"),
        ("On [1 July 4, 1776].", "July 4, 1776"),
        ("After [1 World War I].", "World War I"),
        ("[1 Mara] won. [1 Mara Lopez] is 34.", "Mara Lopez"),
        ("[1 The agency] spoke. Ask [1 WHO].", "WHO"),
        ("[1 The country] voted. [1 It] is the [1 US].", "US"),
        ("[1 Will] came. [1 The boy] sat.", "Will"),
        ("[1 Dogs] bark. I hear [1 the dogs].", "the dogs"),
        ("I saw [1 the red [1 door]].", "the red door"),
        ("[1 Early Life]\n\n[1 She] studied in Paris.", "She"),
        ("[1 Hey Marta] is a nurse.", "Marta"),
        ("Ask [1 Mara\r\n  Lopez].", "Mara Lopez"),
    ],
)
def test_name(marked, markup, name):
    document, (cluster,) = marked(markup)
    assert name_of(parsed(document), cluster) == name


def test_is_pronoun():
    assert all(map(is_pronoun, ["I", "She", "HER", "theirs", "itself", "us"]))
    assert not any(map(is_pronoun, ["", "Mara", "US", "IT", "this", "the"]))
