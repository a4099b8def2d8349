"""The corpora that have `coref://` names: which files make each split, and how they are read."""

import difflib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from coref_ext.document import Annotation, Document, Span
from coref_ext.errors import InputError
from coref_ext.formats.brackets import OpenMentions, parse_brackets
from coref_ext.formats.conllu.syntax import gold_parse, with_syntax_heads
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.ids import genre_of
from coref_ext.formats.lines import open_lines
from coref_ext.formats.reading import read_file
from coref_ext.formats.tools import brat
from coref_ext.resources.repositories import FileSet, Repository, locate

_GUM = Repository("amir-zeldes/gum", "72ce5ac14978a324c2fd18d49484e65292cbe316")
_LITBANK = Repository("dbamman/litbank", "3e50db0ffc033d7ccbb94f4d88f6b99210328ed8")
_LITBANK_FOLDS = Repository("dbamman/lrec2020-coref", "e30de53743d36d1ea2c9e7292c69477fa332713c")
_GAP = Repository("google-research-datasets/gap-coreference", "83135f26025cdd705c04f77e940d0c9201116b80")
_WINOBIAS = Repository("uclanlp/corefBias", "0bce984dd081bbc10b0622f326727a024c607895")
_NARC = Repository("tollefj/UD-NARC", "d2779f9759a544be328a22bd8f2ab6d882013fb6")
_FR_LITBANK = Repository("lattice-8094/fr-litbank", "4b197890473b89726243585dd53f5641d8afb1f1")

# The `content_checksum` of each set of files. GAP's and WinoBias's test sets are pinned by their commit alone.
CHECKSUMS: dict[str, str] = {
    "gum-splits": "ad53909232ece4b7f9551a8a6710934ca7ee6965b5d97c62d46638921e025923",
    "ontogum": "52ed7b7a4a210029c2f467f5c5eed43ffad6b040118292e5b831da9494c45ac2",
    "gum": "e2ea2def0e5286bd89acb66bce77ecec2ed78e8674d4298819d4c2587048f4c4",
    "litbank-folds": "3cd80550549391edacd1c83d221251f842cc7f823386c373928915a690f1c7cd",
    "litbank": "97971fab982305603b9f49513e4724dd114147feaf7a5f255191e33aa9abb8a7",
    "winobias-dev": "2f6e04aa45ba9ba91074643eee2e8599cbb6f116082cd5e6c631e262bce0949e",
    "gap-train": "a559064eb30a04fb0271b92ccee442c38861b996b652f4f138aa13d39e0297b4",
    "gap-dev": "6d534ed3db1a3545e0607547d2c3ff59e39476c827d2a588f609686aa75531af",
    "gum-corefud": "33bd11aa43a1bb7e2a56ee598929046a12f007f062d1c9e17d92e2dd7c357005",
    "narc": "a73639916f56c96efd51b77007192dd818ac4972af0897c67d01133586876913",
    "fr-litbank": "9b46cb9d61f0113a4088453017a8c50994b709d0297731eccba3970cea465283",
}

_SPLITS = ("train", "dev", "test")
_NON_COMMERCIAL_GENRES = frozenset({"essay", "fiction", "letter", "podcast", "whow"})
# Those of the book benchmark's five novels whose first pages LitBank has.
_BENCHMARK_NOVELS = ("11_alices_adventures", "158_emma", "208_daisy_miller")
_GAP_FILES = {"train": "gap-development.tsv", "dev": "gap-validation.tsv", "test": "gap-test.tsv"}
_NORWEGIAN = {"bokmaal": "nb", "nynorsk": "nn"}
# fr-litbank has no dev split. Ours is two texts whose authors have no other in it.
_FRENCH_TEXTS = {
    "train": """Bouvard_et_Pecuchet Jean-Christophe-1 Jean-Christophe-2 La_morte_amoureuse Le_capitaine_Fracasse
        De_la_ville_au_moulin Douce_Lumiere Madame_de_Hautefort Mademoiselle_Fifi_nouveaux_contes-1 Pauline
        Mademoiselle_Fifi_nouveaux_contes-3 Rosalie_de_Constant_sa_famille_et_ses_amis elisabeth_Seton
        balzac-01-FC-maison-chat-pelote balzac-41-FC-maison-nucingen""",
    "dev": "Le_diable_au_corps Le_ventre_de_Paris",
}


class Split(NamedTuple):
    """The files of one split of a corpus, and how to read them."""

    files: list[Path]
    read: Callable[[Losses], Iterator[Document]]


def _files(name: str, repository: Repository, paths: list[str], wanted: list[str] | None = None) -> list[Path]:
    return locate(FileSet(name, repository, paths, CHECKSUMS.get(name)), wanted or paths)


def _split_of(files: list[Path]) -> Split:
    return Split(files, lambda losses: (document for file in files for document in read_file(file, losses)))


def _gum_files(name: str, pattern: str, split: str) -> list[Path]:
    (listing,) = _files("gum-splits", _GUM, ["splits.md"])
    sections = dict(re.findall(r"^## (\w+)([^#]*)", listing.read_text("utf-8"), re.MULTILINE))
    # The reddit documents come without their text.
    ids = {part: re.findall(r"GUM_(?!reddit)\w+", sections.get(part, "")) for part in _SPLITS}
    ids["train-commercial"] = [id for id in ids["train"] if genre_of(id) not in _NON_COMMERCIAL_GENRES]
    if not ids[split]:
        raise InputError(f"lists no documents for {split}", str(listing))
    everything = [pattern.format(id) for part in _SPLITS for id in ids[part]]
    return _files(name, _GUM, everything, [pattern.format(id) for id in ids[split]])


def _ontogum(split: str) -> Split:
    return _split_of(_gum_files("ontogum", "coref/ontogum/conllu/{}.conllu", split))


def _gum(split: str) -> Split:
    """GUM's own clusters. Their files lack sentences and speakers, which OntoGUM has for the same words."""
    labels = _gum_files("gum", "coref/gum/conll/{}.conll", split)
    texts = _ontogum(split).files

    def read(losses: Losses) -> Iterator[Document]:
        for label_file, text_file in zip(labels, texts, strict=True):
            labelled, text = list(read_file(label_file, losses)), list(read_file(text_file, Losses()))
            if [len(document.words) for document in labelled] != [len(document.words) for document in text]:
                raise InputError(f"its words do not line up with those of {text_file}", str(label_file))
            yield from (replace(words, clusters=gum.clusters) for words, gum in zip(text, labelled, strict=True))

    return Split(labels + texts, read)


def _ontogum_typed(split: str) -> Split:
    """OntoGUM, with GUM's parse, and with the types and heads of GUM's own mentions as annotations."""
    labels, ontogum = _gum_files("gum", "coref/gum/conll/{}.conll", split), _ontogum(split)

    def read(losses: Losses) -> Iterator[Document]:
        for document, file in zip(ontogum.read(losses), labels, strict=True):
            parse = gold_parse(document)
            yield document.with_labels(annotations=_gum_annotations(file, parse.heads), parse=parse)

    return Split(labels + ontogum.files, read)


def _treebank(files: list[Path], language: str) -> Split:
    """CorefUD files that give no heads of their own."""

    def read(losses: Losses) -> Iterator[Document]:
        for document in _split_of(files).read(losses):
            yield with_syntax_heads(replace(document, language=language))

    return Split(files, read)


def _gum_corefud(split: str) -> Split:
    return _treebank(_gum_files("gum-corefud", "dep/{}.conllu", split), "en")


def _narc(variety: str, split: str) -> Split:
    listing = Path(__file__).with_name("narc_files.txt").read_text("utf-8").split()
    paths = {name: f"output/narc/UD_ALIGNED_{name}.conllu" for name in listing}
    wanted = [path for name, path in paths.items() if name.startswith(f"{variety}/{split}/")]
    return _treebank(_files("narc", _NARC, list(paths.values()), wanted), _NORWEGIAN[variety])


def _fr_litbank(split: str) -> Split:
    def paths(*splits: str) -> list[str]:
        names = [name for split in splits for name in _FRENCH_TEXTS[split].split()]
        return [f"brat/coref/{name}{ending}" for name in names for ending in (".ann", ".txt")]

    files = _files("fr-litbank", _FR_LITBANK, paths(*_FRENCH_TEXTS), paths(split))

    def read(losses: Losses) -> Iterator[Document]:
        for file in files[::2]:
            with open_lines(file) as lines:
                yield from brat.read(lines, str(file), losses, language="fr")

    return Split(files, read)


def _litbank(fold: int, split: str, leaving_out: tuple[str, ...] = ()) -> Split:
    pattern = "data/litbank_tenfold_splits/{}/{}.ids"
    everything = [pattern.format(number, part) for number in range(10) for part in _SPLITS]
    listings = _files("litbank-folds", _LITBANK_FOLDS, everything, [pattern.format(fold, part) for part in _SPLITS])
    paths = {
        part: [f"coref/conll/{id.removesuffix('.tsv')}.conll" for id in listing.read_text("utf-8").split()]
        for part, listing in zip(_SPLITS, listings, strict=True)
    }
    wanted = [path for path in paths[split] if not Path(path).name.startswith(leaving_out)]
    return _split_of(_files("litbank", _LITBANK, [path for part in _SPLITS for path in paths[part]], wanted))


def _gap(split: str) -> Split:
    return _split_of(_files(f"gap-{split}", _GAP, [_GAP_FILES[split]]))


def _winobias(split: str) -> Split:
    paths = [
        f"WinoBias/wino/data/conll_format/{split}_type{kind}_{side}_stereotype.v4_auto_conll"
        for kind in (1, 2)
        for side in ("pro", "anti")
    ]
    return _split_of(_files(f"winobias-{split}", _WINOBIAS, paths))


_NAMES: dict[str, Callable[[], Split]] = {
    **{f"ontogum/{split}": partial(_ontogum, split) for split in (*_SPLITS, "train-commercial")},
    **{f"gum/{split}": partial(_gum, split) for split in (*_SPLITS, "train-commercial")},
    **{f"litbank/{fold}/{split}": partial(_litbank, fold, split) for fold in range(10) for split in _SPLITS},
    **{f"ontogum-typed/{split}": partial(_ontogum_typed, split) for split in (*_SPLITS, "train-commercial")},
    "litbank/0/train-other-novels": partial(_litbank, 0, "train", _BENCHMARK_NOVELS),
    **{f"gum-corefud/{split}": partial(_gum_corefud, split) for split in (*_SPLITS, "train-commercial")},
    **{f"narc-{name}/{split}": partial(_narc, name, split) for name in _NORWEGIAN for split in ("train", "dev")},
    **{f"fr-litbank/{split}": partial(_fr_litbank, split) for split in _FRENCH_TEXTS},
    **{f"gap/{split}": partial(_gap, split) for split in _SPLITS},
    **{f"winobias/{split}": partial(_winobias, split) for split in ("dev", "test")},
}


def find_split(name: str) -> Split:
    """The split that `coref://name` stands for, downloaded if need be."""
    if name not in _NAMES:
        nearest = difflib.get_close_matches(name, _NAMES, n=1)
        raise InputError(
            "no corpus has this name"
            + (f" (did you mean coref://{nearest[0]}?)" if nearest else "")
            + ". The names are {ontogum,ontogum-typed,gum,gum-corefud}/{train,train-commercial,dev,test}, "
            "litbank/{0..9}/{train,dev,test}, litbank/0/train-other-novels, "
            "{narc-bokmaal,narc-nynorsk,fr-litbank}/{train,dev}, gap/{train,dev,test} and winobias/{dev,test}",
            f"coref://{name}",
        )
    return _NAMES[name]()


def _gum_annotations(labels: Path, parents: list[int]) -> dict[Span, Annotation]:
    """The types and heads of GUM's mentions, from a file with labels like `(person-3`, and each word's parent."""
    rows = [line.split("\t") for line in labels.read_text("utf-8").splitlines() if line[:1].isdigit()]
    annotations, opened = {}, OpenMentions[int]()
    for last, row in enumerate(rows):
        for label, opens, closes in parse_brackets(row[-1]) if row[-1] != "_" else ():
            if opens:
                opened.open(label, last, last + 1)
            if closes:
                first = opened.close(label)
                head = next(word for word in range(first, last + 1) if not first <= parents[word] <= last)
                annotations[Span(first, last)] = Annotation(label.partition("-")[0], head)
    return annotations
