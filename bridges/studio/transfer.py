"""Files to and from the page. Their names are labels: on disk, each has a fixed name in a folder of its own."""

import base64
import binascii
import contextlib
import tempfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from bridges.api.frame import Result
from engine.errors import InputError
from engine.files import Upload, check_size
from engine.limits import Limits

Format = Literal["csv", "xlsx"]


class Sent(BaseModel):
    name: Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f/\\]+$")]
    content: Annotated[str, Field(description="In base64.")]


class Download(Result):
    content: str
    """In base64."""


@contextlib.contextmanager
def received(file: Sent, suffixes: Collection[str], limits: Limits) -> Iterator[Upload]:
    with tempfile.TemporaryDirectory(prefix="tenet-") as folder:
        upload = Upload(folder, "upload")
        upload.source = file.name
        if upload.suffix.lower() not in suffixes:
            raise InputError(f"{file.name} cannot be read here", hint=f"save it as one of {' '.join(suffixes)}")
        check_size(upload, len(file.content) * 3 // 4, limits)
        try:
            Path(folder, "upload").write_bytes(base64.b64decode(file.content, validate=True))
        except (binascii.Error, ValueError):
            raise InputError("the file's content is not base64") from None
        yield upload


def download(format: Format, write: Callable[[Path], object]) -> Download:
    with tempfile.TemporaryDirectory(prefix="tenet-") as folder:
        write(path := Path(folder, f"result.{format}"))
        return Download(content=base64.b64encode(path.read_bytes()).decode())
