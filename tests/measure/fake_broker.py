"""Just enough of an AMQP broker, on a loopback port, to watch what `measure` does to one."""

import contextlib
import socketserver
import threading
from collections import Counter

from pika import frame, spec


class FakeBroker(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Session)
        self.password = "s3cr/et"
        self.url = f"amqp://me:s3cr%2Fet@127.0.0.1:{self.server_address[1]}"
        self.on_publish = "ack"
        self.version = "4.2.5"
        self.max_length = float("inf")
        self.ready = Counter()
        self.declared = {}
        self.deleted = []
        self.stored_bytes = Counter()
        self.was_published_to = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class Session(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def send(self, method, channel=1):
        self.wfile.write(frame.Method(channel, method).marshal())

    def handle(self):
        self.confirms, self.published, self.queue = False, 0, None
        with contextlib.suppress(ConnectionError):
            self.rfile.read(8)
            self.send(spec.Connection.Start(server_properties={"version": self.server.version}), 0)
            while len(head := self.rfile.read(7)) == 7:
                _, received = frame.decode_frame(head + self.rfile.read(int.from_bytes(head[3:], "big") + 1))
                if isinstance(received, frame.Header):
                    self.store(received.body_size)
                elif isinstance(received, frame.Method):
                    self.answer(received.method, received.channel_number)

    def store(self, size):
        self.published += 1
        self.server.stored_bytes[self.queue] += size
        self.server.ready[self.queue] = min(self.server.ready[self.queue] + 1, self.server.max_length)
        self.server.was_published_to.set()
        if self.server.on_publish == "block":
            self.send(spec.Connection.Blocked("low on memory"), 0)
        elif self.confirms and self.server.on_publish != "ignore":
            self.send((spec.Basic.Ack if self.server.on_publish == "ack" else spec.Basic.Nack)(self.published))

    def answer(self, method, channel):
        match method:
            case spec.Connection.StartOk():
                response = method.response if isinstance(method.response, str) else method.response.decode()
                is_right = response == f"\0me\0{self.server.password}"
                refusal = spec.Connection.Close(403, "ACCESS_REFUSED", 0, 0)
                self.send(spec.Connection.Tune(10, 131072, 0) if is_right else refusal, 0)
            case spec.Basic.Publish():
                self.queue = method.routing_key
            case spec.Queue.Declare():
                self.server.declared.setdefault(method.queue, method.arguments)
                self.send(spec.Queue.DeclareOk(method.queue, self.server.ready[method.queue], 0))
            case spec.Queue.Delete():
                self.server.deleted.append(method.queue)
                self.send(spec.Queue.DeleteOk(0))
            case _ if method.synchronous:
                self.confirms |= isinstance(method, spec.Confirm.Select)
                self.send(spec.methods[method.INDEX + 1](), channel)
