import pytest

from coref_ext.resources import read_data


@pytest.fixture
def read(tmp_path):
    """The documents of a file with this content."""

    def read(content, name="sample.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_data(path))

    return read


@pytest.fixture(scope="session")
def samples():
    """A small, clean file in each format."""
    return {
        "conll": (
            "#begin document (bc/show/01); part 002\n"
            "bc/show/01\t2\t0\tZoë\tNNP\t(TOP(S(NP*)\t-\t-\t-\tAnn\t(PERSON)\t(ARG0*)\t(7)\n"
            "bc/show/01\t2\t1\tleft\tVBD\t(VP*)))\tleave\t01\t1\tAnn\t*\t(V*)\t-\n"
            "\n"
            "bc/show/01\t2\t0\tHer\tPRP$\t(TOP(NP*\t-\t-\t-\t-\t*\t(3|(7)\n"
            "bc/show/01\t2\t1\t#\tNN\t*\t-\t-\t-\t-\t*\t-\n"
            "bc/show/01\t2\t2\tcar\tNN\t*))\t-\t-\t-\t-\t*\t3)\n"
            "\n"
            "#end document\n"
        ),
        "conllu": (
            "# newdoc id = bc/show/01_2\n"
            "# global.Entity = eid-etype-head-other\n"
            "# speaker = Ann\n"
            "1\tZoë\t_\t_\t_\t_\t2\t_\t_\tEntity=(e7-person-1)\n"
            "2\tleft\t_\t_\t_\t_\t0\t_\t_\t_\n"
            "\n"
            "1\tHer\t_\t_\t_\t_\t3\t_\t_\tEntity=(e3-object-3(e7-person-1)\n"
            "2-3\t#car\t_\t_\t_\t_\t_\t_\t_\t_\n"
            "2\t#\t_\t_\t_\t_\t3\t_\t_\t_\n"
            "3\tcar\t_\t_\t_\t_\t0\t_\t_\tEntity=e3)|SpaceAfter=No\n"
            "\n"
        ),
        "jsonl": (
            '{"doc_key": "bc/show/01_2", "sentences": [["Zoë", "left"], ["Her", "#", "car"]], '
            '"speakers": [["Ann", "Ann"], ["-", "-", "-"]], "clusters": [[[0, 0], [2, 2]], [[2, 4]]]}\n'
        ),
        "gap": (
            "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"
            'one\t"Go," Zoë  Lee told Ann. She left.\tShe\t25\tZoë  Lee\t6\tFALSE\tAnn\t20\tTRUE\t-\n'
        ),
    }
