"""The Hugging Face Hub's API on 127.0.0.1, for one dataset, with its redirects and its limit on requests."""

import itertools
import os
import re
import urllib.parse

from .servers import Handler, WebServer

COMMIT = "c" * 40


class Hub(WebServer):
    """Files have the path `hub / "name"`, and are redirected to `store`, which must not be sent the token."""

    throttled = None  # the next request whose path matches this gets a 429

    def __init__(self, store):
        super().__init__(handler=_Handler)
        self.store = store
        self.paths = []
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("HF_")},
            "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_TOKEN": "hf_dummy",
        }
        self._signatures = itertools.count()
        self.expire()

    def __truediv__(self, name):
        return f"hf://datasets/lab/corpus/{name}"

    def __setitem__(self, name, data):
        self.store[name] = data

    def expire(self):
        self.store.query = f"Expires=1&Signature=a%7E{next(self._signatures)}"


class _Handler(Handler):
    def do_GET(self):
        hub, (path, _, query) = self.server, self.path.partition("?")
        hub.paths.append(path)
        if hub.throttled and re.search(hub.throttled, path):
            hub.throttled = None
            return self.refuse(429, "Too many requests", {"RateLimit": '"api";r=0;t=0'})
        if "/lab/corpus" not in path or self.headers["Authorization"] != "Bearer hf_dummy":
            return self.refuse(401, "Invalid username or password.", {"X-Error-Code": "RepoNotFound"})
        if match := re.fullmatch(r"/api/datasets/lab/corpus/tree/[^/]+/?(.*)", path):
            return self.list(urllib.parse.unquote(match[1]), "recursive=true" in query.lower())
        if match := re.fullmatch(r"/datasets/lab/corpus/resolve/[^/]+/(.*)", path):
            if urllib.parse.unquote(match[1]) not in hub.store.files:
                return self.refuse(404, "Entry not found", {"X-Error-Code": "EntryNotFound"})
            target = f"{hub.store / match[1]}?{hub.store.query}"
            return self.answer(302, {"Location": target, "X-Repo-Commit": COMMIT})
        self.reply(200, {"id": "lab/corpus", "sha": COMMIT})

    def list(self, folder, is_recursive):
        entries, prefix = {}, folder and f"{folder}/"
        for name, data in self.server.store.files.items():
            parts = name.removeprefix(prefix).split("/") if name.startswith(prefix) else []
            for depth in range(1, len(parts) + 1)[: None if is_recursive else 1]:
                kind = {"type": "file", "size": len(data)} if depth == len(parts) else {"type": "directory"}
                entries[prefix + "/".join(parts[:depth])] = kind
        if not entries:
            return self.refuse(404, f"{folder} does not exist", {"X-Error-Code": "EntryNotFound"})
        self.reply(200, [{"path": path, "oid": COMMIT, **facts} for path, facts in sorted(entries.items())])

    def refuse(self, status, message, headers):
        self.reply(status, {"error": message}, {"X-Error-Message": message, **headers})
