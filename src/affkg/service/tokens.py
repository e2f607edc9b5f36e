"""The token that every request carries, and the codes by which a new page gets it."""

import os
import re
import secrets
import time
from pathlib import Path

from affkg.errors import InputError
from affkg.files import atomic_write

_TOKEN = re.compile(r"[\w.~+/=-]{16,200}", re.ASCII)
_CODE_LIFE_S = 120
"""Long enough for a web browser to start on a slow machine."""


class Token:
    """`AFFKG_TOKEN`, or else the one in `file`, which is made once so that a robot can keep it."""

    def __init__(self, file: Path) -> None:
        given = os.environ.get("AFFKG_TOKEN")
        self.file = None if given else file
        if not given and not file.exists():
            with atomic_write(file) as draft:
                draft.chmod(0o600)
                draft.write_text(secrets.token_urlsafe(32))
        self.value = (given or file.read_text(encoding="utf-8-sig", errors="replace")).strip()
        if not _TOKEN.fullmatch(self.value):
            raise InputError(
                f"{self.file or 'AFFKG_TOKEN'} is not a token. Give it 16 to 200 letters and digits, "
                "or remove it to have one made."
            )
        self._codes: dict[str, float] = {}

    def matches(self, authorization: str) -> bool:
        """Tell whether an Authorization header carries the token."""
        scheme, _, given = authorization.partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(
            given.strip().encode(), self.value.encode()
        )

    def new_code(self) -> str:
        """Return a code that can be exchanged for the token once, and soon. It may go on a command line."""
        code = secrets.token_urlsafe(32)
        self._codes[code] = time.monotonic() + _CODE_LIFE_S
        return code

    def exchange(self, code: str) -> str | None:
        """Return the token for a code that is still good."""
        return self.value if time.monotonic() < self._codes.pop(code, 0) else None
