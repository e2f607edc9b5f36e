"""Values as text, for formats that have only text."""

import json

_XML = {code: f"\\x{code:02x}" for code in range(32)} | {0xFFFE: "\\ufffe", 0xFFFF: "\\uffff"}
_XML |= {ord(character): f"&#{ord(character)};" for character in '\t\n\r<>&"'}
_NOT_FINITE = {"inf": "INF", "-inf": "-INF", "nan": "NaN"}
_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def plain(value: object) -> str | int | float | bool:
    """Return a number, a truth value or text as it is, a list as JSON, and anything else in words."""
    if isinstance(value, (str, int, float)):
        return value
    return _json(value) if isinstance(value, list) else str(value)


def lexical(value: str | int | float | bool) -> str:
    """Spell a value as XML Schema does."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return _NOT_FINITE.get(text := repr(value), text)
    return str(value)


def xml(text: str) -> str:
    """Escape text for an element or an attribute. XML cannot hold control characters: they are spelt out."""
    return text.translate(_XML)
