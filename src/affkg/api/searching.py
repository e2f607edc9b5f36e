"""Finding things by words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from affkg.api.session import Session

if TYPE_CHECKING:
    pass


class SearchingMethods(Session):
    """Open-vocabulary search."""
