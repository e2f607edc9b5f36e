"""What an agent may do. This module loads no heavy library."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from affkg.api.limits import LONGEST_QUERY_S
from affkg.api.session import File
from affkg.errors import InputError
from affkg.ingest.options import Device


@dataclass(frozen=True)
class AgentOptions:
    """By default an agent reads the graph, and nothing else."""

    folders: Sequence[File] = ()
    """Recordings are read only under these, for whole frames and to track an added object."""
    write: bool = False
    """Whether it may label and correct. Its Cypher only reads, even so."""
    max_rows: int = 500
    """A model reads every row, and so many already take a good part of its context."""
    max_query_s: float = LONGEST_QUERY_S
    models: Path | None = None
    """A folder to take the networks from, in place of Hugging Face."""
    device: Device = "auto"

    def __post_init__(self) -> None:
        for flag, value in (("--max-rows", self.max_rows), ("--max-query-s", self.max_query_s)):
            if not 0 < value <= 1e9:
                raise InputError(f"{flag} cannot be {value}. Give a number above 0.")
