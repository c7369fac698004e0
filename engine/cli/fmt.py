"""`tenet fmt`."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from engine.cli import output, stdin
from engine.cli.options import MaxFileMb
from engine.errors import EngineError, InputError, Source
from engine.files import read_bytes, rule_files
from engine.language.formatting import format_source
from engine.language.modules import decode_source
from engine.limits import Limits
from engine.tables.suffixes import is_data_file


def fmt(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Rule files, folders, or - for standard input.")],
    *,
    check: Annotated[bool, Option("--check", help="Change nothing, and fail if a file would change.")] = False,
    max_file_mb: MaxFileMb = Limits.file_mb,
) -> None:
    """Lay out rule files in place. Only white space changes.

    With -, the text goes to standard output. A file with a syntax error is left as it is.
    """
    limits, status = Limits(file_mb=max_file_mb), 0
    for path in _files(files):
        try:
            status = max(status, int(_format(path, check, limits) and check))
        except EngineError as error:
            output.print_error(error)
            status = max(status, error.exit_status)
    raise Exit(status)


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in dict.fromkeys(paths):
        yield from rule_files(path) if path != stdin.DASH and path.is_dir() else [path]


def _format(path: Path, check: bool, limits: Limits) -> bool:
    """Whether the file's layout differed."""
    if is_data_file(path):
        raise InputError(f"{path} is a data file, and only rules are formatted")
    name, data = (stdin.NAME, stdin.read_stdin(limits)) if path == stdin.DASH else (str(path), read_bytes(path, limits))
    decode_source(name, data)
    encoding: str = json.detect_encoding(data)
    if encoding in ("utf-16", "utf-32"):  # Python would write these in this machine's byte order.
        encoding += "-le" if data[0] == 0xFF else "-be"
    old = data.decode(encoding)
    new = format_source(Source(name, old))
    if path == stdin.DASH and not check:
        sys.stdout.buffer.write(new.encode(encoding))
    elif new != old:
        if not check:
            with output.replacing(path) as stream:
                stream.buffer.write(new.encode(encoding))
        output.print_lines([f"{'would format' if check else 'formatted'} {name}"])
    return new != old
