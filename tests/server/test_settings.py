"""`Host` and `Origin`. The names are only ever headers: each request goes to the loopback."""

import pytest

from coref_ext.server.settings import Sites

BODY = '{"text": "Ann said she won."}'


def post(service, host, origin, path="/resolve"):
    headers = {name: value for name, value in {"Host": host, "Origin": origin}.items() if value}
    return service.client.post(path, content=BODY, headers=headers)


@pytest.mark.parametrize(
    "host", ["localhost:8000", "LOCALHOST.", "127.0.0.1:9", "[::1]:8000", "192.0.2.7", "0.0.0.0:80"]
)
def test_programs_and_our_own_page_are_answered(service, host):
    assert [post(service, host, origin).status_code for origin in (None, f"http://{host}")] == [200, 200]


@pytest.mark.parametrize(
    ("host", "origin", "header"),
    [
        (None, "https://other.example", "Origin"),
        (None, "null", "Origin"),  # a file, or a sandboxed frame
        (None, "http://192.0.2.7", "Origin"),
        ("localhost:8000", "http://localhost:3000", "Origin"),
        ("other.example:8000", "http://other.example:8000", "Host"),
        ("127.0.0.1.other.example", None, "Host"),
        ("localhost.other.example", None, "Host"),
        ("other.example@localhost", None, "Host"),
        ("[", None, "Host"),
    ],
)
def test_another_site_never_reaches_the_model(service, host, origin, header):
    before = len(service.model.batches)
    for path in "/resolve", "/view":
        response = post(service, host, origin, path)
        assert response.status_code == 403
        assert response.json()["error"].startswith("This service does not" if path == "/view" else f"the {header} ")
    assert len(service.model.batches) == before


@pytest.mark.parametrize("path", ["/", "/health", "/docs", "/openapi.json"])
def test_another_host_reads_nothing(service, path):
    assert service.client.get(path, headers={"Host": "other.example"}).status_code == 403


def test_a_proxy_may_keep_its_name_in_host_or_put_ours(start):
    service = start(sites=Sites(allowed=["proxy.example"]))
    for host in "proxy.example", None:
        assert post(service, host, "https://proxy.example:8443").status_code == 200
        assert post(service, host, "https://proxy.example.other.example").status_code == 403
