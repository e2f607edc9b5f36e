"""Nodes by number. Element ids are some fifty characters each, and a large graph has millions."""

import re

from affkg.errors import DatabaseError
from affkg.kg.database.transaction import Transaction, statement


def element_prefix(tx: Transaction) -> str:
    """Return the text that every node's element id has before its number. Needs the write lock."""
    element = tx.run(statement("element", __package__))[0]["element"]
    if not (parts := re.fullmatch(r"(.+:)\d+", element)):
        raise DatabaseError(
            f"This Neo4j has element ids of a new form, {element!r}, which backups cannot use. Upgrade affkg."
        )
    return parts[1]
