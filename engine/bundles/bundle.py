"""A bundle as one file: a zip archive that the same content always turns into the same bytes."""

from __future__ import annotations

import io
import stat
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from engine.bundles.paths import MAX_FILES, check_paths, refusal
from engine.errors import InputError
from engine.packs.seal import FILE_NAME, LARGEST_MB, Seal, damaged, read_file, sha256, too_large

_UNIX = 3
_ENTRY_MARK = b"PK\x01\x02"
_NO_COMMENT = b"\0\0"
_NO_CHECKSUM = b"sha256:" + b"0" * 64


class Bundle(NamedTuple):
    seal: Seal
    files: Mapping[str, bytes]

    def to_dict(self) -> dict[str, object]:
        seal = self.seal
        return {"name": seal.name, "description": seal.description, "sha256": seal.sha256, "dossier": seal.dossier}


def _with_checksum(data: bytes) -> bytes:
    """The archive's comment, which ends the file, is a hash of all before it. It covers the zip's own fields too."""
    body = data[: -len(_NO_CHECKSUM)]
    return body + b"sha256:" + sha256(body).encode()


def write_bundle(room: Bundle) -> bytes:
    buffer = io.BytesIO()
    # Stored, since two builds of zlib need not compress alike.
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_STORED) as archive:
        for path, data in [(FILE_NAME, room.seal.to_bytes()), *sorted(room.files.items())]:
            entry = zipfile.ZipInfo(path)
            entry.create_system, entry.external_attr = _UNIX, (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, data)
        archive.comment = _NO_CHECKSUM
    if buffer.tell() > LARGEST_MB << 20:
        raise too_large(room.seal.name)
    return _with_checksum(buffer.getvalue())


def read_bundle(path: Path) -> Bundle:
    """Check the size, the paths and the hashes, all in memory."""
    data, label = read_file(path), str(path)
    # zipfile would first build an object for each entry. The slack is for workbooks, which are archives themselves.
    if data.count(_ENTRY_MARK) > 50 * MAX_FILES:
        raise refusal(label, f"it has more than {MAX_FILES} files")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            files, comment = _unpack(archive, label), archive.comment
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError) as error:
        raise InputError(f"{label} is no bundle, or it is cut short or damaged: {error}", hint="get it again") from None
    seal = Seal.read(files.pop(FILE_NAME), label)
    seal.check(files, label)
    # Without a comment it was packed again by another tool, and the hashes above have spoken for its content.
    if (comment or not data.endswith(_NO_COMMENT)) and data != _with_checksum(data):
        raise damaged(label, "the SHA-256 of the archive does not match")
    return Bundle(seal, files)


def _unpack(archive: zipfile.ZipFile, label: str) -> dict[str, bytes]:
    entries = []
    for entry in archive.infolist():
        if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise refusal(label, f"the path {entry.orig_filename!r} is a link or a device")
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise refusal(label, f"{entry.orig_filename!r} is encrypted, or compressed in an unknown way")
        if not entry.orig_filename.endswith("/"):
            entries.append(entry)
    names = [entry.orig_filename for entry in entries]
    if FILE_NAME not in names:
        raise InputError(f"{label} is no bundle: it has no {FILE_NAME}", hint="`tenet bundle export` writes one")
    names.remove(FILE_NAME)
    check_paths(names, label)
    if sum(entry.file_size for entry in entries) > LARGEST_MB << 20:
        raise too_large(f"{label}, unpacked,")
    files = {}
    for entry in entries:
        with archive.open(entry) as stream:
            # Without a size, zipfile inflates all that is there before it cuts the result to what was declared.
            files[entry.orig_filename] = stream.read(entry.file_size + 1)
    return files
