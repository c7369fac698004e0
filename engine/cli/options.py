"""The options that commands share, and the Graph that they describe.

A command takes a whole group by having a parameter of its class: `def log(run: Running) -> None`.
"""

import contextlib
import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from engine.cli import output
from engine.cli.common import read_constants as read_constants
from engine.cli.common import whole_run
from engine.config import ModelChoice, read_config
from engine.errors import EngineError, InputError, LedgerError, Source
from engine.limits import Limits
from engine.operations.arguments import At as At
from engine.operations.arguments import Message as Message
from engine.operations.arguments import Retract as Retract
from engine.operations.arguments import Tell as Tell

if TYPE_CHECKING:
    from engine.externals.model import Model
    from engine.externals.registry import Registry
    from engine.graph import Graph

_ROLE = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)=(.*)", re.DOTALL)
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]*\Z")


def _above_zero(value: float | None) -> float | None:
    if value is not None and not value > 0:
        raise BadParameter("it must be above zero")
    return value


Files = Annotated[list[Path], Argument(metavar="FILE", help="Rule files and data files.")]
FilesBesidePacks = Annotated[list[Path] | None, Argument(metavar="[FILE]...", help="Rule files and data files.")]
RuleFiles = Annotated[list[Path] | None, Argument(metavar="[FILE]...", help="Rule files.")]
OptionalFiles = Annotated[
    list[Path] | None, Argument(metavar="FILE", help="Rule files and data files, in place of --db.")
]
Db = Annotated[Path, Option("--db", metavar="FILE", help="The ledger.")]
OptionalDb = Annotated[Path | None, Option("--db", metavar="FILE", help="The ledger.")]
Branch = Annotated[str, Option("--branch", metavar="NAME", help="The ledger's branch.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only the revision, and any warnings.")]
Constants = Annotated[
    list[str] | None, Option("--const", "-c", metavar="NAME=VALUE", help="Set a constant, whatever #const says.")
]
Export = Annotated[
    Path | None,
    Option("--export", metavar="PATH", help="Also write a .csv, .tsv, .xlsx, .json or .jsonl file, or a folder."),
]
Author = Annotated[str | None, Option("--author", metavar="NAME", help="Who makes the change; by default, you.")]
Timeout = Annotated[
    float | None,
    Option(
        "--timeout",
        metavar="SECONDS",
        callback=_above_zero,
        help=f"Bound the whole run. Without it, grounding and solving get {Limits.seconds} s, and calls do not count.",
    ),
]
Memory = Annotated[int, Option("--memory", metavar="MB", callback=_above_zero, help="The memory limit.")]
MaxFileMb = Annotated[int, Option("--max-file-mb", metavar="MB", callback=_above_zero, help="The largest input file.")]
Llm = Annotated[
    list[str] | None,
    Option(
        "--llm",
        metavar="[ROLE=]SPEC",
        help="The model, or one role's: path.gguf, hf:owner/repo/file.gguf or http(s)://host/v1#model-name.",
    ),
]
Functions = Annotated[
    list[str] | None,
    Option("--functions", metavar="FILE.py", help="Run this Python file or module, and let rules call its functions."),
]
Replay = Annotated[bool, Option("--replay", help="Take answers from the record alone, and fail on a missing one.")]
MaxCalls = Annotated[int, Option("--max-calls", metavar="N", min=0, help="The most live calls of models.")]
CallTimeout = Annotated[
    float, Option("--call-timeout", metavar="SECONDS", callback=_above_zero, help="The time for one attempt at a call.")
]
BlameTimeout = Annotated[
    float,
    Option("--blame-timeout", metavar="SECONDS", min=0, help="The time to find out why there is no answer set."),
]
MaxTokens = Annotated[
    int | None, Option("--max-tokens", metavar="N", min=1, help="The longest reply of a model; by default 2048.")
]
Encoding = Annotated[str | None, Option("--encoding", metavar="NAME", help="The text encoding.")]
DecimalMark = Annotated[str | None, Option("--decimal", metavar="MARK", help='The decimal mark: "." or ",".')]
Packs = Annotated[
    list[str] | None, Option("--pack", metavar="NAME", help="A rule pack, by name or folder, with its dependencies.")
]
Sheet = Annotated[
    str | None, Option("--sheet", metavar="NAME", help="The sheet of a workbook, or the table of a database.")
]


@dataclass(frozen=True, kw_only=True)
class Data:
    """The packs that go with the files, and how to read data files."""

    pack: Packs = None
    relation: Annotated[
        str | None,
        Option("--relation", metavar="NAME", help="The relation to fill. A .txt or .md file is then one text for it."),
    ] = None
    encoding: Encoding = None
    decimal: DecimalMark = None
    dates: Annotated[str | None, Option("--dates", metavar="ORDER", help="The order in dates: dmy or mdy.")] = None
    sheet: Sheet = None
    header: Annotated[
        bool | None, Option("--header/--no-header", show_default=False, help="Whether the first row names the columns.")
    ] = None
    missing: Annotated[
        list[str] | None,
        Option("--missing", metavar="TEXT", help="A text that stands for a missing value, such as NA."),
    ] = None

    def given(self) -> dict[str, Any]:
        """As keyword arguments for `Graph.load` and `Graph.solve`."""
        return {name: value for name, value in vars(self).items() if value is not None and name != "pack"}

    def with_packs(self, graph: "Graph", db: Path | None, files: Sequence[Path] | None) -> list[Path | Source]:
        """What to load into a graph: the packs' rules, and then the files. The packs' externals are registered."""
        if not self.pack:
            return list(files or ())
        from engine.cli import packing

        return [*packing.for_graph(graph, self.pack, db, bool(files)), *(files or ())]


@dataclass(frozen=True, kw_only=True)
class Bounds:
    """The limits of any work on rules and facts."""

    timeout: Timeout = None
    memory: Memory = Limits.memory_mb
    max_file_mb: MaxFileMb = Limits.file_mb

    def limits(self) -> Limits:
        """For each step of a command that goes on, as `repl` does."""
        return Limits(seconds=self.timeout or Limits.seconds, memory_mb=self.memory, file_mb=self.max_file_mb)

    def models(self) -> "dict[str, Model]":
        return {}

    def open(
        self,
        db: Path | None = None,
        branch: str = "main",
        *,
        limits: Limits | None = None,
        author: str | None = None,
        read_only: bool = False,
    ) -> "Graph":
        """The graph in a ledger, which is created unless it is only read, or else in memory."""
        from engine.graph import Graph

        return Graph(
            db,
            branch=branch,
            model=self.models(),
            limits=limits or self.limits(),
            replay=getattr(self, "replay", False),
            author=author,
            read_only=read_only,
        )

    def whole_run(self) -> contextlib.AbstractContextManager[Limits]:
        return whole_run(self.limits(), self.timeout)

    @contextlib.contextmanager
    def _working(self, db: Path | None, branch: str, author: str | None, read_only: bool) -> Iterator["Graph"]:
        with (
            output.progress() as report,
            self.whole_run() as limits,
            self.open(db, branch, limits=limits, author=author, read_only=read_only) as graph,
        ):
            graph.on_progress(report)
            yield graph

    @contextlib.contextmanager
    def writing(self, db: Path, branch: str, author: str | None = None, *, create: bool = False) -> Iterator["Graph"]:
        """A ledger's graph for one command that changes it. A command that is refused leaves no empty ledger."""
        new = not exists(db)
        if new and not create:
            raise LedgerError(f"{db} does not exist", hint="check the name; `tell` and `solve` create a ledger")
        try:
            with self._working(db, branch, author, read_only=False) as graph:
                yield graph
        except EngineError:
            if new:
                from engine.ledger.opening import discard_if_unused

                discard_if_unused(db)
            raise

    @contextlib.contextmanager
    def reading(
        self,
        db: Path | None,
        branch: str = "main",
        at: At = None,
        files: Sequence[Path] | None = None,
        constants: Sequence[str] | None = None,
        data: Data | None = None,
    ) -> Iterator["Graph"]:
        """A ledger's graph, or that of some files, for one command that changes nothing."""
        data = data or Data()
        options = data.given()
        if db and (files or constants or options):
            hint = "leave out --db, or first put them in the ledger with `tenet tell`"
            raise InputError("files, constants and data options cannot be combined with --db here", hint=hint)
        if not db and not files and not data.pack:
            raise InputError("there is nothing to read", hint="name rule and data files, or a ledger with --db FILE")
        if not db and (at is not None or branch != "main"):
            raise InputError("--at and --branch need a ledger", hint="name one with --db FILE")
        with self._working(db, branch, None, read_only=bool(db)) as graph:
            if not db:
                origins = data.with_packs(graph, None, files)
                output.print_warnings(graph.load(*origins, constants=read_constants(constants), **options).warnings)
            elif data.pack:
                from engine.cli import packing

                packing.for_reading(graph, data.pack)
            yield graph if at is None else graph.at(at)


@dataclass(frozen=True, kw_only=True)
class Running(Bounds):
    """The limits and the models of work that may make calls."""

    llm: Llm = None
    functions: Functions = None
    replay: Replay = False
    max_calls: MaxCalls = Limits.calls
    call_timeout: CallTimeout = Limits.call_seconds
    max_tokens: MaxTokens = None
    blame_timeout: BlameTimeout = Limits.blame_seconds
    accept_best: Annotated[
        bool, Option("--accept-best", help="At the time limit, take the best answer set found, optimal or not.")
    ] = False

    def limits(self) -> Limits:
        return dataclasses.replace(
            super().limits(),
            calls=self.max_calls,
            call_seconds=self.call_timeout,
            blame_seconds=self.blame_timeout,
            accept_best=self.accept_best,
        )

    def models(self) -> "dict[str, Model]":
        return read_models(self.llm, self.max_tokens)

    def open(self, *args: Any, **options: Any) -> "Graph":
        register = registrar(self.functions)
        graph = super().open(*args, **options)
        register(graph)
        return graph


@dataclass(frozen=True, kw_only=True)
class Panel(Running):
    """As `Running`, where several models may be named without a role: `default`, and then `model2`, `model3`, ..."""

    def models(self) -> "dict[str, Model]":
        specs = list(self.llm or ())
        bare = [place for place, text in enumerate(specs) if not _ROLE.fullmatch(text) or exists(text)]
        for number, place in enumerate(bare[1:], 2):
            specs[place] = f"model{number}={specs[place]}"
        return read_models(specs, self.max_tokens)


def registrar(modules: Sequence[str] | None) -> "Callable[[Graph | Registry], None]":
    """Import the modules of `--functions`. The result registers their functions, with any number of graphs."""
    if not modules:
        return lambda _: None
    from engine.externals.modules import read_functions
    from engine.externals.registry import Registry

    read = [read_functions(name) for name in modules]

    def register(target: "Graph | Registry") -> None:
        for functions, version in read:
            for name, function in functions.items():
                if isinstance(target, Registry):
                    target.register(function, name=name, version=version)
                else:
                    target.external(name=name, version=version)(function)

    register(Registry())  # A bad annotation is found before a ledger is created.
    return register


def read_models(specs: Sequence[str] | None, max_tokens: int | None = None) -> "dict[str, Model]":
    """The model of each role, from tenet.toml and then `--llm`."""
    choices = model_choices(specs, max_tokens)
    if not choices:
        return {}
    from bridges.models import open_models

    return open_models(choices)


def model_choices(specs: Sequence[str] | None, max_tokens: int | None = None) -> dict[str, ModelChoice]:
    """A role is a bare name, so an `=` later in a path or a URL is part of the SPEC."""
    named: dict[str, ModelChoice] = {}
    for text in specs or ():
        role, spec = found.groups() if (found := _ROLE.fullmatch(text)) and not exists(text) else ("default", text)
        if role in named:
            raise InputError(f"--llm names two models for the role {role}", hint="write the other as --llm ROLE=SPEC")
        named[role] = ModelChoice(spec)
    config = read_config()
    choices = config.models | named
    for role in sorted(choices.keys() - named.keys()):
        config.announce_url(choices[role].spec, "prompts")
    return {role: each._replace(max_tokens=max_tokens or each.max_tokens) for role, each in choices.items()}


def exists(text: str | Path) -> bool:
    try:
        return Path(text).exists()
    except (OSError, ValueError):
        return False


def protect(target: Path | None, inputs: Sequence[Path | None]) -> None:
    """Refuse, before any work, an output that would replace an input."""
    if not target or not exists(target):
        return
    for path in filter(exists, filter(None, inputs)):
        # An export to a folder writes a CSV file for each relation.
        if path.samefile(target) or (path.suffix.lower() == ".csv" and path.parent.samefile(target)):
            raise InputError(f"writing to {target} could overwrite the input {path}", hint="choose another name")


def need_input(arguments: Sequence[object] | None, packs: Sequence[str] | None, name: str = "FILE") -> None:
    if not arguments and not packs:
        raise InputError(f"Missing argument '{name}'.", hint="give at least one, or a pack with --pack NAME")


def texts_and_files(arguments: Sequence[str] | None) -> tuple[list[str], list[Path]]:
    """Tell facts and patterns from files. A file has a suffix, or is written with its folder: `./rules`."""
    texts, files = [], []
    for argument in arguments or ():
        if _SUFFIX.search(argument) or (re.search(r"[/\\]", argument) and exists(argument)):
            files.append(Path(argument))
        else:
            texts.append(argument)
    return texts, files
