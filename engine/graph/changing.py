"""The methods that change beliefs, or try a change."""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, overload

from engine.errors import InputError, Source
from engine.graph.arguments import Facts, File, listed, origins, telling, trying
from engine.graph.blocks import Supposition, Transaction, outside_blocks
from engine.graph.reading import Reading
from engine.graph.subscribers import Delivery, Matches, following, logged
from engine.history import listing
from engine.history.change import Change
from engine.history.corrections import Policy, checked
from engine.history.draft import Draft, constant_texts
from engine.history.loading import Load
from engine.history.sections import CONSTANTS
from engine.solver.options import SolverOptions
from engine.solver.solution import Solution


class Changing(Reading):
    def tell(self, facts: Facts, *, source: str = "told", message: str = "") -> Change:
        """Tell one fact or several, as text or as `Atom`s. A new value for a key supersedes the old one."""
        if not isinstance(source, str):
            raise InputError(f"{source!r} cannot name a source", hint='give text, such as source="lab"')
        given = listed(facts)
        return self._commit(lambda draft: draft.tell(draft.atoms(given), source), message)

    def retract(self, facts: Facts, *, message: str = "") -> Change:
        """Take back facts, whichever sources told them."""
        given = listed(facts)
        return self._commit(lambda draft: draft.retract(draft.atoms(given)), message)

    def load(
        self,
        /,
        *files: File | Source,
        constants: Mapping[str, object] | None = None,
        corrections: Policy = None,
        message: str = "",
        **options: Any,
    ) -> Change:
        """Load rule and data files. Loading a file again replaces its rules and its support for facts.

        A data file applies only the rows that changed in it, so what was retracted or superseded since stays so.
        A rule file undoes such corrections, with a warning. `corrections` is "keep" or "reset" for files of both kinds.
        `constants` stand in for `#const` values until one is set to None. `options` settle an ambiguous data file:
        `relation`, `encoding`, `decimal`, `dates`, `sheet`, `header` and `missing`.
        """
        paths, given, policy = origins(files), constant_texts(constants), checked(corrections)
        return self._commit(lambda draft: Load(draft, options, policy).run(paths, given), message)

    def refresh(self, /, *files: File | Source, message: str = "", **options: Any) -> Change:
        """Load what has changed in these files since they were last loaded, as a program does when it starts.

        Corrections are kept. A file that is as it was changes nothing, even if a rollback has undone its load.
        """
        paths = origins(files)
        return self._commit(lambda draft: Load(draft, options, "keep", only_changed=True).run(paths, {}), message)

    def load_text(self, text: str, name: str | None = None, *, corrections: Policy = None, message: str = "") -> Change:
        """Load rules and facts from a string. With the `name` of an earlier text, it replaces that one."""
        source = Source(
            name or f"<text {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}>",
            text.removeprefix("\ufeff"),
        )
        return self.load(source, corrections=corrections, message=message)

    def unload(self, source: File, *, message: str = "") -> Change:
        """Remove a file, a named text or a source of told facts, with its rules and its support for facts."""
        return self._commit(lambda draft: draft.unload(str(source)), message)

    def solve(
        self,
        /,
        *files: File | Source,
        models: int | None = None,
        constants: Mapping[str, object] | None = None,
        stats: bool = False,
        solver: SolverOptions | None = None,
        corrections: Policy = None,
        **options: Any,
    ) -> Solution:
        """Load files, and list one answer set, or up to `models`, or with 0 all. Only bad input raises: see `error`.

        With files, `constants` replace all earlier ones, so that a run means the same with and without a ledger.
        Answers that came from another model than this graph's, or another version of a function, are renewed.
        """
        paths, given, policy = origins(files), constant_texts(constants), checked(corrections)
        with self._outside_transaction() as branch:
            if paths:
                given = {**dict.fromkeys(branch.workspace.state.get(CONSTANTS, ())), **given}
            return listing.solve(
                branch,
                lambda draft: Load(draft, options, policy).run(paths, given),
                models,
                stats,
                solver or SolverOptions(),
            )

    @contextlib.contextmanager
    def transaction(self, message: str = "", *, on: int | None = None) -> Iterator[Change]:
        """Make one revision of the changes in the block, or none if it raises. Reads in it see the state before it.

        The `Change` is filled in when the block ends. With `on`, it is refused unless that is the newest revision.
        """
        transaction = Transaction(self, message, on)
        with transaction.holding(), contextlib.closing(transaction):
            with transaction.opened():
                yield transaction.change
            transaction.commit()

    def what_if(
        self,
        /,
        tell: Facts = (),
        retract: Facts = (),
        *,
        load: File | Source | Sequence[File | Source] = (),
        source: File | None = None,
        constants: Mapping[str, object] | None = None,
        corrections: Policy = None,
        **options: Any,
    ) -> Change:
        """The consequences of a change, without making it. Raises if it would be refused.

        The files to `load` and the other options are as for `load`. With a `source`, the file takes its place.
        """
        paths, facts = origins([load] if isinstance(load, str | os.PathLike | Source) else load), telling(tell, retract)
        loading = trying(paths, constant_texts(constants), options, source, checked(corrections))

        def plan(draft: Draft) -> None:
            loading(draft)
            facts(draft)

        with self._branch as branch:
            return branch.preview(plan)

    @contextlib.contextmanager
    def supposing(self, tell: Facts = (), retract: Facts = ()) -> Iterator[Change]:
        """As `what_if`, and within the block, reads and explanations see the beliefs that the change would leave."""
        supposition = Supposition(self, telling(tell, retract))
        with contextlib.closing(supposition), supposition.holding():
            change = supposition.make_in_place()
            with supposition.opened():
                yield change

    @overload
    def subscribe(self, callback: Callable[[Change], object]) -> Callable[[], None]: ...
    @overload
    def subscribe(self, callback: Callable[[Matches], object], pattern: str) -> Callable[[], None]: ...
    def subscribe(self, callback: Callable[[Any], object], pattern: str | None = None) -> Callable[[], None]:
        """Call a function after each revision, until the function returned is called. It may be an `async def`.

        With a `pattern`, it gets the `Matches` of that query: all of them at once, and then those that come and go.
        Another process's revisions are announced at this graph's next read or change. What a callback raises is logged.
        """
        token, subscribers, deliver = object(), self._subscribers, Delivery(callback)
        if pattern is None:
            subscribers[token] = deliver
        else:
            with self._own.store.lock:
                subscribers[token] = following(self, pattern, deliver)

        def announce(change: Change) -> None:
            for subscriber in list(subscribers.values()):
                with logged(change.revision):
                    outside_blocks().run(subscriber, change)

        def unsubscribe() -> None:
            subscribers.pop(token, None)

        self._own.on_change = announce
        return unsubscribe

    def on_progress(self, callback: Callable[[str, int, int], object]) -> None:
        """Report long work to a function, as its stage (`calls` or `revisions`), the steps done and their total."""
        self._own.caller.on_progress = lambda done, total: callback("calls", done, total)
        self._own.on_verified = lambda done, total: callback("revisions", done, total)
