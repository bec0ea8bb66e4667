"""The URLs that the user gives, with their passwords kept out of every message."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

_PORTS = {"amqp": 5672, "http": 80, "https": 443}


@dataclass(frozen=True)
class Endpoint:
    scheme: str
    host: str
    port: int
    path: str
    user: str
    password: str = field(repr=False)


def parse_endpoint(url: str, *schemes: str) -> Endpoint:
    complaint = f"expected a URL that starts with {schemes[0]}:// and has any special characters percent-encoded"
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise ValueError(complaint) from None  # The original quotes part of the URL.
    # An "@" after the host means that a raw "/", "?" or "#" cut the login short.
    if parts.scheme not in schemes or not parts.hostname or "@" in parts.path + parts.query + parts.fragment:
        raise ValueError(complaint)
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    return Endpoint(parts.scheme, parts.hostname, port or _PORTS[parts.scheme], parts.path.rstrip("/"), user, password)


def without_logins(text: str) -> str:
    """For messages that quote the command line, where a URL may have been put in the wrong place."""
    return re.sub(r":/.*@", "://***@", text)
