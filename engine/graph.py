"""The public face of the engine."""

from __future__ import annotations

import contextlib
import getpass
import hashlib
import itertools
import logging
import os
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, overload

from engine.beliefs.beliefs import Inconsistent
from engine.calls import NOTE, Call, CallRecord, Request, UnwrittenRecord
from engine.errors import ConstraintError, EngineError, InputError, MovedError, Source
from engine.externals.caller import Caller
from engine.externals.registry import Kind, Registry
from engine.history import answering, audit, listing, queries, snapshots, travel
from engine.history.branch import Branch, Plan, Store, change_of
from engine.history.change import Change
from engine.history.draft import Draft, Fact, constant_texts, one_atom, read_facts, source_name
from engine.history.sections import CONSTANTS, FACTS, RULES, fact_sections
from engine.history.workspace import Workspace
from engine.language.facts import FactReader
from engine.language.modules import stored_text
from engine.ledger import Ledger
from engine.limits import Limits
from engine.schema import Relation
from engine.solver.solution import Solution
from engine.values import Atom, read_atom, sorted_atoms

if TYPE_CHECKING:
    from engine.explain import Explanation, Repairs
    from engine.externals.model import Model
    from engine.externals.tools import ToolHost

Facts = Fact | Iterable[Fact]
File = str | os.PathLike[str]
F = TypeVar("F", bound=Callable[..., Any])


def _listed(facts: Facts) -> list[Fact]:
    return [facts] if isinstance(facts, str | Atom) or not isinstance(facts, Iterable) else list(facts)


def _origins(files: Iterable[File | Source]) -> list[Path | Source]:
    return [file if isinstance(file, Source) else Path(file) for file in files]


def _blame(workspace: Workspace, error: Inconsistent) -> EngineError:
    from engine.explain import blame

    return blame(workspace, error)


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown"


class Graph:
    """Rules, told facts and all that follows from them, with their history. Without a path it lives in memory.

    `model` answers `ask` steps; a mapping gives a model for each role, with `"default"` for the rest.
    With `replay`, answers come from the record alone. Several threads may share a graph.
    A `read_only` graph is a view of the branch's head: it creates no ledger, and records no call in one.
    With a `record`, calls are looked up and kept there, and not in the graph's own ledger.
    """

    def __init__(
        self,
        path: File | None = None,
        *,
        branch: str = "main",
        model: Model | Mapping[str, Model] | None = None,
        limits: Limits | None = None,
        replay: bool = False,
        author: str | None = None,
        sync: Literal["full", "normal"] = "full",
        read_only: bool = False,
        record: CallRecord | None = None,
    ) -> None:
        if isinstance(model, str):
            raise InputError("`model` takes a model, not its name", hint="use `bridges.open_model(spec)`")
        models = dict(model) if isinstance(model, Mapping) else {} if model is None else {"default": model}
        ledger = Ledger(path, create=not read_only, sync=sync)
        try:
            store = Store(ledger, ledger.path.resolve().parent if ledger.path else Path.cwd().resolve(), _blame)
            record = record or ledger
            record = UnwrittenRecord(record) if read_only else record
            caller = Caller(Registry(), record, models, limits or Limits(), replay)
            name = None if read_only else branch
            self._attach(Branch(store, name, ledger.head(branch), caller, author or _user()), None)
        except BaseException:
            ledger.close()
            raise

    def _attach(self, branch: Branch, parent: Graph | None) -> None:
        self._branch = branch
        self._root: Graph | None = parent and (parent._root or parent)
        self._children: weakref.WeakSet[Graph] = weakref.WeakSet()
        self._subscribers: dict[object, Callable[[Change], object]] = {}
        self._pending: tuple[list[Plan], Change] | None = None
        if self._root:
            self._root._children.add(self)

    def _child(self, name: str | None, revision: int, limits: Limits | None = None) -> Graph:
        branch, child = self._branch, Graph.__new__(Graph)
        mine = branch.caller
        caller = Caller(mine.registry.copy(), mine.record, mine.models, limits or mine.limits, mine.replay)
        child._attach(Branch(branch.store, name, revision, caller, branch.author), self)
        return child

    def close(self) -> None:
        """End the worker. Closing the graph that opened the ledger closes its forks and views too."""
        with self._branch.store.lock:
            for graph in [*self._children, self]:
                graph._branch.closed = True
                graph._branch.solver.stop()
            if not self._root:
                self._branch.ledger.close()
                self._branch.caller.registry.tool_host.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        branch = self._branch
        return (
            f"<Graph {branch.ledger.path or 'in memory'}, {branch.name or 'read-only'} at revision {branch.revision}>"
        )

    # Changes

    def _commit(self, plan: Plan, message: str) -> Change:
        with self._branch as branch:
            if self._pending:
                self._pending[0].append(plan)
                return self._pending[1]
            return branch.commit(plan, message)

    def tell(self, facts: Facts, *, source: str = "told", message: str = "") -> Change:
        """Tell one fact or several, as text or as `Atom`s. A new value for a key supersedes the old one."""
        if not isinstance(source, str):
            raise InputError(f"{source!r} cannot name a source", hint='give text, such as source="lab"')
        listed = _listed(facts)
        return self._commit(lambda draft: draft.tell(draft.atoms(listed), source), message)

    def retract(self, facts: Facts, *, message: str = "") -> Change:
        """Take back facts, whichever sources told them."""
        listed = _listed(facts)
        return self._commit(lambda draft: draft.retract(draft.atoms(listed)), message)

    def load(
        self,
        *files: File | Source,
        constants: Mapping[str, object] | None = None,
        message: str = "",
        **options: str | None,
    ) -> Change:
        """Load rule and data files. Loading a file again replaces its rules and its support for facts.

        `constants` stand in for `#const` values until one is set to None. `options` settle an ambiguous data file:
        `relation`, `encoding`, `decimal`, `dates` and `sheet`.
        """
        paths, given = _origins(files), constant_texts(constants)
        return self._commit(lambda draft: draft.load(paths, given, options), message)

    def load_text(self, text: str, name: str | None = None, *, message: str = "") -> Change:
        """Load rules and facts from a string. With the `name` of an earlier text, it replaces that one."""
        source = Source(
            name or f"<text {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}>",
            text.removeprefix("\ufeff"),
        )
        return self._commit(lambda draft: draft.load([source], {}, {}), message)

    def unload(self, source: File, *, message: str = "") -> Change:
        """Remove a file, a named text or a source of told facts, with its rules and its support for facts."""
        as_file = source_name(Path(source), self._branch.store.base)
        return self._commit(
            lambda draft: draft.unload(as_file if as_file in draft.source_names() else str(source)), message
        )

    def solve(
        self,
        *files: File | Source,
        models: int = 1,
        constants: Mapping[str, object] | None = None,
        stats: bool = False,
        **options: str | None,
    ) -> Solution:
        """Load files, and list up to `models` answer sets, or with 0 all. Only bad input raises: see `error`.

        With files, `constants` replace all earlier ones, so that a run means the same with and without a ledger.
        Answers that came from another model than this graph's, or another version of a function, are renewed.
        """
        paths, given = _origins(files), constant_texts(constants)
        with self._outside_transaction() as branch:
            if paths:
                given = {**dict.fromkeys(branch.workspace.state.get(CONSTANTS, ())), **given}
            return listing.solve(branch, lambda draft: draft.load(paths, given, options), models, stats)

    @contextlib.contextmanager
    def transaction(self, message: str = "", *, on: int | None = None) -> Iterator[Change]:
        """Make one revision of the changes in the block, or none if it raises. Reads in it see the state before it.

        The `Change` is filled in when the block ends. With `on`, it is refused unless that is the newest revision.
        """

        def unmoved(_: Draft) -> None:
            if on not in (None, self._branch.revision):
                raise MovedError(f"another change has come since revision {on}", hint="look again, and retry")

        with self._branch.store.lock:
            if self._pending:
                raise InputError("transactions do not nest")
            plans: list[Plan] = [unmoved]
            change = Change({}, [], [], dict)
            self._pending = plans, change
            try:
                yield change
            finally:
                self._pending = None
            done = self._commit(lambda draft: [plan(draft) for plan in plans], message)
            vars(change).clear()
            vars(change).update(vars(done))

    def _outside_transaction(self) -> Branch:
        with self._branch.store.lock:
            if self._pending:
                raise InputError("this cannot be part of a transaction", hint="call it after the `with` block")
        return self._branch

    def what_if(self, tell: Facts = (), retract: Facts = ()) -> Change:
        """The consequences of a change, without making it. Raises if it would be refused."""
        with self._branch as branch:
            return branch.preview(_telling(tell, retract))

    @contextlib.contextmanager
    def supposing(self, tell: Facts = (), retract: Facts = ()) -> Iterator[Change]:
        """As `what_if`, and within the block, reads and explanations see the beliefs that the change would leave."""
        with self._branch as branch, branch.supposing(_telling(tell, retract)) as change:
            yield change

    def subscribe(self, callback: Callable[[Change], object]) -> Callable[[], None]:
        """Call a function after each revision, until the function returned is called.

        Another process's revisions are announced at this graph's next read or change. What a callback raises is logged.
        """
        token, subscribers = object(), self._subscribers
        subscribers[token] = callback

        def announce(change: Change) -> None:
            for subscriber in list(subscribers.values()):
                try:
                    subscriber(change)
                except Exception:
                    logging.getLogger("engine").exception("a subscriber failed on revision %s", change.revision)

        def unsubscribe() -> None:
            subscribers.pop(token, None)

        self._branch.on_change = announce
        return unsubscribe

    def on_progress(self, callback: Callable[[str, int, int], object]) -> None:
        """Report long work to a function, as its stage (`calls` or `revisions`), the steps done and their total."""
        self._branch.caller.on_progress = lambda done, total: callback("calls", done, total)
        self._branch.on_verified = lambda done, total: callback("revisions", done, total)

    # External atoms

    @property
    def call_counts(self) -> tuple[int, int]:
        """How many calls this graph has made live, and how many it has taken from the record."""
        return self._branch.caller.live, self._branch.caller.recorded

    @property
    def model_call_counts(self) -> tuple[int, int]:
        """As `call_counts`, for models alone."""
        return self._branch.caller.models_live, self._branch.caller.models_recorded

    @property
    def models(self) -> Mapping[str, Model]:
        """The model of each role."""
        return dict(self._branch.caller.models)

    @property
    def limits(self) -> Limits:
        return self._branch.caller.limits

    @overload
    def external(self, function: F, /) -> F: ...
    @overload
    def external(
        self, /, *, name: str | None = None, kind: Kind = "pure", version: str = "1", concurrent: bool = False
    ) -> Callable[[F], F]: ...
    def external(self, function: F | None = None, /, **options: Any) -> Any:
        """Register a function as `&name[inputs](outputs)`. Its annotations give the types."""

        def register(function: F) -> F:
            self._branch.caller.registry.register(function, **options)
            return function

        return register if function is None else register(function)

    @property
    def externals(self) -> list[str]:
        """The names of the external atoms that rules may use: the built-in ones and those registered."""
        return self._branch.caller.registry.names()

    def use_tools(self, host: ToolHost) -> None:
        """Let a host answer `&tool.*` and `&mcp__*`, here and in later forks."""
        self._branch.caller.registry.use_tools(host)

    @property
    def models(self) -> Mapping[str, Model]:
        return dict(self._branch.caller.models)

    @property
    def replay(self) -> bool:
        return self._branch.caller.replay

    def find_calls(self, request: Request) -> list[Call]:
        """Every recorded call of a request, oldest first. An external may use this, and `record_calls`."""
        with self._branch.store.lock:
            return self._branch.caller.record.find_calls(request)

    def record_calls(self, calls: Sequence[Call]) -> None:
        """Keep calls that were made elsewhere. They are durable when this returns."""
        with self._branch.store.lock:
            self._branch.caller.record.record_calls(calls)

    def answers(self) -> list[Call]:
        """The calls whose answers the beliefs rest on now."""
        with self._branch as branch:
            return list(answering.in_use(branch.workspace).values())

    def calls(self, limit: int | None = None, *, notes: bool = False) -> list[Call]:
        """The calls in the ledger's record, of every branch, newest first; or else Tenet's own `notes` there."""
        with self._branch as branch:
            wanted = (call for call in branch.ledger.latest_calls() if call.name.startswith(NOTE) == notes)
            return list(itertools.islice(wanted, limit))

    def ask_again(self, request: Call | str, *, message: str = "") -> Change:
        """Make a call anew, and believe the new answer from now on."""
        return self._commit(lambda draft: answering.ask_again(draft, request), message)

    def override(self, request: Call | str, rows: Sequence[Sequence[object]], *, message: str = "") -> Change:
        """Give the answer yourself, as rows of outputs: `[("good",)]`. With no row the external atom is false."""
        return self._commit(lambda draft: answering.override(draft, request, rows), message)

    # Reading

    def holds(self, atom: Fact) -> bool:
        with self._branch as branch:
            return branch.workspace.beliefs.holds(one_atom(atom, branch.workspace))

    def query(self, pattern: str, *, mode: queries.Mode = "believed") -> queries.Rows:
        """The bindings of a rule body, such as `age(P,A), A > 17`, as a list of dictionaries.

        `cautious` gives what holds in every optimal answer set, and `brave` what holds in some.
        """
        with self._branch as branch:
            return queries.query(branch.workspace, pattern, mode)

    def atoms(self) -> list[Atom]:
        """All that holds, sorted, whatever `#show` says."""
        with self._branch as branch:
            return sorted_atoms(branch.workspace.beliefs.all_atoms())

    @property
    def relations(self) -> Mapping[str, Relation]:
        """What `#relation` declares, by signature."""
        with self._branch as branch:
            return dict(branch.workspace.program.relations)

    @property
    def sources(self) -> list[str]:
        """The names of the files and texts that are loaded, and of the sources of told facts."""
        with self._branch as branch:
            state = branch.workspace.state
            return sorted({*state.get(RULES, ()), *(name.removeprefix(FACTS) for name, _ in fact_sections(state))})

    @property
    def rules(self) -> dict[str, str]:
        """The text of each loaded file or text that has rules, without its facts, by name."""
        with self._branch as branch:
            return {name: stored_text(str(text)) for name, text in sorted(branch.workspace.state.get(RULES, {}).items())}

    @property
    def predicates(self) -> list[str]:
        """The signatures, such as `level/2`, that the rules, the relations or the beliefs mention."""
        with self._branch as branch:
            return queries.predicates(branch.workspace)

    @property
    def derivable(self) -> Mapping[str, Literal["rule", "choice"]]:
        """The signatures that rules derive, other than from atoms of the same predicate, or that they may choose."""
        from engine.explain.reach import derivable

        with self._branch as branch:
            return derivable(branch.workspace)

    def parse(self, facts: Facts) -> list[Atom]:
        """The atoms that `tell` would take these facts for."""
        with self._branch as branch:
            return list(map(read_atom, _texts(facts, branch.workspace)))

    def candidates(self, pattern: str, *, near: Facts = ()) -> Iterator[Atom]:
        """The instances of one atom that a repair would try. The values of `near` count too, and order the numbers."""
        from engine.explain.fillings import fillings

        with self._branch as branch:
            return fillings(branch.workspace, pattern, _texts(near, branch.workspace))

    def dependants(self, atoms: Facts, *, depth: int | None = None) -> dict[Atom, list[Atom]]:
        """For each atom, the beliefs that a rule derives from it; then the same for those, to some depth."""
        from engine.explain.reach import dependants

        with self._branch as branch:
            return dependants(branch.workspace, _texts(atoms, branch.workspace), depth)

    # Explanations

    def why(self, atom: Fact) -> Explanation:
        """The proof of an atom, down to told facts and calls."""
        return self._explain("why", atom)

    def why_not(self, atom: Fact) -> Explanation:
        """For each rule that could derive an atom, the first premise that fails."""
        return self._explain("why_not", atom)

    def why_fell(self, atom: Fact) -> Explanation:
        """The revision that took a former belief away, and the premise that it lost."""
        return self._explain("why_fell", atom)

    def _explain(self, question: str, atom: Fact) -> Explanation:
        from engine import explain

        with self._branch as branch:
            explanation: Explanation = getattr(explain, question)(branch, one_atom(atom, branch.workspace))
            return explanation

    def repairs(self, atom: Fact | None = None, *, tell: Facts = (), retract: Facts = (), limit: int = 3) -> Repairs:
        """The smallest changes to `open` relations that make an atom hold, or a refused change pass."""
        from engine import explain

        with self._branch as branch:
            goal = None if atom is None else one_atom(atom, branch.workspace)
            return explain.repairs(branch, goal, _telling(tell, retract), limit)

    # History

    @property
    def revision(self) -> int:
        """The number of the newest revision. Numbers count across all branches; 0 is the empty start."""
        with self._branch as branch:
            return branch.revision

    @property
    def branch(self) -> str | None:
        """None for a view of the past."""
        return self._branch.name

    @property
    def path(self) -> Path | None:
        """The ledger's file; None in memory."""
        return self._branch.ledger.path

    @property
    def author(self) -> str:
        return self._branch.author

    def branches(self) -> dict[str, int]:
        """The newest revision of each branch."""
        with self._branch as branch:
            return branch.ledger.branches()

    def log(self, limit: int | None = None) -> list[Change]:
        """The revisions that led here, newest first."""
        with self._branch as branch:
            revisions = branch.ledger.history(branch.revision)
            numbered = enumerate(revisions) if limit is None else zip(range(limit), revisions, strict=False)
            return [change_of(revision, branch.ledger) for _, revision in numbered]

    def diff(self, old: int | str, new: int | str | None = None) -> Change:
        """What differs between two revisions or branches; `new` defaults to this one."""
        with self._branch as branch:
            return travel.diff(branch.ledger, branch.resolve(old), branch.resolve(new))

    def at(self, revision: int | str) -> Graph:
        """A read-only view of a revision."""
        with self._branch as branch:
            return self._child(None, branch.resolve(revision))

    def rollback(self, revision: int | str, *, message: str = "") -> Change:
        """Restore the rules, facts and answers of a revision, as a new revision. Nothing is erased."""
        with self._outside_transaction() as branch:
            number = branch.resolve(revision)
            return branch.commit(
                lambda draft: travel.roll_back(draft, branch.ledger, number), message or f"roll back to {number}"
            )

    def fork(self, name: str | None = None, *, limits: Limits | None = None) -> Graph:
        """A graph on a new branch that starts here. `Graph(path, branch=name)` opens it again."""
        with self._outside_transaction() as branch, branch.ledger.writing(brief=True):
            if name is None:
                taken = branch.ledger.branches()
                name = next(f"fork-{n}" for n in range(len(taken), 2 * len(taken) + 1) if f"fork-{n}" not in taken)
            branch.ledger.create_branch(name, branch.revision)
            return self._child(name, branch.revision, limits)

    def merge(
        self, other: Graph | int | str, *, only: Collection[str] | None = None, preview: bool = False, message: str = ""
    ) -> Change:
        """Take in what another branch changed since the two parted, or `only` the facts of some relations.

        A conflict raises `MergeError`, and nothing is applied.
        """
        with self._outside_transaction() as branch:
            if isinstance(other, Graph):
                if other._branch.store is not branch.store and not branch.shares_file(other._branch):
                    raise InputError(
                        "only branches of one ledger can be merged", hint="make the other graph with `fork`"
                    )
                other = other._branch.name or other._branch.revision
            theirs, names = branch.resolve(other), [only] if isinstance(only, str) else only

            def plan(draft: Draft) -> None:
                travel.merge(draft, branch.ledger, branch.revision, theirs, names)

            try:
                return branch.preview(plan) if preview else branch.commit(plan, message or f"merge {other}")
            except ConstraintError as error:
                raise travel.as_conflict(error) from None

    def snapshot(
        self, *files: File, constants: Mapping[str, object] | None = None, **options: str | None
    ) -> snapshots.Snapshot:
        """The state as plain data for `adopt`. `files` are added to that alone: checked, but not evaluated."""
        paths, given = [Path(file) for file in files], constant_texts(constants)
        with self._outside_transaction() as branch:
            return snapshots.take(branch, lambda draft: draft.load(paths, given, options) if paths or given else None)

    def adopt(self, snapshot: snapshots.Snapshot, *, check: bool = True, message: str = "") -> Change:
        """Replace the rules, facts and answers with those of a snapshot, which may come from another ledger.

        Without `check`, its rules may use externals that this graph does not know.
        """
        return self._commit(lambda draft: snapshots.adopt(draft, snapshot, check), message)

    def dump(self) -> str:
        """The rules, told facts, answers and choice as one rule file, which `load` turns into the same beliefs."""
        with self._branch as branch:
            return "".join(audit.dump(branch.workspace))

    def verify(self) -> int:
        """Check the hash chain, and derive every revision's beliefs again. Returns the number of revisions."""
        with self._branch as branch:
            return audit.verify(branch.ledger, branch.caller.limits, branch.on_verified)


def _texts(facts: Facts, workspace: Workspace) -> list[str]:
    program = workspace.program
    return read_facts(_listed(facts), program, FactReader(program.constants, workspace.limits))


def _telling(tell: Facts, retract: Facts) -> Plan:
    told, retracted = _listed(tell), _listed(retract)

    def plan(draft: Draft) -> None:
        draft.retract(draft.atoms(retracted))
        draft.tell(draft.atoms(told), "told")

    return plan
