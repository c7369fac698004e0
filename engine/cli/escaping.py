"""Text from rules and data must not act on a terminal."""

import re

# Control characters other than tab and line feed, and the marks that reorder text.
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Text that cannot steer a terminal. The escapes are JSON's, so JSON stays valid and keeps its meaning."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
