import pytest

from recipes.passages.corpus import parsed, passages


def test_nested_marks_become_clusters():
    document = parsed("Note ¶ [[Ines Moll's|1] brother|12] sold [his|12] boat to [her|1].")
    assert document.as_text.text == "Note\n\nInes Moll's brother sold his boat to her."
    assert [list(map(document.text_of, cluster)) for cluster in document.clusters] == [
        ["Ines Moll's", "her"],
        ["Ines Moll's brother", "his"],
    ]


@pytest.mark.parametrize(
    "line", ["[Ann|1] left.", "[[Ann|1] and [she|1] left.", "[Ann|1] and [she|1] left|2].", "[A] b"]
)
def test_a_slip_in_the_marks_is_refused(line):
    with pytest.raises(ValueError, match="no partner"):
        parsed(line)


@pytest.mark.slow
def test_no_held_out_text_is_trained_on():
    held, trained = ({one.as_text.text for one in passages(held_out)} for held_out in (True, False))
    assert held.isdisjoint(trained)
    assert 10 < len(trained) / len(held) < 13
