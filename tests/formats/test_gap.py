import csv
import io

import pytest

from coref_ext.errors import InputError
from coref_ext.formats.json.lines import document_from_json, document_to_json


def test_a_row_gives_a_choice_and_no_clusters(read, samples):
    (document,) = read(samples["gap"])
    choice = document.labels.pronoun_choice
    assert (document.id, document.clusters, choice.refers) == ("one", None, (False, True))
    assert document.source.raw.text == '"Go," Zoë  Lee told Ann. She left.'
    assert [document.text_of(span) for span in (choice.pronoun, *choice.names)] == ["She", "Zoë  Lee", "Ann"]
    assert document_from_json(document_to_json(document)) == document


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", "\t,;")
def test_a_file_saved_by_a_spreadsheet(read, samples, delimiter, quoting):
    saved = io.StringIO()
    rows = [row.split("\t")[::-1] for row in samples["gap"].splitlines()]
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows(rows)
    assert read(saved.getvalue()) == read(samples["gap"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t25\t", "\t24\t", 'line 2: \'Pronoun\' is "She", but the text at 24 is " Sh"'),
        ("\t25\t", "\t-1\t", "line 2: 'Pronoun-offset' must be a whole number"),
        ("\tShe\t", "\t\t", "line 2: 'Pronoun' is empty"),
        ("TRUE", "maybe", "line 2: 'B-coref' must be TRUE or FALSE, not \"maybe\""),
        ("\tTRUE\t-", "", "line 2: the row has 9 columns"),
        ("B-coref", "C", "line 1: .*'B-coref'"),
    ],
)
def test_a_bad_row_is_named(read, samples, old, new, message):
    with pytest.raises(InputError, match=message):
        read(samples["gap"].replace(old, new))
