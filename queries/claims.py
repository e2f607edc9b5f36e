"""Whose pattern files found what, on a server that several workspaces share.

A workspace claims the stamp of each pattern of its user's. What a claimed stamp found is deleted or replaced
only by a workspace that is alone in claiming it.
"""

import uuid
from collections.abc import Iterable
from contextlib import suppress

from affkg.files import atomic_write
from affkg.kg.database.graph import Graph, statement
from affkg.queries.patterns import stamp_name

_ID_FILE = "workspace-id"


class Claims:
    """The stamps that the graph's workspace claims, and those that others do."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._id_file = graph.workspace / _ID_FILE
        self._claims = {
            (row["workspace"], row["stamp"]) for row in graph.cypher(statement("read_claims", __package__))
        }

    @property
    def ours(self) -> set[str]:
        """The stamps that this workspace claims."""
        workspace = self._workspace_id()
        return {stamp for claimant, stamp in self._claims if claimant == workspace}

    @property
    def others(self) -> set[str]:
        """The stamps that any other workspace claims."""
        workspace = self._workspace_id()
        return {stamp for claimant, stamp in self._claims if claimant != workspace}

    def set_ours(self, stamps: set[str]) -> None:
        """Make this workspace claim exactly these stamps."""
        if stamps != (earlier := self.ours):
            with self._graph.writing():  # so that two first commands agree on the id
                if not self._workspace_id():
                    with atomic_write(self._id_file) as draft:
                        draft.write_text(uuid.uuid4().hex, encoding="utf-8")
            workspace = self._workspace_id()
            self._change(
                added=[(workspace, stamp) for stamp in stamps - earlier],
                removed=[(workspace, stamp) for stamp in earlier - stamps],
            )

    def clear(self, name: str) -> None:
        """Take away every workspace's claims to an affordance."""
        self._change(added=[], removed=[claim for claim in self._claims if stamp_name(claim[1]) == name])

    def _change(self, added: list[tuple[str, str]], removed: list[tuple[str, str]]) -> None:
        with self._graph.writing() as tx:
            tx.run(statement("change_claims", __package__), added=_texts(added), removed=_texts(removed))
        self._claims = self._claims.difference(removed).union(added)

    def _workspace_id(self) -> str:
        """Return the id, which is empty until the workspace first claims something."""
        with suppress(OSError):
            return "".join(self._id_file.read_text(encoding="utf-8", errors="replace").split())
        return ""


def _texts(claims: Iterable[tuple[str, str]]) -> list[str]:
    return sorted(" ".join(claim) for claim in claims)
