"""A Messages API on loopback that answers from a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import new_id

_COMPACTION = "create a detailed summary of"


def call(name, **arguments):
    """A reply that calls a tool. Any other reply is a string, or an HTTP status for an error."""
    return {"type": "tool_use", "name": name, "input": arguments}


class ScriptedApi(ThreadingHTTPServer):
    """`script` maps a piece of a prompt to its replies, one for each request of that turn."""

    def __init__(self, handler=None):
        super().__init__(("127.0.0.1", 0), handler or _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = {}, []
        self.tokens = 100
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reply_to(self, messages):
        step = 0
        for message in reversed(messages):
            step += message["role"] == "assistant"
            content = message["content"] if message["role"] == "user" else []
            for text in reversed(
                [content] if isinstance(content, str) else [block.get("text", "") for block in content]
            ):
                if not step and _COMPACTION in text:
                    return "<analysis>Scripted.</analysis>\n<summary>Some work was done.</summary>"
                for piece, replies in self.script.items():
                    if piece in text:
                        return replies[step] if step < len(replies) else "OK."
        return "OK."


class Handler(BaseHTTPRequestHandler):
    def _body(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def _send(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class _Handler(Handler):
    def do_POST(self):
        body = self._body()
        if "count_tokens" in self.path:
            return self._send(200, json.dumps({"input_tokens": len(json.dumps(body)) // 4}))
        self.server.requests.append(body)
        reply = self.server.reply_to(body["messages"])
        if isinstance(reply, int):
            error = {"type": "invalid_request_error", "message": "scripted failure"}
            return self._send(reply, json.dumps({"type": "error", "error": error}))
        message = {"id": f"msg_{new_id()}", "type": "message", "role": "assistant", "model": body["model"]}
        message |= {"content": [], "usage": {"input_tokens": self.server.tokens, "output_tokens": 1}}
        if not body.get("stream"):
            return self._send(200, json.dumps(message | {"content": [{"type": "text", "text": "OK."}]}))
        if isinstance(reply, str):
            block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
        else:
            block, stop = reply | {"id": f"toolu_{new_id().replace('-', '')}", "input": {}}, "tool_use"
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply["input"])}
        events = [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 10}},
            {"type": "message_stop"},
        ]
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return self._send(200, stream, "text/event-stream")
