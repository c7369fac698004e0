"""The error for an optional dependency that is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from engine.errors import EngineError


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of an extra."""
    try:
        yield
    except ImportError as error:
        raise EngineError(
            f"{purpose} needs the `{extra}` extra ({error})",
            hint=f'in a clone of Tenet, run: pip install -e ".[{extra}]"',
        ) from error
