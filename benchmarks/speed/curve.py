"""Prints the speed and the accuracy of any models, such as coref://english-fast and runs/mine.tar.gz."""

import argparse
from pathlib import Path

from benchmarks.accuracy.cards import predictions, score
from benchmarks.markdown import print_table
from benchmarks.speed.__main__ import race
from benchmarks.speed.contender import Contender
from benchmarks.speed.setting import Setting

DEV, GAP = "coref://ontogum/dev", "coref://gap/dev"


def setting(model: str) -> Setting:
    """`model` on the CPU, on OntoGUM dev."""
    return Setting(DEV, model, encoder_folder=None, cuda_device=-1, slow_words=0)


def main() -> None:
    """Time the models against F-coref, then score them."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.curve", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the predictions are kept")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    peer = Contender("F-coref's network", "peers.f_coref", setting("coref://english-fast"))  # for its DistilRoBERTa
    race("Prediction", args.rounds, *(Contender(one, "ours.end_to_end", setting(one)) for one in args.models), peer)
    rows = []
    for model in args.models:
        dev, gap = (score(corpus, predictions(model, corpus, args.folder)) for corpus in (DEV, GAP))
        rows.append([model, dev["conll_f1"], gap["overall"]["f1"]])
    print_table(["F1", "OntoGUM dev", "GAP validation"], *rows)


if __name__ == "__main__":
    main()
