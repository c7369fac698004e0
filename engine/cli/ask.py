"""`tenet ask`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.options import CallTimeout, DecimalMark, Encoding, Json, Llm, MaxFileMb, Sheet, read_models
from engine.limits import Limits


def ask(
    question: Annotated[str, Argument(metavar="QUESTION", help="A question, in English, whose answer is computed.")],
    *,
    document: Annotated[
        Path, Option("--document", "-d", metavar="FILE", help="Text, Markdown, CSV, xlsx, or a page in FinQA's JSON.")
    ],
    library: Annotated[
        Path | None,
        Option("--library", "--stock", metavar="FILE", help="Your own template library, from `tenet train`."),
    ] = None,
    encoding: Encoding = None,
    decimal: DecimalMark = None,
    sheet: Sheet = None,
    as_json: Json = False,
    llm: Llm = None,
    call_timeout: CallTimeout = Limits.call_seconds,
    max_file_mb: MaxFileMb = Limits.file_mb,
) -> None:
    """Answer a numeric question from a document, with the source of every operand.

    If the engine does not stand behind its best derivation, it prints UNDECIDED and why. The exit status is 0 in
    both cases. No model is needed; with one, its answers are checked against the ranker's where that is unsure.
    """
    from engine.reasoning.numeric.answering.asking import Asker
    from engine.reasoning.numeric.documents import read_document

    limits = Limits(call_seconds=call_timeout, file_mb=max_file_mb)
    page = read_document(document, encoding=encoding, decimal=decimal, sheet=sheet, limits=limits)
    with Asker(library, read_models(llm), limits=limits) as asker:
        answer = asker.ask(question, page)
    if as_json:
        output.print_json(answer.to_dict())
    else:
        output.print_lines(str(answer).splitlines())
