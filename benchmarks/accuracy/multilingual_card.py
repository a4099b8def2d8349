"""Prints the tables of the multilingual model's card."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from benchmarks.accuracy.cards import run, score
from benchmarks.markdown import print_table
from coref_ext.document import Document
from coref_ext.formats.conllu.nodes import Nodes, node_clusters
from coref_ext.formats.writing import write_file
from coref_ext.resources import read_data
from coref_ext.resources.shipped import EXPERIMENTS

TREEBANKS = {"Bokmål": "narc-bokmaal", "Nynorsk": "narc-nynorsk", "English GUM": "gum-corefud"}
METRICS = ("muc", "b_cubed", "ceaf_e")


def predicted(model: str | Path, key: Path) -> Path:
    """The file of a model's predictions for `key`, made once. A `Path` is the tuned model."""
    output = key.with_stem(f"{key.stem}-{'predicted' if isinstance(model, str) else 'tuned'}")
    if not output.exists():
        format = ["--use-dataset-reader", "--output-format", key.suffix[1:]]
        run("allennlp", "predict", model, key, *format, "--output-file", f"{output}.new", "--silent")
        Path(f"{output}.new").rename(output)
    return output


def row(key: Path, response: Path) -> list[float]:
    """F1 by head match for each metric and their mean, then that mean by exact match and with singletons."""
    head = score(key, response, "--match", "head", "--no-singletons")
    others = ("--match", "exact", "--no-singletons"), ("--match", "head")
    return [*(head[name]["f1"] for name in METRICS), head["conll_f1"]] + [
        score(key, response, *options)["conll_f1"] for options in others
    ]


def zeros(key: Path, response: Path) -> list[float]:
    """Precision and recall of zeros that have an antecedent. One is right if it shares one with the key, by heads."""

    def antecedents(document: Document) -> dict[int, set[int]]:
        empty = Nodes(document).empty
        entities = [
            sorted({one.head for one in cluster if one.head is not None}) for cluster in node_clusters(document)
        ]
        return {head: set(heads[:n]) for heads in entities for n, head in enumerate(heads) if n and head in empty}

    right = found = wanted = 0
    for gold, ours in zip(map(antecedents, read_data(key)), map(antecedents, read_data(response)), strict=True):
        right += sum(bool(before & gold.get(zero, set())) for zero, before in ours.items())
        found, wanted = found + len(ours), wanted + len(gold)
    return [right / max(found, 1), right / wanted]


def tuned_on(half: Path, model: str) -> Path:
    """Validation is on the training half, so that the other half chooses nothing."""
    archive = half.with_suffix("") / "model.tar.gz"
    overrides = {
        "train_data_path": str(half),
        "validation_data_path": str(half),
        "model.pretrained_file": model,
        "trainer.num_epochs": 3,
        "trainer.learning_rate_scheduler.warmup_steps": 10,
    }
    if not archive.exists():
        config = EXPERIMENTS / "corefud.jsonnet"
        run("allennlp", "train", config, "-s", archive.parent, "--recover", "-o", json.dumps(overrides))
    return archive


def main() -> None:
    """Score each treebank, then French, then Spanish zeros before and after tuning."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy.multilingual_card", description=__doc__)
    parser.add_argument("model")
    parser.add_argument("spanish", help="es_ancora-corefud-dev.conllu")
    parser.add_argument("folder", type=Path, help="where this model's keys and predictions are kept")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    def saved(name: str, documents: list[Document]) -> Path:
        write_file(documents, args.folder / name)
        return args.folder / name

    spanish = list(read_data(args.spanish))
    keys = {label: saved(f"{name}.conllu", list(read_data(f"coref://{name}/dev"))) for label, name in TREEBANKS.items()}
    keys["Spanish AnCora"] = saved("spanish.conllu", spanish)
    rows = ([label, *row(key, predicted(args.model, key))] for label, key in keys.items())
    print_table(["Dev, F1", "MUC", "B³", "CEAF-e", "CoNLL", "By exact match", "With singletons"], *rows)

    french = list(read_data("coref://fr-litbank/dev"))
    given = [
        replace(one, mentions=sorted(span for cluster in one.clusters or [] for span in cluster)) for one in french
    ]
    keys = {"Our mentions": saved("french.jsonl", french), "Its mentions, given": saved("french-given.jsonl", given)}
    reports = {label: score(key, predicted(args.model, key), "--no-singletons") for label, key in keys.items()}
    rows = ([label, *one["muc"].values(), one["conll_f1"]] for label, one in reports.items())
    print_table(["fr-litbank dev, exact match", "MUC precision", "MUC recall", "MUC F1", "CoNLL F1"], *rows)

    first, second = saved("first-half.conllu", spanish[::2]), saved("second-half.conllu", spanish[1::2])
    before = saved("second-half-predicted.conllu", list(read_data(args.folder / "spanish-predicted.conllu"))[1::2])
    responses = {"As shipped": before, "Tuned on the other half": predicted(tuned_on(first, args.model), second)}
    rows = ([label, *zeros(second, one), row(second, one)[3]] for label, one in responses.items())
    print_table(["Half of Spanish dev", "Zeros, precision", "Zeros, recall", "CoNLL F1"], *rows)


if __name__ == "__main__":
    main()
