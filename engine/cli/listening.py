"""The options of the commands that listen on a port."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from bridges.server import Policy

Port = Annotated[int, Option("--port", metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")]


@dataclass(frozen=True, kw_only=True)
class Listening:
    """Who may use a server, and how much they may ask of it."""

    host: Annotated[
        str, Option("--host", metavar="ADDRESS", help="Where to listen. Any but a loopback address needs a token.")
    ] = "127.0.0.1"
    token: Annotated[
        str | None,
        Option("--token", metavar="SECRET", envvar="TENET_TOKEN", help="What clients must send as a bearer token."),
    ] = None
    allow_host: Annotated[
        list[str] | None, Option("--allow-host", metavar="NAME", help="A name by which clients reach the server.")
    ] = None
    allow_origin: Annotated[
        list[str] | None, Option("--allow-origin", metavar="ORIGIN", help="A site whose pages may use the server.")
    ] = None
    max_body_mb: Annotated[int, Option("--max-body-mb", metavar="MB", min=1, help="The largest request.")] = 4
    queue: Annotated[int, Option("--queue", metavar="N", min=1, help="The most requests under way or waiting.")] = 128

    def policy(self) -> "Policy":
        from bridges.extras import needs_extra

        with needs_extra("serve", "a server"):
            from bridges.server import Policy

        return Policy(
            host=self.host,
            token=self.token,
            hosts=self.allow_host or (),
            origins=[origin.lower().removesuffix("/") for origin in self.allow_origin or ()],
            body_bytes=self.max_body_mb * 2**20,
            queue=self.queue,
        )
