"""What a user can say to settle an ambiguous data file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import InputError


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """Each option left at None is settled by the file itself, or reported if the file cannot settle it."""

    relation: str | None = None
    """The relation to fill, as `orders` or `orders/3`, instead of the one that the file is named after."""
    encoding: str | None = None
    """The name of a Python codec."""
    decimal: str | None = None
    """The decimal mark: "." or ","."""
    dates: str | None = None
    """Whether the day comes first, "dmy", or the month, "mdy"."""
    sheet: str | None = None
    """The one sheet of a workbook to read, or the one table of a database."""
    header: bool | None = None
    """Whether the table's first row names its columns."""
    missing: Sequence[str] = ()
    """Texts that stand for a missing value, such as "NA", in a column that is optional or undeclared."""
    named: str | None = None
    """The name, without its suffix, of the file that this one takes the place of."""

    def __post_init__(self) -> None:
        missing = [self.missing] if isinstance(self.missing, str) else self.missing or ()
        object.__setattr__(self, "missing", tuple(map(str, missing)))
        if self.header not in (None, True, False):
            raise InputError(f"`header` is True or False, not {self.header!r}")
        if self.decimal not in (None, ".", ","):
            raise InputError(f'--decimal is "." or ",", not {self.decimal!r}')
        if self.dates not in (None, "dmy", "mdy"):
            raise InputError(f"--dates is dmy or mdy, not {self.dates!r}")
