"""Stand-ins for upstream and for a package index, on this machine."""

import hashlib
import os
import socket
import ssl
import struct
import subprocess
import threading
import time
import zipfile
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

SLOW = 0.75  # seconds


def sha256(content):
    return hashlib.sha256(content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        server.times.append(time.monotonic())
        fault = server.first_faults.pop(0) if server.first_faults else server.fault
        content = server.files.get(unquote(self.path[1:]))
        if fault == "stall":
            server.closing.wait()
        elif fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            os.close(self.connection.detach())
        elif content is None or str(fault)[0].isdigit():
            status, _, pause = (fault or "404").partition(" wait ")
            self.send_head(int(status), {"Retry-After": pause} if pause else {})
        else:
            with suppress(ConnectionError):
                server.closing.wait(SLOW if fault == "slow" else 0)
                kind = "text/html" if self.path.endswith("/") else "application/octet-stream"
                self.send_head(200, {"Content-Length": len(content), "Content-Type": kind})
                self.send_body(content, fault)

    def send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def send_body(self, content, fault):
        match fault:
            case "cut off" | "stall halfway":
                self.wfile.write(content[: len(content) // 2])
                self.server.closing.wait(0 if fault == "cut off" else None)
            case "wrong checksum":
                self.wfile.write(content.replace(b"1", b"2", 1))
            case "trickle":
                for byte in content:
                    self.wfile.write(bytes([byte]))
                    self.server.closing.wait(0.1)
            case _:
                self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def serve(files, fault=None, first_faults=(), certificate=None):
    """Serve ``files`` by name. The first requests meet ``first_faults``, and the rest ``fault``.

    The server's ``fault`` can be changed while it runs.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.fault, server.first_faults = files, fault, list(first_faults)
        server.requests, server.times, server.closing = [], [], threading.Event()
        server.url = f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}"
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def self_signed_certificate(path):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    names = "-subj /CN=toy -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", path, "-out", path]
    subprocess.run([*command.split(), *names.split(), *files], check=True, capture_output=True)
    return path


@contextmanager
def refusing_url():
    """Hold a port on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def build_wheel(folder, members):
    """Write the wheel of ``toy==1.0``, which fails if it is ever imported; return its SHA-256."""
    path = folder / "toy-1.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("toy/__init__.py", "raise RuntimeError('imported')")
        wheel.writestr(
            "toy-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n"
        )
        wheel.writestr("toy-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        for name, content in members.items():
            wheel.writestr(name, content)
    return sha256(path.read_bytes())
