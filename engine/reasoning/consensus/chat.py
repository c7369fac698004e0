"""The driver of the `conversation` pack: it takes one turn after another through the rules."""

from __future__ import annotations

import contextlib
import functools
import os
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Self

from engine import Atom, ExternalError, Graph, InputError, Model
from engine.errors import MovedError
from engine.graph.retrying import on_newest
from engine.packs import load_pack
from engine.packs.requests import forget, serve
from engine.reasoning.consensus import grades, messages, turns
from engine.reasoning.consensus.answers import answer_facts
from engine.reasoning.consensus.english import sentences_of
from engine.reasoning.consensus.results import Reply, asking_back, comparison, reason_for
from engine.reasoning.consensus.turns import Exchange
from engine.reasoning.consensus.voices import JUDGE, WINDOW, Voice, no_panel, panel_of
from engine.reasoning.numeric.gates.voting import GatedVote
from engine.terms.values import Id, Value, write_value

_RELATIONS = "<the record of conversations, format 1>"
_LONGEST_NAME = 200
_DRAWS, _SEATS = 2**23, 2**7
"""Their product leaves a sample within the 31 bits of a seed."""


class Setting(NamedTuple):
    """All that a turn depends on, but for the conversation and the calls."""

    members: Mapping[str, tuple[str, str]]
    """For each name, in order: the model's own name, and the first name that stands for the very same model."""
    window: int
    has_judge: bool
    instructions: str = ""
    max_tokens: int | None = None
    draw: int = 0
    """Is added to each model's sample. With another, no recorded answer serves."""
    legacy: bool = False
    """To replay a turn of version 0.1, with its budget for every model, its readings and its questions to the judge."""


def prepare(graph: Graph) -> None:
    load_pack(graph, "conversation")
    if _RELATIONS not in graph.sources:
        graph.load_text(turns.RELATIONS, _RELATIONS, message="declare the record of conversations")


class Chat:
    """One conversation with several models, by name. The one named `judge` only reads the others' answers.

    `panel` limits who answers, and `window` is how many earlier turns count. The other options are those of `Graph`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        models: Mapping[str, Model],
        conversation: str = "default",
        panel: Sequence[str] | None = None,
        window: int = WINDOW,
        **options: Any,
    ) -> None:
        if not conversation.strip() or len(conversation) > _LONGEST_NAME or not 0 <= window < 2**30:
            raise InputError(f"a conversation needs a name of 1 to {_LONGEST_NAME} characters, and a window from 0")
        self.conversation = conversation
        members = panel_of(models, panel)
        first = {id(model): name for name, model in reversed(members.items())}
        named = {name: (model.name, first[id(model)]) for name, model in members.items()}
        self.setting = Setting(named, window, JUDGE in models)
        self._voices = [Voice(model) for model in members.values()]
        roles: dict[str, Model] = {f"voice{seat}": voice for seat, voice in enumerate(self._voices, 1)}
        roles |= {f"judge{seat}": model for seat, model in enumerate(members.values(), 1)}
        roles |= {JUDGE: models[JUDGE]} if JUDGE in models else {}
        with contextlib.ExitStack() as stack:
            self.graph = stack.enter_context(Graph(path, model=roles, **options))
            prepare(self.graph)
            self._resources = stack.pop_all()
        self._gates: Callable[[], GatedVote] = functools.cache(lambda: self._resources.enter_context(GatedVote()))

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _rows(self, predicate: str, number: int, columns: str) -> list[tuple[Any, ...]]:
        return sorted(turns.rows(self.graph, self.conversation, predicate, number, columns))

    def _only(self, predicate: str, number: int, columns: str) -> tuple[Any, ...]:
        if not (found := self._rows(predicate, number, columns)):
            hint = "send the message again, or use another conversation"
            raise MovedError(f"another writer has taken a turn in {self.conversation}", hint=hint)
        return found[0]

    def _fact(self, number: int, predicate: str, *args: object) -> Atom:
        return Atom(predicate, self.conversation, number, *args)

    def _cues(self) -> set[str]:
        return {row["Word"] for row in self.graph.query("chat_cue(_, Word)")}

    def _is_mine(self, id: Value) -> bool:
        return isinstance(id, tuple) and isinstance(id[0], tuple) and id[0][:1] == (self.conversation,)

    def recall(self, earlier: Iterable[Exchange]) -> None:
        """Add turns that were held elsewhere, in one revision."""
        cues, facts = self._cues(), list[Atom]()
        for number, turn in enumerate(earlier, len(turns.read_turns(self.graph, self.conversation)) + 1):
            facts += turns.said_facts(self.conversation, number, turn.said, cues)
            facts += turns.replied_facts(self.conversation, number, turn)
        self.graph.tell(facts, source="chat", message=f"chat {self.conversation}: earlier turns")

    def draw_afresh(self, seed: int | None = None) -> None:
        """Have the models sample anew from now on, whatever the record holds. The same seed gives the same samples."""
        draw = 1 + secrets.randbelow(_DRAWS - 1) if seed is None else seed % _DRAWS
        self.setting = self.setting._replace(draw=draw * _SEATS)

    def say(self, text: str, *, records: Mapping[str, Fraction] | None = None, failures: Iterable[Atom] = ()) -> Reply:
        """Take a turn. The same message again resumes a turn that got no reply.

        `records` stand in for the reputations in this ledger, and `failures` are those of a turn that is replayed.
        """
        text, before = turns.checked(text), self.graph.model_call_counts
        command = turns.command_in(text)
        if command and not self.graph.holds(Atom("chat_knows", command)):
            known = ", ".join(f"/{row['Name']}" for row in self.graph.query("chat_knows(Name)"))
            raise InputError(f"there is no command {text}", hint=f"the commands that move the state are {known}")
        if not command and not self.setting.members:
            raise no_panel()
        held = on_newest(self.graph, functools.partial(self._begin, text))
        number = len(held)
        ((mode,),), ((cause,),) = self._rows("chat_mode", number, "M"), self._rows("chat_moved_by", number, "C")
        state = {str(name): level for name, level in self._rows("chat_state", number, "D, L")}
        facts: list[Atom] = []
        found: dict[str, Any]
        if command:
            levels = ", ".join(f"{name} {level}" for name, level in state.items())
            found = {"answer": f"The mode is {mode} ({levels}).", "integrity": "high", **reason_for("command")}
        else:
            known_records = grades.reputations(self.graph) if records is None else records
            found = self._answer(held, known_records, failures)
            facts += [self._fact(number, "chat_drew", self.setting.draw)] * bool(self.setting.draw)
            asked = {model for model, _ in self.setting.members.values()}
            facts += [self._fact(number, "chat_weighed", *each) for each in known_records.items() if each[0] in asked]
        facts += turns.replied_facts(self.conversation, number, Exchange(text, found["answer"]))
        facts += [self._fact(number, "chat_chose", found["chosen"])] if "chosen" in found else []
        failed = [row for row in self.graph.query("model_failure(Id, Why)") if self._is_mine(row["Id"])]
        facts += [self._fact(number, "chat_failed", row["Id"], row["Why"]) for row in failed]
        self.graph.tell(facts, source="chat", message=f"chat {self.conversation}, turn {number}: {found['integrity']}")
        live, recorded = (now - then for now, then in zip(self.graph.model_call_counts, before, strict=True))
        found |= {"conversation": self.conversation, "turn": number, "revision": self.graph.revision}
        calls = {"live": live, "recorded": recorded}
        return Reply(**found, mode=str(mode), state=state, moved_by=str(cause), calls=calls)

    @property
    def _working(self) -> str:
        """The source of the facts that only the latest turn needs. Those of earlier turns are in the history."""
        return f"chat {write_value(self.conversation)}"

    def _begin(self, text: str, revision: int) -> list[Exchange]:
        """The transition. Returns the turns, this one included."""
        graph = self.graph
        held = turns.read_turns(graph, self.conversation)
        held += [] if held[-1:] == [Exchange(text)] else [Exchange(text)]
        facts = list(turns.said_facts(self.conversation, len(held), text, self._cues()))
        sent = [row["Id"] for row in graph.query("model_settled(Id)") if self._is_mine(row["Id"])]
        working = self._working in graph.sources
        with graph.transaction(f"chat {self.conversation}, turn {len(held)}: transition", on=revision):
            forget(graph, sent)
            if working:
                graph.unload(self._working)
            graph.tell(facts, source="chat")
        return held

    def _pose(self, held: Sequence[Exchange], failures: Iterable[Atom]) -> str | None:
        """Tell the question. Returns the word in it that needs a reading."""
        number, setting, question = len(held), self.setting, held[-1].said
        fact = functools.partial(self._fact, number)
        facts = [fact("chat_open", setting.window, Id(JUDGE if setting.has_judge else "judge1"))]
        with self.graph.supposing(tell=facts):
            recalled = {each: held[each - 1] for (each,) in self._rows("chat_recalls", number, "E")}
        earlier = list(recalled.values())
        if earlier and earlier[-1].asked_back and (thing := messages.clarification_in(question)):
            question = earlier[-1].said
            facts.append(fact("chat_clarifies", number - 1, thing))
        if word := messages.open_reference(question):
            facts.append(fact("chat_refers", word))
            facts += [fact("chat_unsure", n) for n, turn in recalled.items() if not messages.is_plain_topic(turn.said)]
            facts += [fact("chat_guesses")] * setting.legacy
        size = len(question.split()), len(list(sentences_of(question)))
        facts += [fact("chat_asks", question, word or "it"), fact("chat_shape", Id(messages.form_of(question)), *size)]
        facts.append(fact("chat_context", turns.context(setting.instructions, earlier)))
        seats = enumerate(setting.members, 1)
        facts += [fact("chat_panel", name, Id(f"voice{seat}"), seat + setting.draw) for seat, name in seats]
        kept = [fact("chat_member", name, *about) for name, about in setting.members.items()]
        kept.append(fact("chat_given", setting.window, setting.has_judge, setting.instructions))
        stale = [fact("chat_member", *row) for row in self._rows("chat_member", number, "N, M, T")]
        with self.graph.transaction(f"chat {self.conversation}, turn {number}: question"):
            self.graph.retract([each for each in stale if each not in kept])
            self.graph.tell([*facts, *failures], source=self._working)
            self.graph.tell(kept, source="chat")
        return word

    def _answer(
        self, held: Sequence[Exchange], records: Mapping[str, Fraction], failures: Iterable[Atom]
    ) -> dict[str, Any]:
        graph, number = self.graph, len(held)
        word = self._pose(held, failures)
        warmth, tokens = self._only("chat_sampling", number, "W, T")
        tokens = self.setting.max_tokens or tokens
        for voice in self._voices:
            voice.tune(float(warmth), tokens, firm=bool(self.setting.max_tokens) or self.setting.legacy)
        serve(graph, self._is_mine)
        cases = [(self.conversation, number, k) for (k,) in self._rows("chat_case", number, "K")]
        facts = [fact for case in cases for fact in self._answered(case, records)]
        graph.tell(facts, source=self._working, message=f"chat {self.conversation}, turn {number}: answers")
        serve(graph, self._is_mine)

        (complexity,) = self._only("chat_complexity", number, "L")
        found: dict[str, Any] = {"complexity": str(complexity), "token_budget": tokens}
        readings = self._rows("chat_reading", number, "K, Thing, Turn")
        things = [thing for _, thing, _ in readings]
        if word:
            found["reference"] = {"word": word, "readings": things, "turn": readings[0][2] if readings else None}
        for (code,) in self._rows("chat_unclear", number, "Code"):
            answer = asking_back(word or "it", things)
            return found | {"answer": answer, "integrity": "clarification_needed", **reason_for(code)}
        return found | comparison(graph, cases[0]) | {"failed": self._replies(cases[0], "model_failure")}

    def _replies(self, case: Value, predicate: str) -> dict[str, str]:
        found = self.graph.query(f"{predicate}(({write_value(case)}, answer(Name)), Text)")
        return dict(sorted((row["Name"], row["Text"]) for row in found))

    def _answered(self, case: Value, records: Mapping[str, Fraction]) -> list[Atom]:
        members, texts = self.setting.members, self._replies(case, "model_text")
        if not texts:
            why = "; ".join(f"{name}: {reason}" for name, reason in self._replies(case, "model_failure").items())
            raise ExternalError(f"no model answered ({why})", hint="send the same message to try again")
        (asked,) = self.graph.query(f"consensus_question({write_value(case)}, Text, Form)")
        facts = list(answer_facts(case, asked["Text"], asked["Form"], texts, self._gates))
        facts += [Atom("consensus_legacy", case)] * self.setting.legacy
        for name in texts:
            model, twin = members[name]
            facts += [Atom("consensus_record", case, name, records[model])] if model in records else []
            facts += [Atom("consensus_twins", case, name, other) for other in texts if members[other][1] == twin]
        if len(texts) > 1:
            # Without a judge of its own, the first model that has just answered is one.
            role = JUDGE if self.setting.has_judge else f"judge{list(members).index(min(texts)) + 1}"
            facts.append(Atom("consensus_judge", case, Id(role)))
        return facts

    def grade(self, outcome: str, model: str | None = None, turn: int | None = None) -> dict[str, Any]:
        """Grade an answer: by default the chosen one, of the latest turn that has one. A regrade replaces a grade."""
        answer = grades.find_answer(self.graph, self.conversation, model, turn)
        return grades.grade(self.graph, self.conversation, answer, outcome)
