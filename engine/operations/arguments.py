"""The arguments that several operations take."""

from typing import Annotated

from engine.operations.parameters import Parameter

Facts = Annotated[
    list[str] | str,
    Parameter(
        'Facts without variables, such as `age(ann, 42)` or `note(ann, "Free text")`.',
        more="Names start with a lower-case letter; any other text goes in double quotes.",
        examples=[["age(ann, 42)"]],
    ),
]
Tell = Annotated[list[str] | str | None, Parameter("A fact that the change tells.", "FACT", more="Or a list of them.")]
Retract = Annotated[
    list[str] | str | None, Parameter("A fact that the change retracts.", "FACT", more="Or a list of them.")
]
OneAtom = Annotated[
    str, Parameter("One atom, without variables.", "ATOM", positional=True, min_length=1, examples=["adult(ann)"])
]
Label = Annotated[str, Parameter(min_length=1, max_length=200)]
Revision = Annotated[int, Parameter(ge=0, lt=2**63, strict=True)] | Label
At = Annotated[Revision | None, Parameter("As of this revision, or the head of this branch.", "REV")]
Message = Annotated[str, Parameter("Why, for the log.", "TEXT", short="-m", max_length=10_000)]
Relations = Annotated[
    list[str] | str | None,
    Parameter(
        "Pair the old and new values of this relation by key.",
        "NAME",
        more="Or a list of them; `*` is all that change. The result is `impact`.",
    ),
]
