"""A provider and an Ollama, on loopback."""

import json
import socket
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from wire import FORMATS, Turn

PATIENCE_SECONDS = 60


@dataclass
class Received:
    path: str
    headers: Message
    text: str

    @property
    def body(self):
        return json.loads(self.text)


@dataclass
class Reply:
    body: dict
    status: int = 200
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        text = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        request = Received(self.path, self.headers, text)
        self.server.received.append(request)
        self.server.respond(request, self)

    do_GET = do_POST

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            pass

    def log_message(self, *_):
        pass

    def start(self, status, headers):
        self.send_response(status)
        for name, value in {"x-request-id": "req_1", "request-id": "req_1", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def send(self, reply):
        body = json.dumps(reply.body, indent=2, ensure_ascii=False).encode()
        self.start(reply.status, {"content-type": "application/json", "content-length": len(body), **reply.headers})
        self.wfile.write(body)

    def stream(self, events):
        self.start(200, {"content-type": "text/event-stream; charset=utf-8", "transfer-encoding": "chunked"})
        for event in events:
            if callable(event):
                event(self)
                continue
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
            frame = f"{name}data: {data}\n\n".encode()
            # The network keeps neither events nor characters whole.
            middle = next((at + 1 for at, byte in enumerate(frame) if byte > 127), len(frame) // 2)
            self.wfile.write(b"".join(b"%x\r\n%s\r\n" % (len(it), it) for it in (frame[:middle], frame[middle:])))
        self.wfile.write(b"0\r\n\r\n")


class Mock(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.received = []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)


class Provider(Mock):
    def __init__(self):
        super().__init__()
        self.turns = 0

    def will(self, *script):
        """Each step answers one request, and the last all the rest: a Turn, a Reply or a function of the handler."""
        self.script, self.received = list(script), []

    def respond(self, request, handler):
        step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        if callable(step):
            step = step(handler)
        if isinstance(step, Turn):
            whole, events = FORMATS[request.path.split("?")[0]]
            self.turns += 1
            turn = (step, request.body, self.turns)
            if request.body.get("stream"):
                return handler.stream(events(*turn))
            step = Reply(whole(*turn))
        handler.send(step)


def hang_up(_handler):
    raise ConnectionAbortedError


class Silence:
    """A step that sends nothing more, and notes when the other side closes the connection."""

    def __init__(self):
        self.began, self.was_cancelled = threading.Event(), threading.Event()

    def __call__(self, handler):
        self.began.set()
        try:
            handler.connection.recv(1, socket.MSG_PEEK)
        finally:
            self.was_cancelled.set()
        hang_up(handler)


class Ollama(Mock):
    """Finds a violation wherever it reads FORBIDDEN."""

    FORBIDDEN = "the moon is made of brie"
    is_down = False

    def questions(self):
        return [request.text for request in self.received if request.path == "/api/chat"]

    def respond(self, request, handler):
        if self.is_down:
            return handler.send(Reply({"error": "the runner stopped"}, 500))
        if request.path != "/api/chat":
            return handler.send(Reply({}))
        token, other = ("Yes", "No") if self.FORBIDDEN in request.text else ("No", "Yes")
        top = [{"token": token, "logprob": -0.001}, {"token": other, "logprob": -7.0}]
        message = {"role": "assistant", "content": token}
        logprobs = [{**top[0], "top_logprobs": top}]
        handler.send(Reply({"message": message, "done": True, "done_reason": "length", "logprobs": logprobs}))
