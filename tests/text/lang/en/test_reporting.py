"""Whom the narration gives a quotation to."""

import pytest

from tests.entities.test_consistent import build, speakers, texts


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ('"It is late," [Ann] grumbled.', ["Ann"]),
        ('"It is late," hazarded [Ann], who was cold.', ["Ann"]),
        ('"Is it late?" [Ann] wondered.', ["Ann"]),
        ('"Sales are up," according to [Ann Dale].', ["Ann Dale"]),
        ('[Ann] turned to [Tom] and said, "It is late."', ["Ann"]),
        ('When [Tom] came in, [Ann] said, "It is late."', ["Ann"]),
        ("“The new bridge will serve this town for a century.” -[Mayor Tobias Renn]", ["Tobias Renn"]),
        ('"We have never had a better year."\n\n— [Ines Vogt], chief executive', ["Ines Vogt"]),
        ("A word from [Councillor Imre Dask]:\n\n“[I] will keep the library open on Sundays.”", ["Imre Dask"]),
        ('[Dr. Ruth Amsel], on the findings:\n\n"The water is safe."', ["Ruth Amsel"]),
        ('"The shelter was full again," said [a vendor] known as "[Biscuit]."', ["Biscuit"]),
        ('[A driver] nicknamed "[Moose]" said, "The road is shut."', ["Moose"]),
        ('"It was a foul," said [Tom "Rocket" Ray].', ["Tom"]),
    ],
)
def test_the_narration_names_the_speaker(marked, expected):
    found = speakers(marked)
    assert len(found) == len(expected)
    assert all(name in (speaker or "") for name, speaker in zip(expected, found, strict=True)), found


@pytest.mark.parametrize(
    "marked",
    [
        '"The Mill" won [a prize].',
        '"The Mill" by [Ann Dale] is out.',
        'A message for [Ann Dale]:\n\n"The library is shut."',
        '[Ann Dale] dislikes the word "moist".',
    ],
)
def test_a_name_beside_a_quotation_need_not_be_its_speaker(marked):
    assert [quotation.speaker for quotation in build(marked)[1].quotations] == [None]


@pytest.mark.parametrize(
    ("marked", "are_one"),
    [
        ('"[Phoebe]," called [Mrs. Garland], "will you fetch the eggs?"', False),
        ('"[Tom]!" called [Aunt Ruth].', False),
        ("Then [Ann Dale], who called [Tom], left.", False),
        ('Then [Tom Ray], nicknamed "[Rocket]", won.', True),
        ("Then [Ruth Dale] (formerly [Ruth Frost]) spoke.", True),
    ],
)
def test_to_call_someone_is_no_alias(marked, are_one):
    assert bool(texts(marked)) == are_one
