"""Who gets which id, with the weights that ship."""

import pytest

from coref_ext.collection.linker import MOST_NAMESAKES, MOST_SHORT_NAMESAKES
from coref_ext.collection.profiles import Profile
from coref_ext.collection.scoring import Scorer
from tests.collection.support import NEWS, collected, ids, line

SURGEON = "[John Smith|a], a cardiac surgeon at [Leeds Infirmary|o], said [he|a] transplanted a heart."
STRIKER = "[John Smith|a] scored twice for [Arsenal|o] at [Wembley|l]. [He|a] is the league's best striker."


def first_ids(folder, *texts):
    with collected(folder, [line(number, text) for number, text in enumerate(texts)]) as collection:
        return [ids(collection, number)[0] for number in range(len(texts))]


@pytest.mark.parametrize("lines", [NEWS, NEWS[::-1]])
def test_the_forms_of_a_name_are_one_entity_in_either_order(tmp_path, lines):
    with collected(tmp_path, lines) as collection:
        assert ids(collection, "one")[:3] == ids(collection, "two") == ids(collection, "three")
        mara = collection.entities_in("three")[0]
        assert (mara.name, set(mara.aliases), *mara[3:]) == ("Mara Lopez", {"Ms Lopez", "Lopez"}, "person", 3, 4)


def test_two_john_smiths_stay_apart_and_each_is_found_again(tmp_path):
    again = "[John Smith] of [Arsenal|o] is a striker.", "The surgeon [John Smith] left [Leeds Infirmary|o]."
    surgeon, striker, *others = first_ids(tmp_path, SURGEON, STRIKER, *again)
    assert surgeon != striker
    assert others == [striker, surgeon]


def test_a_rare_full_name_needs_no_other_evidence(tmp_path):
    assert len(set(first_ids(tmp_path, "[Zofia Wrobel] flew home.", "A prize went to [Zofia Wrobel]."))) == 1


def test_a_type_given_differently_does_not_split(tmp_path):
    assert len(set(first_ids(tmp_path, "[Zentrix|o] grew.", "[Zentrix|l] shrank.", "[Zentrix] won."))) == 1


def test_a_short_name_does_not_chain_two_people(tmp_path):
    names = "Lopez", "Mara Lopez", "Juan Lopez", "Lopez"
    bare, mara, juan, _ = first_ids(tmp_path, *(f"[{name}] builds welding robots at [Acme|o]." for name in names))
    assert bare == mara != juan


def test_a_short_name_does_not_chain_two_bodies(tmp_path):
    names = "Legal Services Corporation", "Michigan Legal Services", "Legal Services of Ohio"
    texts = (f"[{name}|o] defends tenants facing eviction. [Legal Services|o] lacks funds." for name in names)
    assert len(set(first_ids(tmp_path, *texts))) == 3


def test_a_name_that_fits_two_alike_goes_to_neither(tmp_path):
    names = "Mara Lopez", "Juan Lopez", "Lopez"
    assert len(set(first_ids(tmp_path, *(f"[{name}] builds welding robots at [Acme|o]." for name in names)))) == 3


def test_genders_part_namesakes_whatever_they_share(tmp_path):
    assert len(set(first_ids(tmp_path, *(f"[Alex Wrobel|a] says [{one}|a] welds." for one in ("he", "she"))))) == 2


def test_a_retired_id_leads_to_the_entity_that_it_became(tmp_path):
    first, second = line(1, "[Zentrix Foods|o] sells jam."), line(2, "[Quillon Holdings|o] bought a mill.")
    with collected(tmp_path, [first, second]) as collection:
        (kept,), (retired,) = ids(collection, 1), ids(collection, 2)
        assert kept != retired
        collection.add([line(3, "[Zentrix Foods|o], now [Quillon Holdings|o], sells jam from a mill.")])
        assert ids(collection, 1) == ids(collection, 2) == ids(collection, 3) == [kept]
        assert collection.entities() == [collection.entity(retired)] == collection.find("quillon holdings")
        collection.add([line(4, "[Tom Hale] left.")])
        assert ids(collection, 4)[0] not in (kept, retired)


def test_a_lookup_does_not_grow_with_the_namesakes(tmp_path):
    collection = collected(tmp_path, [])
    collection._linker.score = Scorer({}, 1.0)  # links nothing
    collection.add(line(number, "[John Smith] left.") for number in range(5 * MOST_NAMESAKES))
    assert collection.entity_count() == 5 * MOST_NAMESAKES
    with collection._store.transaction():
        assert len(collection._linker.candidates(Profile(1, {"John Smith": 1}))) == MOST_NAMESAKES


def test_what_has_no_name_has_no_id(tmp_path):
    with collected(tmp_path, [line(1, "[Doctors] say that [the firm|o] and [Mara] won on [Monday|s].")]) as collection:
        assert [entity.name for entity in collection.entities()] == ["Mara"]


def test_a_full_name_is_not_compared_with_a_surname_that_many_go_by(tmp_path):
    collection, counts = collected(tmp_path, []), []
    collection._linker.score = Scorer({}, 1.0)
    collection.add([line("juan", "[Juan Lopez|a] came, and [Lopez|a] left.")])
    for number in range(MOST_SHORT_NAMESAKES + 1):
        collection.add([line(number, "[Lopez] left.")])
        with collection._store.transaction():
            counts.append(len(collection._linker.candidates(Profile(1, {"Mara Lopez": 1, "Lopez": 1}))))
    assert counts == [*range(1, MOST_SHORT_NAMESAKES + 1), 0]


def test_a_name_is_found_after_a_determiner(tmp_path):
    assert len(set(first_ids(tmp_path, "[Zentrix|o] grew.", "We love [our Zentrix|o]."))) == 1


def test_places_of_one_name_in_two_regions_stay_apart(tmp_path):
    def place(number, region):
        value = line(number, f"[Zelport, {region}|l] has a ferry.")
        value["entities"][0]["name"] = "Zelport"
        return value

    with collected(tmp_path, map(place, range(3), ["Oregon", "Maine", "Ore."])) as collection:
        assert ids(collection, 0) == ids(collection, 2) != ids(collection, 1)


def test_a_qualified_name_is_an_entity_of_its_own(tmp_path):
    names = "southern Zelport", "Zelport", "southern Zelport"
    part, whole, again = first_ids(tmp_path, *(f"In [{one}|l], [Acme|o] dredges silted wharves." for one in names))
    assert part == again != whole


def test_one_wrong_link_does_not_join_two_entities(tmp_path):
    texts = "[North Zelport|l] voted.", "[South Zelport|l] voted.", "[South Zelport|l] voted, as [North Zelport|l] did."
    north, south, both = first_ids(tmp_path, *texts)
    assert north != south == both


def test_a_description_beside_a_name_follows_it_and_is_no_alias(tmp_path):
    lines = [line(1, "[Her father], [Zofian Wrobel], left."), line(2, "[Zofian Wrobel] came.")]
    with collected(tmp_path, lines) as collection:
        assert [one[1:] for one in collection.entities()] == [("Zofian Wrobel", (), "person", 2, 3)]
        collection.add_known([{"id": "zw", "name": "Zofian Wrobel", "in_documents": ["1"]}])
        assert [one.id for one in collection.entities_in(1, 0, 3)] == ["zw"]
        collection.remove(1)
        assert [one[1:] for one in collection.entities()] == [("Zofian Wrobel", (), "person", 1, 1)]


def test_a_part_of_a_place_is_not_the_place_and_does_not_name_it(tmp_path):
    texts = (f"In [{name}|l], [Acme|o] dredges silted wharves." for name in ("South Zelport", "Zelport"))
    assert len(set(first_ids(tmp_path, *texts))) == 2
    assert Profile(3, {"India": 2, "British India": 1}, types={"place": 3}).name == "India"
    assert Profile(3, {"US": 2, "United States": 1}, types={"place": 3}).name == "United States"
