"""The type of a model's reply that has several fields, as a JSON schema, in words, and as a reader.

It is written as a term, `person(name(text), age(optional(int)))`, and a value of it is `person("Ann", 30)`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple, Protocol, cast

from engine.errors import ExternalError
from engine.terms.quotations import find_quotation
from engine.terms.replies import FORMS, UNSTORABLE, read_scalar, split_thought, unwrapped
from engine.terms.schema import NULL, Type, TypeName
from engine.terms.values import IDENTIFIER, Atom, Id, Value, write_value

MAX_ITEMS = 500
_MAX_DEPTH = 8
_SHOWN = 80
_HINT = "write a record as `person(name(text), age(optional(int)), role(one_of((owner, tenant))))`"

Json = dict[str, Any]


class Unreadable(Exception):
    """Its text says what is wrong, for the model to mend."""


class Field(Protocol):
    @property
    def schema(self) -> Json: ...

    @property
    def words(self) -> str:
        """What stands for a value in the outline of the reply."""

    def read(self, given: Any, place: str) -> Value: ...

    def admits(self, value: Value) -> bool: ...


def object_schema(properties: Json, required: Sequence[str] | None = None) -> Json:
    """Of an object with no other properties. All are required, unless some are named."""
    names = list(properties if required is None else required)
    return {"type": "object", "properties": properties, "required": names, "additionalProperties": False}


def _shown(given: Any) -> str:
    text = UNSTORABLE.sub(lambda found: ascii(found[0])[1:-1], json.dumps(given, ensure_ascii=False, default=float))
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."


def _text(given: Any, place: str) -> str:
    if isinstance(given, bool) or not isinstance(given, str | int | Decimal) or UNSTORABLE.search(str(given)):
        raise Unreadable(f"{place} is {_shown(given)}, and not a text")
    return str(given).strip()


class _Scalar(NamedTuple):
    type: Type

    @property
    def schema(self) -> Json:
        return form_of(self.type)[1]

    @property
    def words(self) -> str:
        return f"<{form_of(self.type)[0]}>"

    def read(self, given: Any, place: str) -> Value:
        if self.type.name == "text":
            return _text(given, place)
        written = str(given).lower() if isinstance(given, bool) else str(given)
        value = read_scalar(written, self.type) if isinstance(given, str | int | Decimal) else None
        if value is None:
            raise Unreadable(f"{place} is {_shown(given)}, and not {form_of(self.type)[0]}")
        return value

    def admits(self, value: Value) -> bool:
        return self.type.admits(value)


def form_of(kind: Type) -> tuple[str, Json]:
    """A plain type in words, and as a schema."""
    if kind.name == "enum":
        return f"one of: {', '.join(kind.options)}", {"type": "string", "enum": list(kind.options)}
    return FORMS[kind.name]


class _Text(NamedTuple):
    """A text that passes a check. `check` gives it as it is to be kept, or raises."""

    schema: Json
    words: str
    check: Callable[[Any, str], str]

    def read(self, given: Any, place: str) -> Value:
        return self.check(given, place)

    def admits(self, value: Value) -> bool:
        return type(value) is str


def _matching(pattern: str) -> _Text:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error:
        raise ExternalError(f"{write_value(pattern)} is not a regular expression", hint="use RE2's syntax") from None

    def check(given: Any, place: str) -> str:
        if not compiled.fullmatch(text := _text(given, place)):
            raise Unreadable(f"{place} is {_shown(given)}, which does not match {pattern}")
        return text

    return _Text({"type": "string", "pattern": f"^({pattern})$"}, "<text>", check)


def _quotation(text: str) -> Field:
    def check(given: Any, place: str) -> str:
        if not (found := find_quotation(_text(given, place), text)):
            raise Unreadable(f"{place} is {_shown(given)}, and the text does not have these exact words")
        return found

    return _Text({"type": "string"}, "<words copied exactly from the text>", check)


def _json(written: str) -> _Text:
    import jsonschema
    import referencing

    try:
        jsonschema.Draft202012Validator.check_schema(schema := json.loads(written))
    except (ValueError, RecursionError, jsonschema.SchemaError):
        raise ExternalError("the text in `json(...)` is not a JSON schema", hint=_HINT) from None
    # With a registry of its own, a reference to a URL is an error and not a download.
    validator = jsonschema.Draft202012Validator(schema, registry=referencing.Registry())

    def check(given: Any, place: str) -> str:
        text = json.dumps(given, ensure_ascii=False, default=float)
        if UNSTORABLE.search(text):
            raise Unreadable(f"{place} has a character that cannot be stored")
        if error := jsonschema.exceptions.best_match(validator.iter_errors(json.loads(text))):
            raise Unreadable(f"{place} is not valid: {error.message[:200]}")
        return text

    return _Text(schema, "{...}", check)


def _is_null(value: Value) -> bool:
    return isinstance(value, Id) and value == NULL


class _Optional(NamedTuple):
    inner: Field

    @property
    def schema(self) -> Json:
        return {"anyOf": [self.inner.schema, {"type": "null"}]}

    @property
    def words(self) -> str:
        return f"{self.inner.words} or null"

    def read(self, given: Any, place: str) -> Value:
        return NULL if given is None or given == "" else self.inner.read(given, place)

    def admits(self, value: Value) -> bool:
        return _is_null(value) or self.inner.admits(value)


class List(NamedTuple):
    """Its value is a tuple."""

    inner: Field
    least: int = 0
    most: int = MAX_ITEMS

    @property
    def schema(self) -> Json:
        bounds = {"minItems": self.least} if self.least else {}
        bounds |= {"maxItems": self.most} if self.most < MAX_ITEMS else {}
        return {"type": "array", "items": self.inner.schema, **bounds}

    @property
    def words(self) -> str:
        return f"[{self.inner.words}, ...]"

    def read(self, given: Any, place: str) -> Value:
        if not isinstance(given, list):
            raise Unreadable(f"{place} is {_shown(given)}, and not a list")
        if not self.least <= len(given) <= self.most:
            raise Unreadable(f"{place} has {len(given)} items, and must have from {self.least} to {self.most}")
        return tuple(self.inner.read(item, f"item {n} of {place}") for n, item in enumerate(given, 1))

    def admits(self, value: Value) -> bool:
        return isinstance(value, tuple) and all(map(self.inner.admits, value))


@dataclass(frozen=True)
class Record:
    functor: str
    fields: tuple[tuple[str, Field], ...]
    or_text: bool = False
    """Whether a reply that makes no attempt at JSON has the value `text(Reply)`, for a reader of the caller's."""
    name = "record"
    """As a `Type` has one."""

    def __str__(self) -> str:
        return f"{self.functor}({', '.join(name for name, _ in self.fields)})"

    @property
    def schema(self) -> Json:
        """Every field is required, as strict servers demand. The model writes them in this order."""
        return object_schema({name: field.schema for name, field in self.fields})

    @property
    def words(self) -> str:
        return "{" + ", ".join(f'"{name}": {field.words}' for name, field in self.fields) + "}"

    def read(self, given: Any, place: str) -> Atom:
        if not isinstance(given, dict):
            raise Unreadable(f"{place} is {_shown(given)}, and not an object")
        return Atom(self.functor, *self._values(given, place))

    def _values(self, given: Json, place: str) -> Iterator[Value]:
        for name, field in self.fields:
            if name not in given and not isinstance(field, _Optional):
                raise Unreadable(f'{place} has no "{name}"')
            if name not in given and (strange := given.keys() - dict(self.fields).keys()):
                raise Unreadable(f'{place} has {_shown(min(strange))}, and no "{name}"')
            yield field.read(given.get(name), f'"{name}"' if place == "the reply" else f'"{name}" in {place}')

    def admits(self, value: Value) -> bool:
        if self.or_text and isinstance(value, Atom) and value.name == "text":
            return list(map(type, value.args)) == [str]
        if not (isinstance(value, Atom) and value.name == self.functor and len(value.args) == len(self.fields)):
            return False
        return all(field.admits(part) for (_, field), part in zip(self.fields, value.args, strict=True))

    def read_reply(self, reply: str) -> Atom:
        if self.or_text and unwrapped(reply)[:1] not in "{[":
            return Atom("text", _text(split_thought(reply)[1], "the reply"))
        try:
            given = _DECODER.decode(unwrapped(reply))
        except (ValueError, ArithmeticError, RecursionError):
            around = re.search(r'\A[^{\[]+\{\s*"|["\]\d]\s*\}[^{}\]]+\Z', unwrapped(reply))
            raise Unreadable("it has other text around the JSON" if around else "it is not JSON") from None
        # Without a schema to hold it, a model that is asked for one list may well leave out the object around it.
        if isinstance(given, list):
            given = {self.fields[-1][0]: given}
        return self.read(given, "the reply")


@dataclass(frozen=True)
class _Quoted(Record):
    """A row whose first field is a quotation, and whose numbers, dates and names are in `source`."""

    source: str = ""

    def read(self, given: Any, place: str) -> Atom:
        row = super().read(given, place)
        for (name, field), value in zip(self.fields, row.args, strict=True):
            if not self._states(field, value, row.args[0]):
                problem = f'"{name}" in {place} is {write_value(value)}, which the text does not state'
                instead = "write null" if isinstance(field, _Optional) else "leave out the row"
                raise Unreadable(f"{problem}; correct it from the text, or {instead} if the text does not give it")
        return row

    def _states(self, field: Field, value: Any, quotation: str) -> bool:
        # Its patterns are slow to compile, and most commands read no text.
        from engine.terms.stated import states_date, states_names, states_number

        match field:
            case _Optional(inner):
                return _is_null(value) or self._states(inner, value, quotation)
            case _Scalar(Type("date")):
                return states_date(value, self.source)
            case _Scalar(Type("int" | "number")):
                return states_number(value, quotation, self.source)
            case _Scalar(Type("text" | "id")):
                return states_names(value, self.source)
        return True


class _Rows(Record):
    def read(self, given: Any, place: str) -> Atom:
        says, rows = (reply := super().read(given, place)).args
        if says == ("false" if rows else "true"):
            raise Unreadable(f'"text_states_any" is {says}, and there are {len(rows)} rows')
        return reply


def rows_from(row: Record, text: str, prompt: str) -> Record:
    """The reply that lists a text's rows. The model says first whether there are any, or it would rather invent one."""
    quote = "quotation" if "quote" in dict(row.fields) else "quote"
    quoted = _Quoted(row.functor, ((quote, _quotation(text)), *row.fields), source=f"{prompt}\n{text}")
    return _Rows("rows", (("text_states_any", _Optional(_Scalar(Type("bool")))), ("rows", List(quoted))))


def _once(pairs: Sequence[tuple[str, Any]]) -> Json:
    found: Json = {}
    for name, value in pairs:
        if found.setdefault(name, value) != value:
            raise Unreadable(f"{_shown(name)} is given twice")
    return found


_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=str, strict=False, object_pairs_hook=_once)


def is_constant(value: object) -> bool:
    return isinstance(value, Id) and bool(IDENTIFIER.fullmatch(value))


def read_options(given: Value) -> Type:
    options = given if isinstance(given, tuple) else (given,)
    if not options or not all(map(is_constant, options)):
        raise ExternalError("its options are not a tuple of constants", hint="write them as (good,mixed,bad)")
    return Type("enum", tuple(dict.fromkeys(map(str, options))))


def _field(term: Value, name: str, depth: int) -> Field:
    if depth > _MAX_DEPTH:
        raise ExternalError(f"its record is nested more than {_MAX_DEPTH} deep")
    match term:
        case Id() if term in FORMS:
            return _Scalar(Type(cast(TypeName, str(term))))
        case Atom("one_of", (options,)):
            return _Scalar(read_options(options))
        case Atom("optional", (inner,)):
            return _Optional(_field(inner, name, depth + 1))
        case Atom("list", (inner,)):
            return List(_field(inner, name, depth + 1))
        case Atom("list", (inner, int(least), int(most))) if 0 <= least <= most <= MAX_ITEMS:
            return List(_field(inner, name, depth + 1), least, most)
        case Atom("matching", (str(pattern),)):
            return _matching(pattern)
        case Atom("quotation", (str(text),)):
            return _quotation(text)
        case Atom("json", (str(schema),)):
            return _json(schema)
        case Atom(functor) if functor not in ("one_of", "optional", "list", "matching", "quotation", "json"):
            return read_record(term, depth + 1)
    raise ExternalError(f"the field {name} has {write_value(term)[:_SHOWN]}, which is not a type", hint=_HINT)


def read_record(term: Value, depth: int = 0) -> Record:
    if isinstance(term, Atom) and term.name == "or_text" and len(term.args) == 1 and not depth:
        return replace(read_record(term.args[0], 1), or_text=True)
    parts = term.args if isinstance(term, Atom) else ()
    if not isinstance(term, Atom) or not parts or not all(isinstance(p, Atom) and len(p.args) == 1 for p in parts):
        raise ExternalError(f"{write_value(term)[:_SHOWN]} is not the type of a record", hint=_HINT)
    if len({part.name for part in parts}) < len(parts):
        raise ExternalError(f"two fields of {term.name} have one name", hint=_HINT)
    return Record(term.name, tuple((part.name, _field(part.args[0], part.name, depth)) for part in parts))
