"""The API's answers as JSON."""

import pydantic_core


def to_json(value: object) -> bytes:
    """Return rows, dataclasses and arrays as JSON. NaN becomes null, and bytes become URL-safe base64."""
    return pydantic_core.to_json(value, inf_nan_mode="null", bytes_mode="base64", fallback=_plain)


def _plain(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)
