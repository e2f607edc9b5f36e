"""The versions of the server and of the stored graph, and the graph's indexes."""

import re

import neo4j

from affkg.errors import DatabaseError
from affkg.kg.database.transaction import CYPHER_VERSION, statement

FORMAT = 1
"""The version of the stored graph's layout."""
OLDEST_SERVER = (5, 26)
"""The long-term release of Neo4j 5. Before 5.23 there are no scoped subqueries."""


def check_server(session: neo4j.Session, uri: str) -> None:
    """Raise `DatabaseError` if the server is too old."""
    agent = session.run("RETURN 1").consume().server.agent  # an old server would refuse `CYPHER 5`
    if tuple(map(int, re.findall(r"\d+", agent.partition("/")[2])[:2])) < OLDEST_SERVER:
        major, minor = OLDEST_SERVER
        raise DatabaseError(
            f"The server at {uri} is {agent}, and affkg needs Neo4j {major}.{minor} "
            "or newer. Upgrade it, or unset NEO4J_URI to let affkg run its own."
        )


def check_format(stored: object, uri: str) -> None:
    """Raise `DatabaseError` unless this release reads a graph of the `stored` format."""
    if stored != FORMAT:
        raise DatabaseError(
            f"The graph at {uri} has format {stored}, and this affkg reads format {FORMAT}. Upgrade affkg."
        )


def create_indexes(session: neo4j.Session, present: set[str]) -> None:
    """Create the indexes whose names are not `present`. To ask for one that exists would wait for writers."""
    definitions = statement("schema").removeprefix(CYPHER_VERSION).split(";")
    missing = [text for text in definitions if re.findall(r"(\w+) IF NOT EXISTS", text)[0] not in present]
    for text in missing and [*missing, "CALL db.awaitIndexes(3600)"]:
        _define(session, CYPHER_VERSION + text)


def _define(session: neo4j.Session, text: str, may_retry: bool = True) -> None:
    """Run a statement of the schema. IF NOT EXISTS does not see what another writer is just creating."""
    try:
        session.execute_write(lambda tx: tx.run(text).consume())
    except neo4j.exceptions.ClientError as error:
        if not (may_retry and (error.code or "").endswith("AlreadyExists")):
            raise
        _define(session, text, may_retry=False)
