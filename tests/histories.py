"""Invented histories for the tests of summaries, lessons and retention."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support import SHOP, assistant, bash, user

REFUSED = "Exit code 1\npsycopg.OperationalError: connection to server at port 5433 failed: Connection refused"
FIRST_WEEK = datetime(2025, 3, 5, tzinfo=UTC)


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def small_sessions(client, count, project=SHOP):
    """Eight to a week, from the first of a month's four weeks on. Each is about its own word: topic0x, topic1x..."""
    return [
        client.transcript(
            user(f"add the topic{n}x report to the admin pages") + assistant(f"The topic{n}x report is in."),
            project,
            at=FIRST_WEEK + timedelta(weeks=n // 8, hours=n % 8),
        )
        for n in range(count)
    ]


def mended_migration():
    return (
        user("run the migrations on the local database")
        + bash("alembic upgrade head", REFUSED, failed=True)
        + bash("docker ps", "CONTAINER ID")
        + bash("docker compose up -d db", "Started")
        + bash("alembic upgrade head", "Running upgrade 12 -> 13")
    )


def take_in(memory, client):
    assert not memory.import_paths([client.config]).problems
    assert memory.maintain() == []


def roots(memory, project=None):
    return [summary for summary in memory.summaries(project=project) if not summary.parent]


def tables_holding(store, word):
    """Every ordinary table that has the word anywhere in it."""
    names = store.db.column("SELECT name FROM pragma_table_list WHERE type = 'table' AND schema = 'main'")
    return {name for name in names if word in str(store.db.rows(f"SELECT * FROM {name}"))}


class Response(NamedTuple):
    status: int
    body: object = None
    retry_after: str = ""


class ChatServer(ThreadingHTTPServer):
    """An OpenAI-compatible endpoint on loopback. `answer(body)` gives text, raw bytes, a status, or a `Response`."""

    def __init__(self, store, answer):
        super().__init__(("127.0.0.1", 0), _ChatHandler)
        self.answer, self.requests, self.keys = answer, [], []
        self.url = store.settings.model_url = f"http://127.0.0.1:{self.server_port}/v1"
        store.settings.model_backend = "openai"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        pass  # A client that timed out has hung up.

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def summarising(text):
    """An answer that words every summary with `text`, and finds no facts or findings."""
    return lambda body: '{"items": []}' if "response_format" in body else text


class _ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.keys.append(self.headers["Authorization"])
        reply = self.server.answer(body) if self.path == "/v1/chat/completions" else 404
        if isinstance(reply, str):
            reply = json.dumps({"choices": [{"message": {"content": reply}}], "usage": {"total_tokens": 500}}).encode()
        status, data = (reply, b"") if isinstance(reply, int) else (200, reply)
        if isinstance(reply, Response):
            status = reply.status
            data = json.dumps(reply.body).encode()
        self.send_response(status)
        if isinstance(reply, Response) and reply.retry_after:
            self.send_header("Retry-After", reply.retry_after)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
