import json
import re

import pytest

from coref_ext.collection.api import Collection
from coref_ext.collection.known import read_known
from coref_ext.errors import InputError
from tests.collection.support import NEWS, collected, ids, line


@pytest.fixture(params=["before", "after"])
def with_known(request, tmp_path):
    """A list has the same effect before the documents as after them."""

    def make(lines, *entries):
        collection = Collection(tmp_path)
        steps = [lambda: collection.add_known(entries), lambda: collection.add(lines)]
        for step in steps if request.param == "before" else steps[::-1]:
            step()
        return collection

    return make


def test_the_users_id_and_name_reach_forms_that_are_not_listed(with_known):
    collection = with_known(NEWS, {"id": 7, "name": "Mara Lopez-Reed", "aliases": ["Mara Lopez"]})
    assert [collection.entities_in(one)[0][:2] for one in ("one", "two", "three")] == [("7", "Mara Lopez-Reed")] * 3


def test_an_entity_is_kept_whole_and_apart(with_known):
    names = "Miss Taylor", "Mrs. Weston", "Mr. Weston", "Weston Taylor"
    lines = [line(number, f"[{name}] dined at [Hartfield|l].") for number, name in enumerate(names)]
    known = {"id": "anne", "name": "Mrs. Weston", "aliases": ["Miss Taylor"]}, {"id": "w", "name": "Weston Taylor"}
    found = [ids(collection, number)[0] for collection in [with_known(lines, *known)] for number in range(4)]
    assert found[:2] == ["anne", "anne"]
    assert found[2] != "anne"
    assert found[3] == "w"


def test_a_listed_alias_does_not_take_another_persons_full_name(with_known):
    lines = [line(1, "[Juan Lopez|a] won. [Lopez|a] left."), line(2, "[Lopez] left.")]
    collection = with_known(lines, {"id": "m", "name": "Mara Lopez", "aliases": ["Lopez"]})
    assert ids(collection, 1) != ids(collection, 2) == ["m"]


def test_a_name_in_lower_case_counts_only_as_listed(with_known):
    lines = [line(1, "He took [aspirin|s] and [the apple|s2]."), line(2, "We like [Apple|o].")]
    collection = with_known(lines, {"id": "drug", "name": "aspirin"}, {"id": "AAPL", "name": "Apple"})
    assert (ids(collection, 1), ids(collection, 2)) == (["drug"], ["AAPL"])


def test_namesakes_are_told_by_document_or_by_description(with_known):
    texts = "[John Smith] is a surgeon.", "[John Smith] is a striker.", "[John Smith] left."
    collection = with_known(
        [line(number, text) for number, text in enumerate(texts)],
        {"id": "a", "name": "John Smith", "description": "Cardiac surgeon"},
        {"id": "b", "name": "John Smith", "description": "A striker"},
        {"id": "c", "name": "John Smith", "in_documents": [2]},
    )
    assert [ids(collection, number) for number in range(3)] == [["a"], ["b"], ["c"]]


def test_mistakes_are_corrected_and_old_ids_still_lead_somewhere(tmp_path):
    with collected(tmp_path) as collection:
        mara, acme, leeds, tom = ids(collection, "one")
        collection.add_known([{"id": "Q1", "name": "Mara Lopez"}, {"id": "Q2", "name": "Ms Lopez"}])
        collection.add_known([{"id": leeds, "name": "Leeds", "aliases": "Tom Hale"}])
        assert (ids(collection, "one"), ids(collection, "two")) == (["Q1", acme, leeds], ["Q2", acme, leeds])
        assert (collection.entity(mara).id, collection.entity(tom).id) == ("Q2", leeds)
        collection.add_known([{"id": leeds, "name": "Leeds"}])
        assert [one.name for one in collection.entities_in("one")][2:] == ["Leeds", "Tom Hale"]
        assert collection.entity(leeds).aliases == ()


def test_the_collections_own_table_is_a_list_that_changes_nothing(tmp_path):
    with collected(tmp_path, [*NEWS, line(4, "[=Zentrix|o] grew.")]) as collection:
        before = collection.entities()
        collection.export()
        collection.add_known(tmp_path / "entities.csv")
        assert collection.entities() == before


def test_an_id_that_is_anothers_is_refused_and_ours_avoid_the_users(tmp_path):
    with collected(tmp_path) as collection:
        with pytest.raises(InputError, match='is already that of "Mara Lopez"'):
            collection.add_known([{"id": "new", "name": "Leeds"}, {"id": ids(collection, "one")[0], "name": "Zed"}])
        assert collection.entity("new") is None
        collection.add_known([{"id": "ent-6", "name": "Zed"}])
        collection.add([line(4, "[Zofia Wrobel] left.")])
        assert ids(collection, 4) == ["ent-7"]


def test_csv_and_json_say_the_same(tmp_path):
    entry = {"id": "7", "name": "Lopez, Mara", "aliases": ["Mara", "Ms Lopez"]}
    files = {
        "a.csv": '\ufeffID,Name,aliases,notes\r\n7,"Lopez, Mara",Mara | Ms Lopez,x\r\n\r\n',
        "b.csv": "id;name;aliases\n7;Lopez, Mara;Mara|Ms Lopez\n",
        "title.csv": "sep=;\nStaff, May, 2024\n\nID;Name;aliases\n7;Lopez, Mara;Mara|Ms Lopez\n",
        "c.json": json.dumps([entry], indent=2),
        "d.jsonl": json.dumps(entry | {"id": 7}),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8")
        assert read_known(tmp_path / name) == [entry | {"description": "", "in_documents": []}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Q1,Mara\n", "line 1: the header must name the columns"),
        ("id,name\n1,Mara\n1,Tom\n", 'line 3: the id "1" is given twice'),
        ("id,name,aliases\n1,Mara,M,Ms Lopez\n", "line 2: the row has more cells"),
        ("Staff\n\nid,name\n1,\n", "line 4: 'name' must be given"),
        ("id,name\n1,\n", "line 2: 'name' must be given"),
        ('id,name\n1,"Mara\n', "not valid CSV"),
        ('[{"id": 1, "name": "A", "alias": ["B"]}]', "entry 1: unknown key 'alias'"),
        ('[{"id": 1, "name": "A"}, "B"]', "entry 2: an entity must be an object"),
    ],
)
def test_a_bad_list_names_the_place(tmp_path, content, message):
    (tmp_path / "known").write_text(content)
    with pytest.raises(InputError, match="known.*" + re.escape(message)):
        read_known(tmp_path / "known")
