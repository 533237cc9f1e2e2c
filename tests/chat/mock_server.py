"""An OpenAI-compatible server on loopback, whose answers and faults a test chooses."""

import json
import re
import threading
import time
import zlib
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

DROP = "drop the connection"


class Response(NamedTuple):
    status: int = 200
    body: object = ""
    headers: tuple = ()


def message(content, finish="stop", logprobs=None, **fields):
    choice = {"message": {"content": content, **fields}, "finish_reason": finish}
    usage = {"prompt_tokens": 10, "completion_tokens": 2}
    return Response(body={"choices": [choice | {"logprobs": logprobs}], "usage": usage})


def top_tokens(**log_probs):
    top = [{"token": token, "logprob": value} for token, value in log_probs.items()]
    return message("A", "length", {"content": [{"top_logprobs": top}]})


def question(request):
    return request["messages"][-1]["content"]


def options(request):
    return re.findall(r"^\([AB]\) (.*)", question(request), re.MULTILINE)


def by_whim(request):
    return message("AB"[zlib.crc32(question(request).encode()) % 2])


def echo(request, generated=(" and",)):
    """Each word is a token, whose log-probability depends on all the words up to it."""
    prompts = request["prompt"] if isinstance(request["prompt"], list) else [request["prompt"]]
    choices = []
    for index, prompt in enumerate(prompts):
        tokens = [*re.findall(r"\s*\w+|\s*\S|\s+", prompt), *generated]
        ends = range(2, len(tokens) + 1)
        values = [-zlib.crc32("".join(tokens[:end]).encode()) / 2**30 for end in ends]
        logprobs = {"tokens": tokens, "token_logprobs": [None, *values]}
        choices.append({"index": index, "logprobs": logprobs})
    return Response(body={"choices": choices})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(raw)
        with server.lock:
            server.requests.append(request)
            server.times.append(time.monotonic())
            server.authorization = self.headers["Authorization"]
            server.active += 1
            server.busiest = max(server.busiest, server.active)
            fault = server.fault(len(server.requests))
        time.sleep(0 if fault else server.delay)
        answer = {"/v1/chat/completions": server.chat, "/v1/completions": server.complete}
        response = fault or answer[self.path](request)
        with server.lock:
            server.active -= 1
            server.answered[raw] += not fault and response.status == 200
        if response == DROP:
            self.close_connection = True
            return
        status, body, headers = response
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for header in (*headers, ("Content-Length", str(len(content)))):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def handle(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # The client was killed.
            super().handle()

    def log_message(self, *arguments):
        pass


class MockServer(ThreadingHTTPServer):
    request_queue_size = 64
    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.lock, self.delay, self.active = threading.Lock(), 0, 0
        self.chat, self.complete = by_whim, lambda _: Response(404, "no such route")
        self.fault = lambda number: None
        self.forget()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def forget(self):
        self.requests, self.times, self.answered, self.busiest = [], [], Counter(), 0
