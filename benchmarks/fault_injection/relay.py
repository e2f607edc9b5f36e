"""A relay in front of the real Neo4j, which lets a fault strike at a chosen point of a conversation."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

from affkg.kg.server.config import HOST


class Relay(socketserver.ThreadingTCPServer):
    """Counts what clients send, and calls `strike` just after passing on the send number `at`."""

    daemon_threads = True

    def __init__(self, server, at=None, strike=None, disguise=(b"", b"")):
        super().__init__((HOST, 0), _Line)
        self.at, self.strike, self.disguise = at, strike, disguise
        self.uri = f"bolt://{HOST}:{self.server_address[1]}"
        self.sends, self.lines, self.port = 0, [], server.status().ports.bolt
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        self.cut()
        self.server_close()

    def cut(self):
        """Drop every connection, as a server does when it goes away."""
        for line in self.lines:
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)


class _Line(socketserver.BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        relay.lines.append(client)
        if not relay.port:
            return
        with suppress(OSError), socket.create_connection((HOST, relay.port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(2**20)):
                    return
                if source is server:
                    client.sendall(data.replace(*relay.disguise))
                    continue
                server.sendall(data)
                relay.sends += 1
                if relay.sends == relay.at:
                    relay.strike()
