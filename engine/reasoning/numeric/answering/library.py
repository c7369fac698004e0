"""A template library and its file: plain JSON with a version and a checksum, holding no code."""

from __future__ import annotations

import functools
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.reasoning.numeric.ranking.models import Array, Ensemble, Linear, softmax
from engine.reasoning.numeric.ranking.rankers import Rankers
from engine.reasoning.numeric.ranking.wording import Wording
from engine.reasoning.numeric.templates import Template
from engine.resources import resource
from engine.terms.numbers import write_number

FORMAT = "tenet-stock"
VERSION = 1
_LARGEST_BYTES = 128 << 20


def _line(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def _checksum(content: Mapping[str, object]) -> str:
    return hashlib.sha256(_line(content).encode()).hexdigest()


@dataclass(frozen=True)
class TemplateLibrary:
    """Admission certifies a template, not an answer: a certified template can still be the wrong one for a question."""

    shapes: tuple[str, ...]
    proposer: Linear
    rankers: Rankers | None
    """None where the operands are not numbers of a document, as in SQL."""
    dossier: Mapping[str, Any]

    def chances(self, wording: Wording) -> Array:
        return softmax(self.proposer.scores(wording.cues()))

    def propose(self, question: str, limit: int = 3) -> list[tuple[str, float]]:
        """The likeliest templates for a question, each with its probability."""
        chances = map(float, self.chances(Wording(question)))
        return sorted(zip(self.shapes, chances, strict=True), key=lambda pair: -pair[1])[:limit]

    def _content(self) -> dict[str, object]:
        content: dict[str, object] = {"dossier": self.dossier, "shapes": self.shapes, "proposer": self.proposer.weights}
        if rankers := self.rankers:
            content |= {
                "threshold": None if rankers.threshold is None else write_number(rankers.threshold),
                "wording": rankers.wording.weights,
                "operands": rankers.operands.to_dict(),
                "bindings": rankers.bindings.to_dict(),
            }
        return content

    @functools.cached_property
    def sha256(self) -> str:
        """Of the content, so that line endings and layout do not matter."""
        return _checksum(self._content())

    def text(self) -> str:
        """The file: the report laid out for reading, and each model on a line."""
        fields = {"format": FORMAT, "version": VERSION, "sha256": self.sha256, **self._content()}
        lines = (f'"{k}": {json.dumps(v, indent=1) if k == "dossier" else _line(v)}' for k, v in fields.items())
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @staticmethod
    def load(path: str | Path | None = None) -> TemplateLibrary:
        """Read a template library; without a path, the shipped one that was trained on FinQA."""
        return _shipped() if path is None else _read(Path(path))


@functools.cache
def _shipped() -> TemplateLibrary:
    return _read(resource("rules") / "stock" / "finqa.stock")


def _read(path: Path) -> TemplateLibrary:
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise InputError(f"{path} is too large for a template library")
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is no template library, or it is cut short", hint="`tenet train` writes one"
        ) from None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise InputError(f"{path} is no template library", hint="`tenet train` writes one")
    if (version := content.pop("version", None)) != VERSION:
        raise InputError(f"{path} is a template library of version {version}, and this Tenet reads {VERSION}")
    try:
        if content.pop("sha256") != _checksum(content):
            raise ValueError("its SHA-256 does not match its content")
        return _built(content)
    except (ValueError, KeyError, TypeError, AttributeError, ArithmeticError, InputError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"the template library {path} is damaged: {problem}", hint="restore it, or train it again"
        ) from None


def _built(content: Mapping[str, Any]) -> TemplateLibrary:
    templates, rankers = tuple(content["shapes"]), None
    if not templates or not all(isinstance(template, str) for template in templates):
        raise ValueError("it has no list of templates")
    if "bindings" in content:
        for template in templates:
            Template.read(template)
        threshold = None if content["threshold"] is None else Fraction(float(content["threshold"])).limit_denominator()
        ensembles = Ensemble.from_dict(content["operands"]), Ensemble.from_dict(content["bindings"])
        rankers = Rankers(Linear(content["wording"], 1), *ensembles, threshold)
    return TemplateLibrary(templates, Linear(content["proposer"], len(templates)), rankers, dict(content["dossier"]))
