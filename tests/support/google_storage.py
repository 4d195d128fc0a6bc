"""Cloud Storage's JSON API on 127.0.0.1, with what the emulator lacks: roles, generations, 416 and transcoding."""

import gzip
import itertools
import json
import re
import time
import urllib.parse

from .servers import Handler, WebServer

ROLES = {  # none of them has storage.buckets.get
    "admin": {"objects.create", "objects.delete", "objects.get", "objects.list"},
    "creator": {"objects.create"},
    "reader": {"objects.get"},
}


class GoogleStorage(WebServer):
    """One bucket, `bucket`, seen by an account that has `role`. `server / "name"` is a URL."""

    role = "admin"
    stalls = 0  # so many requests get no answer

    def __init__(self):
        super().__init__(handler=_Handler)
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        self.gzipped = set()  # stored with Content-Encoding: gzip
        self.tokens = set()
        self.uploads = {}
        self._generations = itertools.count(1_700_000_000_000_000)

    def __truediv__(self, name):
        return f"gs://bucket/{name}"

    def __setitem__(self, name, data):
        self.files[name], self.versions[name] = data, str(next(self._generations))

    def resource(self, name):
        size = str(len(self.files[name]))
        return {"kind": "storage#object", "bucket": "bucket", "name": name, "size": size}


class _Refusal(Exception):
    pass


class _Handler(Handler):
    def serve(self):
        server, (path, _, query) = self.server, self.path.partition("?")
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.query = dict(urllib.parse.parse_qsl(query))
        server.tokens.add(self.headers["Authorization"])
        if server.stalls:
            server.stalls -= 1
            return time.sleep(2)
        kind, bucket, rest = re.fullmatch(r"/(\w+/)?storage/v1/b/([^/]+)/?(.*)", path).groups()
        try:
            if status := next(server.statuses, None):
                raise _Refusal(status, "Try again later")
            if bucket != "bucket":
                raise _Refusal(404, "The specified bucket does not exist.")
            self.route(kind, [urllib.parse.unquote(part) for part in rest.split("/")])
        except _Refusal as refusal:
            status, message = refusal.args
            self.reply(
                status, message if kind == "download/" else {"error": {"code": status, "message": message}}
            )

    do_GET = do_POST = do_DELETE = serve

    def route(self, kind, parts):
        server = self.server
        match self.command, kind, parts:
            case "GET", None, [""]:
                self.require("buckets.get")
            case "GET", None, ["o"]:
                self.list()
            case "GET", None, ["o", name]:
                self.reply(200, server.resource(self.found(name)))
            case "GET", "download/", ["o", name]:
                self.download(self.found(name))
            case "DELETE", None, ["o", name]:
                self.require("objects.delete")
                del server.files[self.found(name)]
                self.answer(204, {})
            case "POST", None, ["o", old, "rewriteTo", "b", "bucket", "o", new]:
                self.reply(200, {"done": True, "resource": self.create(new, server.files[self.found(old)])})
            case "DELETE", "upload/", ["o"]:
                del server.uploads[self.query["upload_id"]]
                self.answer(499, {})
            case "POST", "upload/", ["o"] if "upload_id" in self.query:
                self.continue_upload(self.query["upload_id"])
            case "POST", "upload/", ["o"] if self.query["uploadType"] == "resumable":
                self.require("objects.create")
                name = json.loads(self.body)["name"]
                server.uploads[name] = bytearray()
                query = urllib.parse.urlencode({"uploadType": "resumable", "upload_id": name})
                self.answer(200, {"Location": f"{server.endpoint}/upload/storage/v1/b/bucket/o?{query}"})
            case "POST", "upload/", ["o"]:
                boundary = re.search('boundary="(.*)"', self.headers["Content-Type"])[1].encode()
                metadata, content = (
                    re.split(b"\r?\n\r?\n", part, maxsplit=1)[1]
                    for part in re.split(b"(?:^|\r?\n)--" + boundary, self.body)[1:3]
                )
                self.reply(200, self.create(json.loads(metadata)["name"], content))

    def require(self, permission):
        if permission not in ROLES[self.server.role]:
            raise _Refusal(403, f"a@example.org does not have storage.{permission} access to the resource.")

    def found(self, name):
        """Only an account that may list is told that an object does not exist."""
        self.require("objects.get")
        if name not in self.server.files:
            self.require("objects.list")
            raise _Refusal(404, f"No such object: bucket/{name}")
        return name

    def create(self, name, content):
        self.require("objects.create")
        if name in self.server.files:
            self.require("objects.delete")
        self.server[name] = content
        return self.server.resource(name)

    def continue_upload(self, name):
        self.server.uploads[name] += self.body
        if self.headers["Content-Range"].endswith("/*"):
            self.answer(308, {"Range": f"bytes=0-{len(self.server.uploads[name]) - 1}"})
        else:
            self.reply(200, self.create(name, bytes(self.server.uploads.pop(name))))

    def list(self):
        self.require("objects.list")
        prefix, items, folders = self.query.get("prefix", ""), [], set()
        for name in sorted(self.server.files):
            head, slash, _ = name.removeprefix(prefix).partition("/")
            if name.startswith(prefix) and slash and "delimiter" in self.query:
                folders.add(prefix + head + slash)
            elif name.startswith(prefix):
                items.append(self.server.resource(name))
        self.reply(200, {"kind": "storage#objects", "items": items, "prefixes": sorted(folders)})

    def download(self, name):
        data, headers = self.server.files[name], {"X-Goog-Generation": self.server.versions[name]}
        if name not in self.server.gzipped:
            self.send_range(name, data, headers)
        elif "gzip" in (self.headers["Accept-Encoding"] or ""):
            self.send_range(name, data, {**headers, "Content-Encoding": "gzip"})
        else:  # unpacked, whole, and of untold length
            self.send_body(name, 200, headers, gzip.decompress(data), "chunks")
