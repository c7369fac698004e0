"""The commands that copy a ledger out and in, and vouch for it."""

import contextlib
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.options import At, Bounds, Branch, Db, Json, protect
from engine.errors import InputError


def dump(
    *,
    history: Annotated[bool, Option("--history", help="Every revision, branch, call and signature.")] = False,
    target: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write to this file.")] = None,
    db: Db,
    branch: Branch = "main",
    at: At = None,
) -> None:
    """Write a state as one rule file, or the whole history as JSON Lines."""
    from engine.ledger import Ledger, archive

    protect(target, [db])
    if history and (at is not None or branch != "main"):
        raise InputError("--history holds every revision of every branch", hint="leave out --at and --branch")
    # A history is gathered first, so that a damaged ledger gives no half of a dump and a slow reader holds no lock.
    with output.replacing(target) if target else tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as stream:
        if history:
            with output.progress("dumping"), Ledger(db, create=False) as ledger:
                archive.write_history(ledger, stream)
        else:
            with Bounds().reading(db, branch, at) as graph:
                stream.write(graph.dump())
        if not target:
            stream.seek(0)
            while text := stream.read(1 << 20):
                output.write(text)


def restore(
    source: Annotated[Path, Argument(metavar="DUMP", help="What `dump` wrote, with or without --history.")],
    *,
    db: Db,
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Make a new ledger from a dump. No file is overwritten."""
    from engine.graph.restoring import restore_dump

    with output.progress("restoring"), bounds.whole_run() as limits:
        revisions = restore_dump(source, db, limits)
    if as_json:
        output.print_json({"revisions": revisions})
    else:
        output.print_marked([f"% restored {output.count(revisions, 'revision')}"])


def verify(
    *,
    sign: Annotated[Path | None, Option("--sign", metavar="KEY", help="Then sign the head with a private key.")] = None,
    key: Annotated[Path | None, Option("--key", metavar="PUBLIC_KEY", help="Also check this key's signatures.")] = None,
    db: Db,
    branch: Branch = "main",
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Check the hash chain, and derive every revision's beliefs again."""
    from engine.ledger import Ledger, signing

    with bounds.reading(db, branch) as graph:
        revisions, head = graph.verify(), graph.revision
    signed, lines = None, [f"% verified {output.count(revisions, 'revision')}"]
    with Ledger(db, create=False) if key or sign else contextlib.nullcontext() as ledger:
        if ledger and key:
            signed, head = signing.check(ledger, branch, key)
            place = "the head" if signed == head else f"but not the head, {head},"
            lines.append(f"% {key} signed revision {signed}, {place} of {branch}")
        if ledger and sign:
            signed = head = signing.sign(ledger, branch, sign)
            lines.append(f"% signed revision {signed}, the head of {branch}")
    if as_json:
        output.print_json({"revisions": revisions, "head": head, "signed": signed})
    else:
        output.print_marked(lines)


def keygen(
    path: Annotated[Path, Argument(metavar="FILE", help="For the private key. The public key goes to FILE.pub.")],
    *,
    as_json: Json = False,
) -> None:
    """Make an Ed25519 key pair for `verify --sign`."""
    from engine.ledger import signing

    public = signing.generate_key(path)
    if as_json:
        output.print_json({"private": str(path), "public": str(public)})
    else:
        output.print_marked([f"% wrote the private key {path} and the public key {public}"])
