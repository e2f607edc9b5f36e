"""Making links between affkg's nodes and other people's again, once affkg's have been made anew."""

from collections import defaultdict

from affkg.kg.database.transaction import Row, Transaction, filled, statement


def relink(tx: Transaction, links: list[Row]) -> list[Row]:
    """Create links, as `cypher/relink.cypher` takes them, and return those whose end is gone."""
    by_type = defaultdict(list)
    for link in links:
        by_type[link["type"]].append(link)
    found = {
        row["id"]
        for kind, rows in by_type.items()
        for row in tx.run(filled(statement("relink"), TYPE=kind), rows=rows)
    }
    return [link for link in links if link["id"] not in found]
