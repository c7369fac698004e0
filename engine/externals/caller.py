"""Answers requests, from the record where it can and by live calls where it must."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from engine.errors import CallWithheld, EngineError, ExternalError, InputError, LimitError, Location, UnusableReplyError
from engine.externals import unusable
from engine.externals.calls import Call, CallRecord, Request
from engine.externals.jobs import FunctionJob, Job, ModelJob
from engine.externals.model import Model
from engine.externals.questions import output_types, read_question
from engine.externals.record import by_model, recorded
from engine.externals.registry import External, Registry
from engine.interruption import report_calls
from engine.limits import Limits
from engine.terms.schema import Type
from engine.terms.values import read_value

_SECONDS_UNSAVED = 0.05
"""Quick answers of pure functions are recorded together, since a write costs more than such a call."""


class _Wanted(NamedTuple):
    """A request that needs a live call, and its place among the results."""

    place: int
    request: Request
    location: Location | None
    external: External


class Caller:
    """`models` maps a role to its model; the role `default` serves every role that is not mapped."""

    def __init__(
        self, registry: Registry, record: CallRecord, models: Mapping[str, Model], limits: Limits, replay: bool
    ) -> None:
        self.registry = registry
        self.record = record
        self.models = models
        self.limits = limits
        self.replay = replay
        self.live = 0
        """Calls answered live so far, built-ins and unusable replies included."""
        self.recorded = 0
        """Calls answered from the record so far."""
        self.models_live = self.models_recorded = 0
        """The same, for models alone."""
        self.on_progress: Callable[[int, int], object] | None = None
        """Told how many of a batch's model and user calls are done, and how many there are."""
        self._spent = 0

    def begin(self) -> None:
        """Start a change, with the whole call budget."""
        self._spent = 0

    def serve(self, requests: Sequence[tuple[Request, Location | None]], *, fresh: bool = False) -> list[Call]:
        """One call for each request, in order. `fresh` asks again, whatever the record holds.

        Every request and the budget are checked before the first model or user function runs.
        """
        places: list[int] = []
        shared: dict[Request, int] = {}
        calls: dict[int, Call] = {}
        builtin: dict[Job, _Wanted] = {}
        costly: dict[Job, _Wanted] = {}
        for place, (request, location) in enumerate(requests):
            if request in shared:
                places.append(shared[request])
                continue
            places.append(place)
            external = self._external(request, location)
            if external.kind == "pure":
                shared[request] = place
            try:
                plan = self._plan(external, request, fresh)
            except UnusableReplyError as error:
                self.recorded += 1
                self.models_recorded += 1
                raise self._failure(_Wanted(place, request, location, external), error) from error
            except ExternalError as error:
                raise ExternalError(f"{request.brief()}: {error.message}", location, error.hint) from None
            if isinstance(plan, Call):
                calls[place] = plan
            else:
                (builtin if external.builtin else costly)[plan] = _Wanted(place, request, location, external)
        self._check_budget([wanted for wanted in costly.values() if wanted.external.limited])
        self.recorded += len(calls)
        self.models_recorded += sum(bool(call.model) for call in calls.values())
        if builtin:
            self._run_builtin(builtin, calls)
        if costly:
            self._run_costly(costly, calls)
        return [calls[place] for place in places]

    def override(self, request: Request, rows: Sequence[Sequence[object]]) -> Call:
        """A user's own answer to a request, from Python values. It is not recorded."""
        from engine.externals.functions import write_rows
        from engine.externals.untyped import Untyped

        external = self._external(request, None)
        try:
            values = external.read_inputs(request.inputs)
            types = external.outputs if external.function else output_types(external, values)
            outputs = tuple(each if isinstance(each, Type) else Type("id") for each in types)
            written = write_rows(outputs, rows.rows(outputs) if isinstance(rows, Untyped) else rows)
            for type_, text in (pair for row in written for pair in zip(types, row, strict=True)):
                if not type_.admits(read_value(text)):
                    raise ExternalError(f"{text} is not of type {type_}")
        except ExternalError as error:
            raise InputError(
                f"the override of {request.brief()} is not valid: {error.message}", hint=error.hint
            ) from None
        return Call(
            name=request.name,
            inputs=request.inputs,
            rows=written,
            kind=external.kind,
            version=external.version,
            overridden=True,
        )

    def _external(self, request: Request, location: Location | None) -> External:
        external = self.registry.get(request.name)
        if not external:
            raise InputError(f"there is no external atom &{request.name}", location, "register it with `external`")
        return external

    def _plan(self, external: External, request: Request, fresh: bool) -> Call | Job:
        """The recorded call that answers a request, or else the job that will."""
        values = external.read_inputs(request.inputs)
        known: list[Call] = []
        if not fresh and (external.kind == "pure" or self.replay):
            known = recorded(self.record, request, external.version)
        if external.function:
            if known:
                return known[0 if external.kind == "pure" else -1]
            if self.replay and not external.builtin:
                raise _not_in_replay(fresh)
            return FunctionJob(external, request, values)

        role, question = read_question(external, values, self.limits.call_seconds)
        model = self.models.get(role, self.models.get("default"))
        if call := by_model(known, model):
            return call
        if self.replay:
            if not fresh and (note := by_model(unusable.notes(self.record, request), model)):
                raise unusable.error_of(note)
            raise _not_in_replay(fresh, known)
        if model is None:
            option = "--llm SPEC" if role == "default" else f"--llm SPEC or --llm {role}=SPEC"
            raise ExternalError(
                f"no model is named for the role {role}",
                hint=f"name one with {option}, or in Python with Graph(model=...); "
                "a SPEC is path.gguf, hf:owner/repo/file.gguf or http(s)://host/v1#model-name",
            )
        return ModelJob(external, request, model, question)

    def _check_budget(self, wanted: Sequence[_Wanted]) -> None:
        left = self.limits.calls - self._spent
        if len(wanted) > left:
            raise LimitError(
                f"{wanted[left].request.brief()} is past the limit of {self.limits.calls} live calls: "
                f"this change needs at least {self._spent + len(wanted)}",
                wanted[left].location,
                "narrow the rule's body, or allow more with --max-calls (in Python, `Limits(calls=...)`)",
            )

    def _run_builtin(self, jobs: Mapping[Job, _Wanted], calls: dict[int, Call]) -> None:
        finished: list[Call] = []
        try:
            for job, wanted in jobs.items():
                try:
                    call = job.attempt()
                except Exception as error:
                    raise self._failure(wanted, error) from error
                assert call
                calls[wanted.place] = call
                finished.append(call)
        finally:
            self.live += len(finished)
            if finished:
                self.record.record_calls(finished)

    def _run_costly(self, jobs: Mapping[Job, _Wanted], calls: dict[int, Call]) -> None:
        from engine.externals.deadline import Overdue
        from engine.externals.runner import run

        already, unsaved, saved_at = len(calls), list[Call](), time.monotonic()

        def report() -> None:
            report_calls(len(calls) - already, len(jobs))
            if self.on_progress:
                self.on_progress(len(calls) - already, len(jobs))

        def save() -> None:
            nonlocal saved_at
            if batch := unsaved.copy():
                unsaved.clear()
                self.record.record_calls(batch)
            saved_at = time.monotonic()

        def finish(job: Job, call: Call) -> None:
            unsaved.append(call)
            if jobs[job].external.limited or time.monotonic() - saved_at > _SECONDS_UNSAVED:
                save()
            calls[jobs[job].place] = call
            self.live += 1
            self.models_live += bool(call.model)
            report()

        def fail(job: Job, error: BaseException) -> None:
            if not isinstance(job, ModelJob) or isinstance(error, KeyboardInterrupt):
                return
            if isinstance(error, UnusableReplyError):
                unsaved.append(unusable.note(job.call, error))
                return
            # The words of another library's exception may hold a key.
            known = isinstance(error, EngineError | Overdue)
            reason = self._failure(jobs[job], error).reason if known else type(error).__name__
            unsaved.append(unusable.failure_note(job.call, reason))

        self._load_models(jobs)
        self._spent += sum(wanted.external.limited for wanted in jobs.values())
        report()
        try:
            failure = run(list(jobs), self.limits.call_seconds, finish, fail)
        finally:
            save()
        if failure:
            job, error = failure
            if isinstance(error, KeyboardInterrupt):
                raise error
            if isinstance(job, ModelJob) and isinstance(error, UnusableReplyError):
                self.live += 1
                self.models_live += 1
            raise self._failure(jobs[job], error) from error

    def _load_models(self, jobs: Mapping[Job, _Wanted]) -> None:
        loaded: set[int] = set()
        for job, wanted in jobs.items():
            if isinstance(job, ModelJob) and id(job.model) not in loaded and hasattr(job.model, "load"):
                loaded.add(id(job.model))
                try:
                    job.model.load()
                except Exception as error:
                    raise self._failure(wanted, error) from error

    def _failure(self, wanted: _Wanted, error: BaseException) -> ExternalError:
        from engine.externals.deadline import Overdue

        hint = None
        if isinstance(error, Overdue):
            reason = f"it gave no answer in {self.limits.call_seconds:g} seconds"
            hint = "try again, or allow more with --call-timeout (in Python, `Limits(call_seconds=...)`)"
        elif isinstance(error, EngineError):
            reason, hint = error.message, error.hint
        elif wanted.external.builtin:
            reason = str(error)
        else:
            reason = f"{type(error).__name__}: {error}".removesuffix(": ")
        if wanted.external.kind == "effectful" and not isinstance(error, CallWithheld):
            hint = "its effect may have happened: check that before you try again"
        failure = ExternalError(f"{wanted.request.brief()} failed: {reason}", wanted.location, hint)
        failure.request, failure.reason = wanted.request, reason
        return failure


def _not_in_replay(fresh: bool, by_other_models: Sequence[Call] = ()) -> ExternalError:
    if fresh:
        return ExternalError("it cannot be asked again in a replay", hint="run without --replay")
    hint = "run once without --replay to record it"
    if by_other_models:
        other = by_other_models[0]
        hint += f"; {other.model} answered it with the settings {other.settings}, and serves if you name no model"
    return ExternalError("it has no recorded answer, and a replay makes no live call", hint=hint)
