from benchmarks.accuracy.rewriting import table
from coref_ext.document import Document, Span
from coref_ext.entities.grouping import Grouping, Join
from coref_ext.resolution import Resolution


def test_right_is_a_share_of_the_edits_and_covered_of_the_keys_pronouns():
    ann, anna, she, her, hers = (Span(index, index) for index in (0, 2, 4, 6, 9))
    words = ["Ann", "met", "Anna", ";", "she", "took", "her", "hat", "as", "hers"]
    gold = Document([words], clusters=[[ann, she, hers], [anna, her]])
    found = Grouping([[ann, she, her]], [[1.0] * 3], [Join(she, ann, 0.95), Join(her, ann, 0.2)])
    rows = list(table([(gold, Resolution(gold, found.clusters, found.confidences, grouping=found))]))
    assert (rows[1], rows[-1]) == ("| 0 | 2 | 50.0 | 33.3 |", "| 0.9 | 1 | 100.0 | 33.3 |")
