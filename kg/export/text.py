"""Values as text, for formats that have only text."""

import json

_NOT_IN_XML = {code: f"\\x{code:02x}" for code in range(32) if chr(code) not in "\t\n\r"}
_NOT_IN_XML |= {0xFFFE: "\\ufffe", 0xFFFF: "\\uffff"}
_NOT_FINITE = {"inf": "INF", "-inf": "-INF", "nan": "NaN"}
_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def scalar(value: object) -> str | int | float | bool:
    """Return a number, a truth value or text as it is, a list as JSON, and anything else as its `str`."""
    if isinstance(value, (str, int, float)):
        return value
    return _json(value) if isinstance(value, list) else str(value)


def lexical(value: int | float | bool) -> str:
    """Return a value's lexical form in XML Schema."""
    if isinstance(value, bool):
        return str(value).lower()
    return _NOT_FINITE.get(text := repr(value), text)


def xml_safe(text: str) -> str:
    r"""Spell out the control characters that XML cannot hold, as in `\x01`."""
    return text.translate(_NOT_IN_XML)
