"""The choices in serving. This module loads no heavy library."""

from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

from affkg.api.limits import LONGEST_QUERY_S, MOST_ROWS
from affkg.api.session import File
from affkg.errors import InputError
from affkg.ingest.options import Device

LARGEST_BODY = 32 * 2**20
"""In bytes, of any request but an upload: room for a 2560x1440 pair of colour and float depth."""


@dataclass(frozen=True)
class ServeOptions:
    """Where the server listens, what it may read, and its limits."""

    folders: Sequence[File] = ()
    """It reads recordings only under these, and those that were uploaded to it."""
    host: str = "127.0.0.1"
    port: int = 8740
    """0 takes any free one."""
    allow_hosts: Sequence[str] = ()
    """Further names by which clients reach it, such as a proxy's."""
    max_upload_gib: float = 16.0
    """For all files of one upload together."""
    max_rows: int = MOST_ROWS
    max_query_s: float = LONGEST_QUERY_S
    models: Path | None = None
    """A folder to take the networks from, in place of Hugging Face."""
    device: Device = "auto"

    def __post_init__(self) -> None:
        if not 0 <= self.port < 2**16:
            raise InputError(f"--port cannot be {self.port}. Give a number from 0 to {2**16 - 1}.")
        if not self.host:
            raise InputError("--host cannot be empty. Give an address, such as 0.0.0.0 for all.")
        for name in ("max_upload_gib", "max_rows", "max_query_s"):
            if not 0 < (value := getattr(self, name)) <= 1e9:
                raise InputError(f"--{name.replace('_', '-')} cannot be {value}. Give a number above 0.")

    @property
    def is_local(self) -> bool:
        """Whether only this machine can connect."""
        return is_loopback(self.host)


def is_loopback(host: str) -> bool:
    """Tell whether a name or an address is this machine's own, whatever a name server says."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
