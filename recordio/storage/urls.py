"""Telling URLs from paths, and keeping their secrets out of sight.

A URL's query and the `user:password@` before its host are needed to open it, and for nothing else.
"""

import re

INDEX_SUFFIX = ".rioidx"
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")
_WEB_QUERY = re.compile(r"[?#]")
_BUCKET_QUERY = re.compile(r"\?[\w.%-]+=")  # any other `?` in an object's name is a wildcard
# Secret keys often hold a slash, which is told from the start of the path by the lack of a port before it.
_CREDENTIALS = re.compile(r"(?<=://)(?:[^/?#]*@|[^/:@\[\s]*:(?![0-9]*(?:[/?#'\"\s]|$))[^@\s]*@)")
_QUERY_IN_TEXT = re.compile(r"\?[^\s'\"]*=[^\s'\"]*")
WEB_SCHEMES = ("http", "https")
_KEYED_SCHEMES = (*WEB_SCHEMES, "s3", "s3a", "gs", "gcs")  # where a name without a password is a token


def scheme_of(path: object) -> str | None:
    match = _SCHEME.match(path) if isinstance(path, str) else None
    return match[1].lower() if match else None


def is_url(path: object) -> bool:
    return scheme_of(path) is not None


def split_query(path: str) -> tuple[str, str]:
    """`path` up to the end of the file's name, and the rest. A local path has no rest."""
    scheme = scheme_of(path)
    if scheme is None:
        return path, ""
    credentials = _CREDENTIALS.match(path, len(scheme) + 3)
    pattern = _WEB_QUERY if scheme in WEB_SCHEMES else _BUCKET_QUERY
    query = pattern.search(path, credentials.end() if credentials else 0)
    return (path[: query.start()], path[query.start() :]) if query else (path, "")


def add_suffix(path: str, suffix: str) -> str:
    name, query = split_query(path)
    return name + suffix + query


def without_secrets(path: str) -> str:
    scheme = scheme_of(path)
    if scheme is None:
        return path
    name = split_query(path)[0]
    credentials = _CREDENTIALS.match(name, len(scheme) + 3)
    if credentials and scheme not in _KEYED_SCHEMES and ":" not in credentials[0]:
        return name  # abfs://container@account
    return name[: credentials.start()] + name[credentials.end() :] if credentials else name


def scrub(text: str, url: str) -> str:
    """A library's message about `url`, without the secrets of that URL or of one that it redirected to."""
    return _QUERY_IN_TEXT.sub("", _CREDENTIALS.sub("", text.replace(url, without_secrets(url))))
