import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from harness.content.downloads import downloads_allowed, fetch
from harness.errors import HarnessError

CONTENT = b"pinned rows\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()

pytestmark = pytest.mark.usefixtures("no_public_data")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state = SimpleNamespace(status=200, body=CONTENT, length=len(CONTENT), requests=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests += 1
            self.send_response(state.status)
            self.send_header("Content-Length", str(state.length))
            self.end_headers()
            self.wfile.write(state.body)

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        state.url = f"http://127.0.0.1:{http.server_port}/rows.tsv"
        state.fetch = lambda: fetch("demo/rows.tsv", state.url, SHA256)
        yield state
        http.shutdown()


def test_downloads_once(server, private_cache):
    path = server.fetch()
    assert path.read_bytes() == CONTENT
    assert path.is_relative_to(private_cache)
    assert server.fetch() == path
    assert server.requests == 1


def test_a_damaged_cached_copy_is_downloaded_again(server):
    server.fetch().write_bytes(b"damaged")
    assert server.fetch().read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"status": 404}, "answered 404"),
        ({"body": CONTENT.upper()}, "pinned checksum"),
        ({"body": CONTENT[:4]}, "connection failed"),
    ],
)
def test_a_failure_says_what_to_do_and_leaves_nothing(server, private_cache, change, cause):
    vars(server).update(change)
    with pytest.raises(HarnessError, match=cause) as caught:
        server.fetch()
    for remedy in (server.url, "demo/rows.tsv", "HARNESS_DATA", "wino6"):
        assert remedy in str(caught.value)
    assert not [path for path in private_cache.rglob("*") if path.is_file()]


def test_an_unusable_cache_is_explained(server, write, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE", str(write("a-file", "")))
    with pytest.raises(HarnessError, match=r"Cannot write .*a-file"):
        server.fetch()


def test_harness_data_comes_first_and_is_verified(server, write, tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_DATA", str(tmp_path))
    supplied = write("demo/rows.tsv", CONTENT)
    assert server.fetch() == supplied
    supplied.write_bytes(b"edited")
    with pytest.raises(HarnessError, match="not the pinned file"):
        server.fetch()
    assert (supplied.read_bytes(), server.requests) == (b"edited", 0)


def test_downloads_can_be_turned_off(server):
    with downloads_allowed(False), pytest.raises(HarnessError, match="not been downloaded"):
        server.fetch()
    assert server.requests == 0
    assert server.fetch().exists()
