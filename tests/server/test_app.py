"""What is asked and answered, over real HTTP."""

import json
import logging
import socket

import pytest

from coref_ext.rewriting.options import OPTION_NAMES, RewriteOptions
from coref_ext.server.schema import LineOut, QueryOptions
from coref_ext.server.wording import TEXT_FORMATS

TEXT, RESOLVED = "Zoë said she won.", "Zoë said Zoë won."


def test_an_object_gets_a_line_with_its_rewrite(service):
    line = service.post({"id": 7, "text": TEXT}).json()
    assert (line["id"], line["resolved"], line["clusters"]) == (7, RESOLVED, [[[0, 0], [2, 2]]])
    assert [(edit["start"], edit["end"], edit["text"]) for edit in line["edits"]] == [(9, 12, "Zoë")]


def test_a_list_gets_a_list_in_order(service):
    turns = [{"speaker": "Tom", "text": TEXT}]
    lines = service.post(
        [{"doc_key": "a", "utterances": turns}, {"tokens": ["Ann", "says", "she", "won"]}, {"text": ""}]
    )
    assert [(line.get("id"), line["resolved"]) for line in lines.json()] == [
        ("a", RESOLVED),
        (None, "Ann says Ann won"),
        (None, ""),
    ]
    assert service.post([]).json() == []


def test_options_hold_for_one_request_and_an_objects_own_win(service):
    body = [{"text": TEXT}, {"text": TEXT, "min_confidence": 0}]
    assert [line["resolved"] for line in service.post(body, params={"min_confidence": 1}).json()] == [TEXT, RESOLVED]
    assert service.post({"text": TEXT}).json()["resolved"] == RESOLVED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_body_as_curl_sends_a_saved_file(service, encoding):
    content = json.dumps({"text": TEXT}, ensure_ascii=False, indent=2).replace("\n", "\r\n").encode(encoding)
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert service.client.post("/resolve", content=content, headers=headers).json()["resolved"] == RESOLVED


@pytest.mark.parametrize(
    ("text", "format"),
    [
        (TEXT, "text"),
        ("\ufeff<html><p>Zoë won.</p></html>", "html"),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\nZoë won.", "webvtt"),
        ("Ann: I won.\nTom: Did you?\nAnn: I did.\nTom: I lost.", "transcript"),
    ],
)
def test_the_page_tells_the_format_of_what_is_pasted(service, text, format):
    assert (
        f"read as {TEXT_FORMATS[format].label}<" in service.client.post("/view", json={"text": text, "format": ""}).text
    )


def test_half_an_emoji_comes_back_as_it_went(service):
    response = service.client.post("/resolve", content=rb'{"text": "Ann said she won \ud83d"}')
    assert response.json()["resolved"] == "Ann said Ann won \ud83d"


@pytest.mark.parametrize(
    ("query", "body", "status", "cause"),
    [
        ("", b"", 400, "not valid JSON"),
        ("", b"Mara said she won.", 400, 'Send an object such as {"text"'),
        ("", b'{"text": "a"}\n{"text": "b"}', 400, "or a list of them"),
        ("", '{"text": "Zoë"}'.encode("cp1252"), 400, "byte 13 of the body is not valid UTF-8"),
        ("", b"[" * 5000, 400, "nested deeper"),
        ("", b'"Mara"', 422, "expected an object"),
        ("", b'{"txt": "a"}', 422, "needs one of"),
        ("", b'[{"text": "a"}, {"text": 3}]', 422, "item 1 of the list: 'text' must be a string"),
        ("", b'{"text": "a", "format": "pdf"}', 422, "unknown format 'pdf'"),
        ("", b'{"text": "a", "min_confidence": 80}', 422, "min_confidence takes a number from 0 to 1"),
        ("", b'{"text": "a", "singletons": true}', 422, "singletons needs a model that has learned them"),
        ("", b'{"text": "a", "all_mentions": "false"}', 422, "all_mentions takes true or false"),
        ("", b'{"text": "a", "minConfidence": 1}', 422, "did you mean 'min_confidence'"),
        ("", b'{"text": "a", "options": {"all_mentions": true}}', 422, "beside the text"),
        ("", b'{"text": "%s"}' % (b"a " * 5001), 422, "too many words"),
        ("?min_confidence=high", b'{"text": "a"}', 422, "min_confidence: "),
        ("?all_mention=true", b'{"text": "a"}', 422, "did you mean 'all_mentions'"),
        ("", json.dumps([{"text": "a"}] * 11).encode(), 413, "has 11 documents, and the limit is 10"),
        ("", b" " * 50_001, 413, "limit of 50,000 bytes"),
        ("", [b" " * 30_000] * 2, 413, "limit of 50,000 bytes"),  # in chunks, with no length given
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_its_cause_and_never_reaches_the_model(service, query, body, status, cause):
    before = len(service.model.batches)
    response = service.client.post(f"/resolve{query}", content=body)
    assert response.status_code == status
    assert cause in response.json()["error"]
    assert len(service.model.batches) == before


def test_a_body_past_the_limit_is_refused_before_it_is_sent(service):
    with socket.create_connection(service.address, timeout=60) as connection:
        connection.sendall(b"POST /resolve HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_stalled_body_is_given_up(start):
    with socket.create_connection(start(transfer_seconds=0.05).address, timeout=60) as connection:
        connection.sendall(b'POST /resolve HTTP/1.1\r\nHost: localhost\r\nContent-Length: 50\r\n\r\n{"text')
        assert connection.recv(100).startswith(b"HTTP/1.1 408")


def test_a_token_guards_all_that_uses_the_model(start):
    client = start(token="sesame").client
    for path in "/resolve", "/resolve/file", "/view", "/view/file", "/view/save":
        body = b"[[]]\nHello" if path == "/view/save" else json.dumps({"text": TEXT})
        for given, status in (None, 401), ("Bearer sesam", 401), ("sesame", 401), ("Bearer sesame", 200):
            response = client.post(path, content=body, headers={"Authorization": given} if given else {})
            assert response.status_code == status
            assert response.headers.get("WWW-Authenticate") == ("Bearer" if status == 401 else None)
    assert client.get("/health").json() == {"status": "ok", "model": "first-word", "requests": 0}
    assert "sesame" not in client.get("/").text


def test_no_text_is_logged_even_when_the_model_fails(service, caplog):
    caplog.set_level(logging.INFO)
    caplog.set_level(logging.ERROR, "httpx")
    bodies = [{"text": "Secret she"}, {"text": ["Secret"]}, [{"text": "Secret BOOM"}] * 2]
    assert [service.post(body).status_code for body in bodies] == [200, 422, 500]
    assert service.post({}, params={"text": "Secret"}).status_code == 422
    assert "KeyError" in caplog.text
    assert "Secret" not in caplog.text


def test_the_openapi_docs_are_true(service):
    assert QueryOptions().model_dump() == {name: getattr(RewriteOptions(), name) for name in OPTION_NAMES}
    operation = service.client.get("/openapi.json").json()["paths"]["/resolve"]["post"]
    assert [parameter["name"] for parameter in operation["parameters"]] == list(OPTION_NAMES)
    for example in operation["requestBody"]["content"]["application/json"]["examples"].values():
        answer = service.post(example["value"]).json()
        for line in answer if isinstance(answer, list) else [answer]:
            assert LineOut.model_validate(line).model_dump(mode="json", exclude_unset=True) == line


def test_another_language_is_left_and_named(service):
    text = "Anna sagte: she ist gestern nicht zu uns gekommen."
    line = service.post({"text": text}).json()
    assert (line["resolved"], line["language"], "coref://multilingual" in line["warning"]) == (text, "de", True)
    assert "warning" not in service.post({"text": text, "language": "en"}).json()


def test_a_page_is_read_as_a_page(service):
    page = "<html><p>Zoë said she won.</p><script>she = 1</script>"
    assert service.post({"text": page}).json()["resolved"] == page.replace("said she", "said Zoë")


def test_a_text_far_past_the_models_limit_is_refused_unsplit(service):
    assert "over 5,000 words" in service.post({"text": "a " * 20_000}).json()["error"]
