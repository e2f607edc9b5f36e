"""A model's bytes as `Weights` nodes."""

_PART_BYTES = 2**14
"""After a statement has read one large value, it reads every array of numbers as slowly as that one."""


def in_parts(data: bytes) -> list[dict[str, object]]:
    """Return the properties of the nodes that hold `data`."""
    return [{"offset": at, "bytes": data[at : at + _PART_BYTES]} for at in range(0, len(data), _PART_BYTES)]
