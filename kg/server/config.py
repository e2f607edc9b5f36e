"""The local server's ports and settings: loopback only, and closed to the network and the file system."""

import os
import socket
from contextlib import ExitStack
from typing import NamedTuple

from affkg.kg.server.web import GUIDE

HOST = "127.0.0.1"


class Ports(NamedTuple):
    """Where the server listens."""

    bolt: int
    http: int


USUAL_PORTS = Ports(7687, 7474)
ANY_PORTS = Ports(0, 0)


def free_ports(wanted: Ports) -> Ports:
    """Return each wanted port if it is free, and another if not."""
    found = []
    with ExitStack() as held:
        for port in wanted:
            try:
                listener = socket.create_server((HOST, port))
            except OSError:
                listener = socket.create_server((HOST, 0))
            found.append(held.enter_context(listener).getsockname()[1])
    return Ports(*found)


def java_options() -> list[str]:
    """Return what Neo4j's own launcher would give the JVM, with the heap from `AFFKG_NEO4J_HEAP`."""
    return [
        f"-Xmx{os.environ.get('AFFKG_NEO4J_HEAP') or '2g'}",
        "-Xms256m",
        "-XX:+ExitOnOutOfMemoryError",
        "-Dfile.encoding=UTF-8",
        *(f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.nio", "java.io", "sun.nio.ch")),
    ]


def neo4j_conf(ports: Ports) -> str:
    """Return the text of `neo4j.conf`."""
    bolt, http = f"{HOST}:{ports.bolt}", f"{HOST}:{ports.http}"
    # Even with telemetry off, Browser asks other sites for scripts and fonts unless a policy forbids it.
    browser_policy = (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; "
        f"connect-src 'self' http://{HOST}:* ws://{bolt} ws://localhost:{ports.bolt}; frame-ancestors 'none'"
    )
    settings = {
        "server.default_listen_address": HOST,
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": bolt,
        "server.bolt.advertised_address": bolt,
        "server.http.enabled": "true",
        "server.http.listen_address": http,
        "server.http.advertised_address": http,
        "dbms.security.auth_enabled": "true",
        # These two confine LOAD CSV to the import folder.
        "server.directories.import": "import",
        "internal.dbms.cypher_ip_blocklist": "0.0.0.0/0,::/0",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "dbms.security.http_static_content_security_policy_header": browser_policy,
        "browser.remote_content_hostname_whitelist": f"localhost,{HOST}",
        "browser.post_connect_cmd": f"guide http://{http}/{GUIDE}",
        # Or a statement is planned anew, in up to seconds, for each order of magnitude of each list's length.
        "internal.cypher.use_parameter_size": "false",
        "server.memory.pagecache.size": "512m",
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    }
    lines = ["# Written by affkg at every start.", *(f"{key}={value}" for key, value in settings.items())]
    return "\n".join(lines) + "\n"
