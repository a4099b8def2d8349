import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from coref_ext.common.interrupts import Stopped, unwinding_on_signals

PROGRAMS = Path(sys.executable).parent
LINE = '{"tokens": ["Hi"], "clusters": []}\n'


def listen():
    """A job in the background ignores some signals, and its children would too."""
    for number in signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


def start(command, **options):
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=listen, **options)  # noqa: PLW1509


@pytest.mark.slow
@pytest.mark.parametrize(("number", "cause"), [(signal.SIGTERM, "terminated"), (signal.SIGHUP, "hung up")])
def test_a_stopped_convert_leaves_only_the_old_file(tmp_path, number, cause):
    (tmp_path / "out.jsonl").write_text("old")
    with start([PROGRAMS / "coref-ext", "convert", "-", tmp_path / "out.jsonl"], stdin=subprocess.PIPE) as process:
        process.stdin.write(LINE * 5000)  # more than a pipe holds, so the command is at work once this returns
        process.stdin.flush()
        assert len(list(tmp_path.iterdir())) == 2
        process.send_signal(number)
        assert (process.wait(), process.stderr.read()) == (128 + number, f"error: {cause}\n")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.jsonl": "old"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "stopped"),
    [
        ("evaluate MODEL DATA --predictions-output-file old", "coref_ext.models.resolver.CorefResolver.forward"),
        ("export MODEL new.tar.gz", "coref_ext.training.archives.exporting.read_manifest"),
        ("calibrate MODEL DATA new.tar.gz", "tarfile.TarFile.add"),
    ],
)
def test_sigterm_on_allennlps_commands_leaves_no_file(allennlp, archive, tmp_path, monkeypatch, command, stopped):
    from tests.support import TRAIN

    monkeypatch.chdir(tmp_path)
    Path("old").write_text("old")
    monkeypatch.setattr(stopped, lambda *_, **__: signal.raise_signal(signal.SIGTERM))
    status, _, errors = allennlp(*({"MODEL": archive, "DATA": TRAIN}.get(word, word) for word in command.split()))
    assert (status, errors.splitlines()[-1]) == (143, "error: terminated")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old": "old"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "module"),
    [
        ([PROGRAMS / "coref-ext", "score"], "typer"),
        ([PROGRAMS / "coref-ext", "resolve", "in.txt"], "torch"),
        ([PROGRAMS / "coref-ext", "characters", "in.txt", "-o", "out"], "torch"),
        ([PROGRAMS / "allennlp", "predict"], "torch"),
        ([sys.executable, "-m", "allennlp", "train"], "torch"),
        ([PROGRAMS / "allennlp", "predict", "a", "b"], "coref_ext.plugin"),
    ],
)
def test_ctrl_c_during_an_import_is_one_line(tmp_path, command, module):
    (tmp_path / "in.txt").write_text("Mara said she won.")
    (tmp_path / "sitecustomize.py").write_text(f"""
import os, signal, sys

def interrupt(name, *_):
    if name == {module!r}:
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            os.abort()  # as torch's C++ does with an exception that reaches it

sys.meta_path.insert(0, type("Finder", (), {{"find_spec": interrupt}}))
""")
    paths = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    with start(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": paths}) as process:
        assert (process.stderr.read(), process.wait()) == ("error: interrupted\n", 130)


def test_a_second_sigterm_lets_the_cleaning_finish_and_a_library_cannot_disguise_the_first():
    before, cleaned = signal.getsignal(signal.SIGTERM), []
    with pytest.raises(Stopped), unwinding_on_signals():
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt:
            signal.raise_signal(signal.SIGTERM)
            cleaned.append(True)
            raise ImportError from None
    assert (cleaned, signal.getsignal(signal.SIGTERM)) == ([True], before)


def test_an_ignored_signal_stays_ignored():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with unwinding_on_signals():
            assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    finally:
        signal.signal(signal.SIGHUP, before)
