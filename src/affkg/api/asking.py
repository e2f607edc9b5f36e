"""Named queries, patterns and Cypher."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from affkg.api.session import Session

if TYPE_CHECKING:
    from affkg.kg.database.graph import Row
    from affkg.queries.catalogue import Query
    from affkg.queries.derive import Derived


@dataclass(frozen=True)
class QueryAnswer:
    """A named query's rows, and what a person should know about them."""

    rows: list[Row]
    notes: list[str]


class AskingMethods(Session):
    """The catalogue of queries, and Cypher."""

    def derive(self, drop: Sequence[str] = ()) -> Derived:
        """Search the stored videos with the patterns of affordances and verbs that are new or changed.

        `drop` names patterns whose results are taken out, whoever's file found them.
        """
        from affkg.queries.derive import derive

        return derive(self.graph, drop=drop, progress=self._progress)

    def queries(self) -> dict[str, Query]:
        """Return the named queries: affkg's, and those in this workspace."""
        from affkg.queries.catalogue import queries

        return queries(self._workspace)

    def query_problems(self) -> list[str]:
        """Return what is wrong with each of the workspace's query files that cannot be read."""
        from affkg.queries.catalogue import user_queries

        return list(user_queries(self._workspace).bad.values())

    def query_folder(self) -> Path:
        """Return the folder of the workspace's query files."""
        from affkg.queries.files import user_folder

        return user_folder(self._workspace)

    def find_query(self, name: str) -> Query:
        """Return the named query: its title, its parameters and its Cypher."""
        from affkg.queries.catalogue import find_query

        return find_query(name, self._workspace)

    def affordance_names(self) -> list[str]:
        """Return the affordances that have a pattern: affkg's, and those in this workspace."""
        from affkg.queries.patterns import patterns

        return list(patterns(self._workspace))

    def verb_names(self) -> list[str]:
        """Return the verbs that have a pattern: affkg's, and those in this workspace."""
        from affkg.queries.patterns import verb_patterns

        return list(verb_patterns(self._workspace))

    def compare(self, video: str, other: str) -> list[Row]:
        """Return two takes' steps side by side, with how each pair differs. Give each video's name or id."""
        from affkg.queries.comparison import compare

        return compare(self.graph, video, other)

    def query(self, name: str, /, **parameters: Any) -> list[Row]:
        """Return a named query's rows."""
        return self.find_query(name).run(self.graph, **parameters)

    def answer(self, name: str, /, **parameters: Any) -> QueryAnswer:
        """Return a named query's rows, with notes on why there are none or why they may be out of date."""
        from affkg.queries.derive import count_outdated_videos
        from affkg.queries.patterns import KINDS

        query = self.find_query(name)
        query.bind(**parameters)
        rows, unknown_name = query.answer(self.graph, **parameters)
        notes = []
        for kind, link in (("affordance", "AFFORDS"), ("verb", "HAS_STEP")):
            if link in query.cypher and (videos := count_outdated_videos(self.graph, KINDS[kind])):
                notes.append(
                    f"Stored videos not yet searched for a new or changed {kind}: {videos}. Run: affkg derive"
                )
        if not rows and (advice := unknown_name or query.if_empty):
            notes.append(advice)
        return QueryAnswer(rows, notes)

    def cypher(
        self, text: str, values: Mapping[str, Any] | None = None, /, *, write: bool = False, **parameters: Any
    ) -> list[Row]:
        """Return a statement's rows. The server refuses changes unless `write` is set.

        Its parameters are the keywords, and the items of `values`, which may have any name.
        """
        return self.graph.cypher(text, {**(values or {}), **parameters}, write=write)
