"""The options for a file that replaces what a ledger has."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from engine.errors import InputError

As = Annotated[str | None, Option("--as", metavar="SOURCE", help="The loaded file whose place the new file takes.")]


@dataclass(frozen=True, kw_only=True)
class Reloading:
    """What becomes of the facts of a file that were retracted or superseded since it was last loaded."""

    keep_corrections: Annotated[
        bool, Option("--keep-corrections", help="Keep corrections to the facts of rule files, as for data files.")
    ] = False
    reset: Annotated[bool, Option("--reset", help="Take the files as they are, and undo corrections to them.")] = False

    def __post_init__(self) -> None:
        if self.keep_corrections and self.reset:
            raise InputError("choose one of --keep-corrections and --reset")

    def given(self) -> dict[str, Any]:
        """As keyword arguments for `Graph.load` and `Graph.solve`."""
        return {"corrections": "reset"} if self.reset else {"corrections": "keep"} if self.keep_corrections else {}
