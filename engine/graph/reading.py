"""The methods that read and explain beliefs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from engine.graph.arguments import Facts, telling, texts_of
from engine.graph.base import Base
from engine.history import queries
from engine.history.branch import repeatable
from engine.history.draft import Fact, one_atom
from engine.history.sections import FACTS, RULES, fact_sections
from engine.language.columns import names_columns
from engine.language.modules import is_header, stored_text
from engine.terms.schema import Relation
from engine.terms.sorting import sorted_texts
from engine.terms.values import Atom, read_atom

if TYPE_CHECKING:
    from engine.explain import Explanation, Repairs


class Reading(Base):
    @repeatable
    def holds(self, atom: Fact) -> bool:
        if names_columns(atom):
            return bool(self.query(atom))
        with self._branch as branch:
            return branch.workspace.view.holds(one_atom(atom, branch.workspace))

    @repeatable
    def query(
        self, pattern: str, *, mode: queries.Mode = "believed", params: Mapping[str, object] | None = None
    ) -> queries.Rows:
        """The bindings of a rule body, such as `age(P,A), A > 17`, as a list of dictionaries.

        `cautious` gives what holds in every optimal answer set, and `brave` what holds in some.
        `params` gives some variables their values, which leaves them out of the result.
        """
        with self._branch as branch:
            return queries.query(branch.workspace, pattern, mode, params)

    @repeatable
    def atoms(self) -> list[Atom]:
        """All that holds, sorted, whatever `#show` says."""
        with self._branch as branch:
            return list(map(read_atom, sorted_texts(branch.workspace.view.atoms())))

    @property
    @repeatable
    def relations(self) -> Mapping[str, Relation]:
        """What `#relation` declares, by signature."""
        with self._branch as branch:
            return dict(branch.workspace.declarations.relations)

    @property
    @repeatable
    def sources(self) -> list[str]:
        """The names of the files and texts that are loaded, and of the sources of told facts."""
        with self._branch as branch:
            state = branch.workspace.state
            return sorted({*state.get(RULES, ()), *(name.removeprefix(FACTS) for name, _ in fact_sections(state))})

    @property
    @repeatable
    def rules(self) -> dict[str, str]:
        """The text of each loaded file or text that has rules, without its facts, by name."""
        with self._branch as branch:
            return {
                name: stored_text(str(text))
                for name, text in sorted(branch.workspace.state.get(RULES, {}).items())
                if not is_header(str(text))
            }

    @property
    @repeatable
    def predicates(self) -> list[str]:
        """The signatures, such as `level/2`, that the rules, the relations or the beliefs mention."""
        with self._branch as branch:
            return queries.predicates(branch.workspace)

    @property
    @repeatable
    def derivable(self) -> Mapping[str, Literal["rule", "choice"]]:
        """The signatures that rules derive, other than from atoms of the same predicate, or that they may choose."""
        from engine.explain.reach import derivable

        with self._branch as branch:
            return derivable(branch.workspace)

    @repeatable
    def parse(self, facts: Facts) -> list[Atom]:
        """The atoms that `tell` would take these facts for."""
        with self._branch as branch:
            return list(map(read_atom, texts_of(facts, branch.workspace)))

    @repeatable
    def candidates(self, pattern: str, *, near: Facts = ()) -> Iterator[Atom]:
        """The instances of one atom that a repair would try. The values of `near` count too, and order the numbers."""
        from engine.explain.fillings import fillings

        with self._branch as branch:
            return fillings(branch.workspace, pattern, texts_of(near, branch.workspace))

    @repeatable
    def dependants(self, atoms: Facts, *, depth: int | None = None) -> dict[Atom, list[Atom]]:
        """For each atom, the beliefs that a rule derives from it; then the same for those, to some depth."""
        from engine.explain.reach import dependants

        with self._branch as branch:
            return dependants(branch.workspace, texts_of(atoms, branch.workspace), depth)

    def why(
        self, atom: Fact, *, depth: int | None = None, members: int | None = None, words: bool = False
    ) -> Explanation:
        """The proof of an atom, down to told facts and calls. `_` stands for any value.

        It goes `depth` rules deep. Of an aggregate with more than 20 `members`, that many are shown, without their
        proofs. With `words` it is put in the sentences that `#sentence` gives.
        """
        return self._explain("why", atom, depth=depth, members=members, words=words)

    def why_not(
        self, atom: Fact, *, depth: int | None = None, members: int | None = None, words: bool = False
    ) -> Explanation:
        """For each rule that could derive an atom, the first premise that fails. The arguments are those of `why`."""
        return self._explain("why_not", atom, depth=depth, members=members, words=words)

    def why_fell(self, atom: Fact) -> Explanation:
        """The revision that took a former belief away, and the premise that it lost."""
        return self._explain("why_fell", atom)

    @repeatable
    def _explain(self, question: str, atom: Fact, **options: object) -> Explanation:
        from engine.explain import questions
        from engine.explain.asked import read_asked

        with self._branch as branch:
            asked = read_asked(atom, branch.workspace)
            explanation: Explanation = getattr(questions, question)(branch, asked, **options)
            return explanation

    @repeatable
    def repairs(self, atom: Fact | None = None, *, tell: Facts = (), retract: Facts = (), limit: int = 3) -> Repairs:
        """The smallest changes to `open` relations that make an atom hold, or a refused change pass."""
        from engine import explain

        with self._branch as branch:
            goal = None if atom is None else one_atom(atom, branch.workspace)
            return explain.repairs(branch, goal, telling(tell, retract), limit)
