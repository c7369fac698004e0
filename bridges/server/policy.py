"""Who may use a server, and how much they may ask of it."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from engine.errors import InputError

_AUTHORITY = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+))(?::[0-9]{1,5})?")
_ORIGIN = re.compile(rf"[a-z][a-z0-9+.-]*://{_AUTHORITY.pattern}")


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """None for a name."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _name_in(authority: str) -> str | None:
    found = _AUTHORITY.fullmatch(authority.lower())
    return found and (found["six"] or found["name"].removesuffix("."))


@dataclass(frozen=True, kw_only=True)
class Policy:
    host: str = "127.0.0.1"
    """The address to listen on. Any but a loopback address needs a token."""
    token: str | None = field(default=None, repr=False)
    hosts: Sequence[str] = ()
    """Further names by which clients reach the server."""
    origins: Sequence[str] = ()
    """The other sites whose pages may use it."""
    body_bytes: int = 4 * 2**20
    body_seconds: float = 30
    queue: int = 128
    """How many completions may be under way or waiting, and how many other requests."""
    public: Callable[[str], bool] | None = None
    """Which paths can be fetched without the token, such as the files of a page that asks for it."""

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch(r"[!-~]+", self.token):
            raise InputError("the token must be ASCII, without spaces, and not empty")
        if not self.token and not is_loopback(self.host):
            hint = "set TENET_TOKEN to a long random secret, or listen on 127.0.0.1"
            raise InputError(f"other machines can reach {self.host or 'that address'}, so it needs a token", hint=hint)
        for host in self.hosts:
            if not _name_in(host):
                raise InputError(f"{host!r} is not the name of a host", hint="write it as tenet.example.org")
        for origin in self.origins:
            if not _ORIGIN.fullmatch(origin):
                raise InputError(f"{origin!r} is not an origin", hint="write it as http://localhost:3000, with no path")

    def admits_host(self, header: str) -> bool:
        """An unknown name may be a site's own, which it has pointed at this machine. An address cannot be."""
        if not (name := _name_in(header)):
            return False
        if is_loopback(name) or name == self.host.lower() or name in map(_name_in, self.hosts):
            return True
        return address_of(name) is not None and not is_loopback(self.host)

    def admits_origin(self, origin: str, host: str) -> bool:
        return origin.lower() in (f"http://{host.lower()}", f"https://{host.lower()}", *self.origins)
