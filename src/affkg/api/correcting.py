"""Corrections to what was observed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from affkg.api.session import Session

if TYPE_CHECKING:
    pass


class CorrectingMethods(Session):
    """A user's corrections."""
