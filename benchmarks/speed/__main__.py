"""Runs the sections, and prints their figures as Markdown."""

import argparse
import platform
import tempfile
from collections.abc import Sequence
from operator import truediv
from pathlib import Path
from statistics import median

import torch
from more_itertools import divide

from benchmarks.speed.contender import Contender
from benchmarks.speed.setting import Setting, write_offline_encoder
from coref_ext.common.devices import choose_device, cuda_number
from coref_ext.resources import read_data


def spread(values: Sequence[float], form: str) -> str:
    """The median, then the range."""
    return f"{median(values):{form}}" + (f" ({min(values):{form}}–{max(values):{form}})" if len(values) > 1 else "")


def race(title: str, rounds: int, *contenders: Contender) -> None:
    """Interleaved rounds. The ratio is the first contender's speed over each one's, round by round."""
    for _ in range(rounds):
        for contender in contenders:
            contender.run()
    print(f"\n| {title} | Words | Words/s | Ratio | Peak GB | Start-up, s |\n|---|---|---|---|---|---|")
    for one in contenders:
        one.close()
        ratios = [first / own for first, own in zip(contenders[0].speeds, one.speeds, strict=True)]
        cells = [spread(one.speeds, ",.0f"), "" if one is contenders[0] else spread(ratios, ".2f")]
        cells += [spread([run["memory"] for run in one.runs], ".2f"), f"{one.start_up:.0f}"]
        print(f"| {one.name} | {one.words:,} | {' | '.join(cells)} |", flush=True)


def speed(setting: Setting, rounds: int) -> list[Contender]:
    """Time ours against F-coref and our bare encoder, and show where our time goes."""
    ours = Contender("`english-fast`, end to end", "ours.end_to_end", setting)
    peer = Contender("F-coref's network, random weights", "peers.f_coref", setting)
    contenders = [ours, peer, Contender("our bare encoder", "ours.bare_encoder", setting)]
    race("Prediction", rounds, *contenders)
    print(f"\n| Stage, with the encoder in {ours.runs[0]['precision']} | Share of our time |\n|---|---|")
    for stage in ours.runs[0]["stages"]:
        print(f"| {stage} | {spread([run['stages'][stage] / run['seconds'] for run in ours.runs], '.1%')} |")
    return contenders


def _against_allennlp(title: str, task: str, setting: Setting, rounds: int) -> None:
    same = Contender("ours, at the same sizes", f"ours.{task}", setting, False)
    peer = Contender("allennlp-models", f"peers.allennlp_{task}", setting)
    race(title, rounds, same, peer, Contender("ours, with its projection", f"ours.{task}", setting, True))


def allennlp(setting: Setting, rounds: int) -> None:
    """Time prediction against allennlp-models."""
    _against_allennlp("Prediction in float32", "predicting", setting, rounds)


def training(setting: Setting, rounds: int) -> None:
    """Time training against allennlp-models."""
    _against_allennlp("Training in float32", "learning", setting, rounds)


def short(setting: Setting, rounds: int) -> None:
    """Time the same words as one document, and as many short ones."""
    one = Contender("600 words as one document", "ours.short_documents", setting, 1)
    race("Short documents", rounds, one, Contender("as 100 of six words", "ours.short_documents", setting, 100))
    calls = Contender("", "ours.torch_calls", setting)
    calls.run()
    calls.close()
    alone, together = calls.runs[0]["calls"]
    print(f"\nBefore the decoder, one sentence takes {alone:,} torch calls, and 32 take {together:,}.")


def books(setting: Setting, rounds: int) -> None:
    """Time one long document, and one of ten times its length."""
    short, long = (Contender(f"{words:,} words", "ours.book", setting, words) for words in (10_000, 100_000))
    race("One document", rounds, short, long)
    times = [slow["seconds"] / quick["seconds"] for slow, quick in zip(long.runs, short.runs, strict=True)]
    print(f"\nThe long one takes {spread(times, '.1f')} times as long.")


def stream(setting: Setting, rounds: int) -> None:
    """Memory is the first round's. Trimming costs time in the kernel, whose share drifts less than the speed does."""
    ours = Contender("2,000 documents", "quality.stream", setting, True)
    untrimmed = Contender("without `malloc_trim`", "quality.stream", setting, False)
    race("Many documents", rounds, ours, untrimmed)
    print("\n| Many documents | Resident GB, median of each fifth | Last over second | CPU time in the kernel |")
    print("|---|---|---|---|")
    for one in ours, untrimmed:
        fifths = [median(fifth) for fifth in divide(5, one.runs[0]["resident"])]
        sizes, kernel = ", ".join(f"{size:.2f}" for size in fifths), spread([run["kernel"] for run in one.runs], ".1%")
        print(f"| {one.name} | {sizes} | {fifths[4] / fifths[1]:.3f} | {kernel} |")


def accuracy(setting: Setting, _: int) -> None:
    """Show what the fast paths cost in F1. It needs trained weights."""
    if setting.archive is not None:
        from benchmarks.speed import quality

        print("\n| Accuracy | |\n|---|---|")
        for name, value in quality.accuracy(setting).items():
            print(f"| {name} | {value if isinstance(value, bool) else f'{value:.2f}'} |")


def start_up(setting: Setting, rounds: int) -> None:
    """Time a new process up to its first result. It needs an archive."""
    if setting.archive is not None:
        from benchmarks.speed.start_up import measure

        results = measure(setting.archive, rounds)
        imports = next(iter(results.values()))
        print("\n| Start-up | Seconds | Ratio | CPU seconds | Ratio |\n|---|---|---|---|---|")
        for name, runs in results.items():
            cells = []
            for own, base in zip(zip(*runs, strict=True), zip(*imports, strict=True), strict=True):
                cells += [spread(own, ".1f"), spread(list(map(truediv, own, base)), ".2f")]
            print(f"| {name} | {' | '.join(cells)} |")


SECTIONS = {
    section.__name__.replace("_", "-"): section
    for section in (speed, allennlp, training, short, books, stream, start_up, accuracy)
}


def hardware(cuda_device: int) -> str:
    """The GPU's name, or the CPU's with its instruction sets and threads."""
    if cuda_device >= 0:
        return torch.cuda.get_device_name(cuda_device)
    features = torch.cpu.get_capabilities()
    has = [name for name in ("avx2", "avx512_vnni", "avx512_bf16", "amx_bf16") if features.get(name)]
    return f"{features.get('cpu_name') or platform.machine()} ({', '.join(has)}), {torch.get_num_threads()} threads"


def main() -> None:
    """Run the chosen sections."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--archive", default="coref://english-fast")
    parser.add_argument("--data", default="coref://ontogum/dev", help="any labelled documents")
    parser.add_argument("--offline", action="store_true", help="no hub and no archive: every model is untrained")
    parser.add_argument("--cuda-device", type=int, help="default: a GPU if one is usable")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--slow-words", type=int, default=3000, help="the text for the races with allennlp-models")
    args = parser.parse_args()
    args.cuda_device = cuda_number(choose_device(args.cuda_device))

    with tempfile.TemporaryDirectory() as folder:
        if args.offline:
            write_offline_encoder(Path(folder), list(read_data(args.data)))
        archive, encoder = (None, folder) if args.offline else (args.archive, None)
        setting = Setting(args.data, archive, encoder, args.cuda_device, args.slow_words)
        weights = "untrained weights" if args.offline else args.archive
        print(f"{hardware(args.cuda_device)}; torch {torch.__version__}; {args.data}; {weights}")
        for name in args.only:
            SECTIONS[name](setting, args.rounds)


if __name__ == "__main__":
    main()
