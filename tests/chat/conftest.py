import pytest

import harness
from harness.models import client
from tests.chat.mock_server import MockServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv(client.KEY_VARIABLE, raising=False)
    monkeypatch.setattr(client, "RETRY_WAITS", (0.001,) * len(client.RETRY_WAITS))
    with MockServer() as running:
        yield running
        running.shutdown()


@pytest.fixture
def ask(server):
    """Evaluates the mock server's model on a few English items."""

    def evaluate(methods="generate", **options):
        defaults = {"lang": "en", "limit": 10, "variants": False, "progress": False}
        return harness.evaluate("served", methods=methods, server=server.url, **defaults | options)

    return evaluate
