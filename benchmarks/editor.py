"""`python -m benchmarks editor`: how long an editor waits for `tenet lsp` on a long file."""

import asyncio
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable
from pathlib import Path
from typing import Annotated

import psutil
from typer import Option

from benchmarks import machine
from engine.cli import output

_PATIENCE_SECONDS = 600
_KEYSTROKE_SECONDS = 0.1


def _rule(number: int) -> str:
    earlier, half = f"p{number - 1}", f"p{number // 2}"
    if number % 10 == 0:
        return f"p{number}(X, N) :- e(X, _), N = #count {{ Y : {earlier}(X, Y), Y > {number} }}.\n"
    return f"p{number}(X, Y) :- {earlier}(X, Z), e(X, Y), Z + {number} < Y, not {half}(X, 0).\n"


async def _measure(folder: Path, rules: int, edits: int) -> dict[str, list[tuple[float, float]]]:
    """For each kind of wait, its seconds on the clock and of the server's CPU."""
    from lsprotocol import types as lsp
    from pygls.lsp.client import LanguageClient

    client, published = LanguageClient("benchmark", "1"), asyncio.Queue[lsp.PublishDiagnosticsParams]()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    others = psutil.Process().children()
    await client.start_io(sys.executable, "-m", "engine", "lsp")
    (server,) = set(psutil.Process().children()) - set(others)
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=folder.as_uri()))
    client.initialized(lsp.InitializedParams())

    uri, version = (folder / "rules.lp").as_uri(), 0
    document, middle = lsp.TextDocumentIdentifier(uri), lsp.Position(rules // 2, 1)
    lines = ["#relation e(a: id, b: int).\np0(X, Y) :- e(X, Y).\n", *map(_rule, range(1, rules))]
    waits: dict[str, list[tuple[float, float]]] = defaultdict(list)

    async def timed(name: str, work: Awaitable[object]) -> None:
        started, used = time.perf_counter(), sum(server.cpu_times()[:2])
        await asyncio.wait_for(work, _PATIENCE_SECONDS)
        waits[name].append((time.perf_counter() - started, sum(server.cpu_times()[:2]) - used))

    async def diagnostics(*expected: str) -> None:
        while (params := await published.get()).version != version:
            pass
        found = [each.message for each in params.diagnostics]
        if len(found) != len(expected) or not all(map(str.__contains__, found, expected)):
            raise AssertionError(f"expected {expected}, and got {found}")

    async def edit(line: str, *expected: str) -> None:
        nonlocal version
        version += 1
        text = "".join([*lines[: rules // 2], line, *lines[rules // 2 :]])
        changed = lsp.VersionedTextDocumentIdentifier(version, uri), [lsp.TextDocumentContentChangeWholeDocument(text)]
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(*changed))
        await diagnostics(*expected)

    async def type_mistakes(name: str) -> None:
        mistakes = [
            ("q(X) :- e(X, {},.\n", "unexpected"),
            ("q(Y) :- e(X, {}).\n", "unsafe"),
            ("q :- pp1({}, _).\n", "pp1"),
        ]
        for number in range(edits):
            line, expected = mistakes[number % len(mistakes)]
            await timed(name, edit(line.format(version), expected))
            await asyncio.sleep(_KEYSTROKE_SECONDS)

    try:
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "", 0, "".join(lines))))
        await timed("The first diagnostics, after opening", diagnostics())
        for _ in range(5):
            tokens = client.text_document_semantic_tokens_full_async
            await timed("Semantic tokens", tokens(lsp.SemanticTokensParams(document)))
            await timed("Hover", client.text_document_hover_async(lsp.HoverParams(document, middle)))
            await timed("Completion", client.text_document_completion_async(lsp.CompletionParams(document, middle)))
        await type_mistakes("Diagnostics after an edit")
        await edit("")
        await timed("The whole check, after the last edit", diagnostics())
        await edit("q.\n")
        await asyncio.sleep(0.5)
        await type_mistakes("Diagnostics after an edit, while a whole check runs")
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()  # type: ignore[no-untyped-call]
    return waits


def editor(
    rules: Annotated[int, Option(min=4, metavar="N", help="The rules in the file.")] = 2000,
    edits: Annotated[int, Option(min=1, metavar="N", help="The mistakes that are typed into it.")] = 15,
) -> None:
    """The time from an edit to its diagnostics, through the language server's own protocol."""
    with tempfile.TemporaryDirectory() as folder:
        waits = asyncio.run(_measure(Path(folder), rules, edits))
        about = machine.describe(["tenet-engine", "pygls", "lark"], Path(folder))
    lines = [
        f"{rules:,} rules. {about}",
        "",
        "| Wait | Median | Slowest | The server's CPU, mean |",
        "|---|---|---|---|",
    ]
    for name, samples in waits.items():
        clock, cpu = zip(*samples, strict=True)
        figures = (statistics.median(clock), max(clock), statistics.mean(cpu))
        lines.append(f"| {name} | {' | '.join(f'{1000 * each:,.0f} ms' for each in figures)} |")
    output.print_lines(lines)
