"""Fetching jars and Java, from servers on this machine."""

import hashlib
import json
import platform
import shlex
import shutil
import ssl
import subprocess
import sys
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from affkg.errors import DatabaseError
from affkg.kg.server.jars import Jar, fetch
from affkg.kg.server.java import VERSIONS, find_java, major_version


@contextmanager
def serving(folder, context=None):
    folder.mkdir(exist_ok=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"{'https' if context else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def script(path, body):
    path.parent.mkdir(parents=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def test_only_a_jar_with_the_pinned_checksum_reaches_the_cache(tmp_path, monkeypatch):
    jar = Jar(hashlib.sha256(b"classes").hexdigest(), "org.example", "part", "1.0", "linux")
    published = tmp_path / "site/org/example/part/1.0/part-1.0-linux.jar"
    published.parent.mkdir(parents=True)
    monkeypatch.setenv("AFFKG_CACHE", str(tmp_path / "cache"))
    with serving(tmp_path / "site") as url:
        monkeypatch.setenv("AFFKG_MAVEN_URL", url)
        with pytest.raises(DatabaseError, match=r"not found.*AFFKG_MAVEN_URL"):
            fetch([jar])
        published.write_bytes(b"clas")
        with pytest.raises(DatabaseError, match="does not match its checksum"):
            fetch([jar])
        assert list((tmp_path / "cache").rglob("*.jar")) == []

        published.write_bytes(b"classes")
        (cached,) = fetch([jar])
        cached.write_bytes(b"damaged")
        assert fetch([jar])[0].read_bytes() == b"classes"
    assert fetch([jar]) == [cached]
    cached.unlink()
    with pytest.raises(DatabaseError, match="Check the network"):
        fetch([jar])


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("openssl"), reason="needs Linux and openssl")
def test_java_is_fetched_when_the_systems_is_too_old(tmp_path, monkeypatch):
    real = find_java()
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    script(tmp_path / "old/bin/java", "echo 'openjdk version \"1.8.0_392\"' >&2")
    script(tmp_path / "jre/bin/java", f'exec {shlex.quote(str(real))} "$@"')
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "old/bin"))
    monkeypatch.setenv("AFFKG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))

    with serving(tmp_path / "site", context) as url:
        monkeypatch.setenv("CJDK_INDEX_URL", f"{url}/index.json")
        builds = {"jdk@temurin-jre": {"1.25.0.1": f"tgz+{url}/jre.tgz"}}
        architecture = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
        (tmp_path / "site/index.json").write_text(json.dumps({"linux": {architecture: builds}}))
        with pytest.raises(DatabaseError, match=r"404.*set JAVA_HOME"):
            find_java()
        with tarfile.open(tmp_path / "site/jre.tgz", "w:gz") as archive:
            archive.add(tmp_path / "jre", "jre")
        fetched = find_java()
    assert fetched.is_relative_to(tmp_path / "cache")
    assert major_version(fetched) in VERSIONS
    assert find_java() == fetched
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "jre"))
    assert find_java() == tmp_path / "jre/bin/java"
