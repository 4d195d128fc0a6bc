"""Servers on 127.0.0.1 that stand in for the cloud, and the settings that keep clients from looking further."""

import contextlib
import hashlib
import json
import os
import re
import subprocess
import sys
import threading
import time
import urllib.parse
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

KEY, SECRET = "dummy-key", "dummy-secret"
CLIENT_SETTINGS = {
    "AWS_ACCESS_KEY_ID": KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "no_proxy": "127.0.0.1",
}
_FOREIGN_SETTINGS = ("AWS_", "FSSPEC_", "GOOGLE_", "GCSFS_", "STORAGE_EMULATOR")

# moto, behind a layer that counts what it serves and refuses the requests that it is told to.
_S3_PROGRAM = """
import json, logging, re, sys, threading
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

logging.getLogger("werkzeug").setLevel(logging.ERROR)
moto, served, refused = DomainDispatcherApplication(create_backend_app), [], [""]

def application(request, respond):
    if request["PATH_INFO"] == "/_control":
        refused[0] = request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0)).decode()
        answer, served[:] = json.dumps(served), []
        respond("200 OK", [])
        return [answer.encode()]
    line = "{REQUEST_METHOD} {PATH_INFO}?{QUERY_STRING}".format(**request)
    if refused[0] and re.search(refused[0], line):
        request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
        respond("403 Forbidden", [])
        return [b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"]
    body = b"".join(moto(request, respond))
    served.append((line, len(body)))
    return [body]

server = make_server("127.0.0.1", 0, application, threaded=True)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.port, flush=True)
sys.stdin.read()
"""


@contextlib.contextmanager
def environment(settings):
    """`settings` in place of whatever the user has set for their own cloud."""
    before = dict(os.environ)
    for name in before:
        if name.startswith(_FOREIGN_SETTINGS):
            del os.environ[name]
    os.environ.update(settings)
    try:
        yield
    finally:
        for name in settings:
            del os.environ[name]
        os.environ.update({name: before[name] for name in before if name not in os.environ})


def google_settings(endpoint):
    """Without the first two, gcsfs would ask a metadata server what kind of machine this is."""
    return {
        "GCSFS_NO_TELEMETRY": "1",
        "NO_GCE_CHECK": "true",
        "no_proxy": "127.0.0.1",
        "STORAGE_EMULATOR_HOST": endpoint,
    }


@contextlib.contextmanager
def server_process(program):
    """Yield the address of a program that prints its port, and serves until its input ends."""
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        try:
            yield f"http://127.0.0.1:{int(child.stdout.readline())}"
        finally:
            child.kill()


class S3Server:
    def __init__(self, endpoint):
        import botocore.session

        self.endpoint = endpoint
        self.client = botocore.session.Session().create_client("s3", endpoint_url=endpoint)

    def requests(self, refuse=""):
        """Each request's line and the size of its answer, since the last call. Then refuse lines that match."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.endpoint}/_control", refuse.encode()) as answer:
            return json.load(answer)


@contextlib.contextmanager
def s3_server():
    """While it runs, this process and its children find it through their environment."""
    with server_process(_S3_PROGRAM) as endpoint:
        settings = {**CLIENT_SETTINGS, "AWS_ENDPOINT_URL": endpoint, "FSSPEC_CONFIG_DIR": os.devnull}
        with environment(settings), mock.patch.dict("fsspec.config.conf", clear=True):
            yield S3Server(endpoint)


class Bucket:
    """A new bucket, seen through a client of its own. `bucket / "name"` is a URL."""

    def __init__(self, server):
        self.server, self.client = server, server.client
        self.name = f"bucket-{os.urandom(4).hex()}"
        server.requests()
        self.client.create_bucket(Bucket=self.name)

    def __truediv__(self, name):
        return f"s3://{self.name}/{name}"

    def __setitem__(self, name, data):
        self.client.put_object(Bucket=self.name, Key=name, Body=data)

    def __getitem__(self, name):
        return self.client.get_object(Bucket=self.name, Key=name)["Body"].read()

    def names(self):
        return [item["Key"] for item in self.client.list_objects_v2(Bucket=self.name).get("Contents", ())]

    def unfinished_uploads(self):
        return [
            item["Key"] for item in self.client.list_multipart_uploads(Bucket=self.name).get("Uploads", ())
        ]


class WebServer(ThreadingHTTPServer):
    """Serves `files`, with the faults that its attributes ask for. `web / "name"` is a URL."""

    request_queue_size = 256
    ranges = True
    framing = "length"  # or "chunks", or "none": the body ends where the connection does
    validator = "ETag"  # or "Last-Modified", or None
    largest_range = None
    query = ""  # what each request must have
    authorization = None
    delay = 0

    def __init__(self, tls=None, handler=None):
        super().__init__(("127.0.0.1", 0), handler or Handler)
        if tls is not None:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.files = {}  # bytes, or the address to redirect to
        self.versions = {}
        self.cuts = iter(())  # for each body in turn, the number of bytes after which the connection drops
        self.statuses = iter(())  # answers to give before the right one
        self.status_headers = {}
        self.redirects = 0
        self.after_cut = lambda: None
        self.served = []  # names, and the bytes sent of each
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __truediv__(self, name):
        return f"http://127.0.0.1:{self.server_port}/{name}"

    def __setitem__(self, name, data):
        self.files[name] = data
        self.versions[name] = hashlib.sha256(data if isinstance(data, bytes) else b"").hexdigest()[:16]

    def add_folder(self, folder):
        for path in folder.iterdir():
            self[path.name] = path.read_bytes()

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):  # a client may hang up
            super().handle_error(request, address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *details):
        pass

    def do_GET(self):
        web = self.server
        time.sleep(web.delay)
        path, _, query = self.path[1:].partition("?")
        name = urllib.parse.unquote(path)
        data = web.files.get(name)
        if status := next(web.statuses, None):
            return self.answer(status, web.status_headers)
        if isinstance(data, str):
            web.redirects += 1
            return self.answer(302, {"Location": data})
        if query != web.query or self.headers["Authorization"] != web.authorization:
            return self.answer(403, {})
        if data is None:
            return self.answer(404, {})
        self.send_range(name, data, {web.validator: f'"{web.versions[name]}"'} if web.validator else {})

    def send_range(self, name, data, headers):
        web, status, body = self.server, 200, memoryview(data)
        if web.ranges and (wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")):
            start = int(wanted[1])
            if start >= len(data):
                return self.answer(416, {"Content-Range": f"bytes */{len(data)}"})
            status, body = 206, body[start : int(wanted[2] or len(data)) + 1][: web.largest_range]
            headers["Content-Range"] = f"bytes {start}-{start + len(body) - 1}/{len(data)}"
        self.send_body(name, status, headers, body, web.framing)

    def do_HEAD(self):
        data = self.server.files.get(self.path[1:])
        self.answer(404 if data is None else 200, {"Content-Length": len(data or b"")})

    def answer(self, status, headers, framing=None):
        self.send_response(status)
        for name, value in {**({"Content-Length": 0} if framing is None else framing), **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def reply(self, status, content, headers=None):
        """With text, or with anything else as JSON."""
        kind, text = (
            ("text/html", content) if isinstance(content, str) else ("application/json", json.dumps(content))
        )
        self.answer(status, {"Content-Type": kind, "Content-Length": len(text.encode()), **(headers or {})})
        self.wfile.write(text.encode())

    def send_body(self, name, status, headers, body, framing):
        web = self.server
        framings = {"length": {"Content-Length": len(body)}, "chunks": {"Transfer-Encoding": "chunked"}}
        cut = next(web.cuts, None) if len(body) > 1 else None
        is_cut = cut is not None and cut < len(body)
        web.served.append((name, len(body[:cut])))
        self.answer(status, headers, framings.get(framing, {"Connection": "close"}))
        if framing == "chunks" and len(body):
            self.wfile.write(b"%x\r\n" % len(body))
        self.wfile.write(body[:cut])
        if is_cut:
            web.after_cut()
            self.close_connection = True
        elif framing == "chunks":
            self.wfile.write(b"\r\n0\r\n\r\n" if len(body) else b"0\r\n\r\n")
