"""The Cypher of prediction."""

from functools import cache
from importlib.resources import files


@cache
def statement(name: str) -> str:
    """Return the text of `cypher/<name>.cypher`."""
    return files(__package__).joinpath("cypher", f"{name}.cypher").read_text(encoding="utf-8")
