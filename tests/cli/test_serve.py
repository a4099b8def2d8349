"""`coref-ext serve` as a user starts it. tests/server has the service's rules."""

import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import httpx
import pytest

from coref_ext.server import running

PAGE = Path(__file__).parents[2] / "docs/guides/serving.md"


@pytest.mark.slow
def test_it_serves_a_real_model_and_sigterm_finishes_what_was_accepted():
    command = [sys.executable, "-m", "coref_ext.cli", "serve", "--model", "coref://english-fast", "--port", "0"]
    environment = os.environ | {"COREF_TOKEN": "sesame\n"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            ready = next(line for line in server.stderr if line.startswith("Serving"))
            url = re.fullmatch(r"Serving coref://english-fast at (http://127\.0\.0\.1:\d+)\n", ready)[1]
            client = httpx.Client(base_url=url, trust_env=False, timeout=120)
            assert client.post("/resolve", json={"text": "Mara won."}).status_code == 401
            client.headers["Authorization"] = "Bearer sesame"
            body, shown = re.search(r"-d '(.*?)'.*?(\"resolved\": \".*?\")", PAGE.read_text("utf-8"), re.S).groups()
            assert shown in client.post("/resolve", content=body).text

            with closing(client), ThreadPoolExecutor() as pool:
                pending = pool.submit(client.post, "/resolve", json=[{"text": "Mara said she won the race."}] * 200)
                while not client.get("/health").json()["requests"]:
                    assert not pending.done()
                server.send_signal(signal.SIGTERM)
                assert [line["resolved"] for line in pending.result().json()] == ["Mara said Mara won the race."] * 200
            log = server.communicate(timeout=120)[1]
        finally:
            server.kill()
    assert server.returncode == 0
    assert [line.split()[2] for line in log.splitlines()] == ["401", "200", "200"]
    assert "Mara" not in log


def test_a_port_in_use_is_reported_before_any_model_is_looked_for(coref_ext):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, err = coref_ext("serve", "--port", port, "--model", "absent.tar.gz")
    assert (status, err) == (1, f"error: cannot listen on 127.0.0.1, port {port}: Address already in use\n")


@pytest.mark.parametrize("token", ["", " \n", "sésame"])
def test_a_token_that_no_client_could_send_does_not_leave_the_server_open(coref_ext, monkeypatch, token):
    monkeypatch.setenv("COREF_TOKEN", token)
    status, _, err = coref_ext("serve", "--port", 0, "--model", "absent.tar.gz")
    assert (status, err[:25]) == (1, "error: COREF_TOKEN is set")


@pytest.fixture
def settings_for(coref_ext, monkeypatch):
    """The settings and the messages of a server that takes its loopback address for a public one, or does not."""

    def run(*flags, public):
        monkeypatch.setattr(running, "is_loopback", lambda _: not public)
        status, _, err = coref_ext("serve", "--port", 0, *flags)
        assert status == 0, err
        return running.Server.call_args.args[2], err

    monkeypatch.delenv("COREF_TOKEN", raising=False)
    monkeypatch.setattr(running, "Server", Mock())
    monkeypatch.setattr("coref_ext.cli.serve.load_model", Mock())
    monkeypatch.setattr("coref_ext.cli.serve._log_requests", Mock())
    return run


def test_a_public_address_gets_a_new_token_which_is_printed(settings_for):
    (first, err), (second, _) = settings_for(public=True), settings_for(public=True)
    assert f"'Authorization: Bearer {first.token}'" in err
    assert first.token != second.token
    assert first.sites.refusal("coref.cluster.example:8000", None) is None
    assert first.sites.refusal("coref.cluster.example:8000", "https://other.example")


def test_the_users_own_token_is_kept_and_never_printed(settings_for, coref_ext, monkeypatch):
    monkeypatch.setenv("COREF_TOKEN", "sesame")
    settings, err = settings_for(public=True)
    assert (settings.token, "sesame" in err) == ("sesame", False)
    assert "--no-token cannot go with COREF_TOKEN" in coref_ext("serve", "--port", 0, "--no-token")[2]


@pytest.mark.parametrize(("flags", "public"), [([], False), (["--no-token"], True)])
def test_without_a_token_only_known_names_are_answered(settings_for, flags, public):
    settings, _ = settings_for(*flags, "--allow-host", "https://Proxy.example:8443/", public=public)
    assert settings.token is None
    assert settings.sites.refusal("other.example", None)
    assert [settings.sites.refusal(host, None) for host in ("proxy.example", socket.gethostname())] == [None, None]


@pytest.mark.parametrize("name", ["*", "", "a.example,b.example"])
def test_a_name_that_no_client_could_send_is_refused(coref_ext, name):
    status, _, err = coref_ext("serve", "--port", 0, "--allow-host", name, "--model", "absent.tar.gz")
    assert (status, "--allow-host takes one name" in err) == (1, True)


def test_a_missing_extra_is_named(coref_ext, monkeypatch):
    monkeypatch.delitem(sys.modules, "coref_ext.server.running", raising=False)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    status, _, err = coref_ext("serve", "--port", 0, "--model", "absent.tar.gz")
    assert (status, err.count("\n")) == (1, 1)
    assert "uvicorn is missing" in err
    assert '".[server]"' in err
