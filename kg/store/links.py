"""Links between affkg's entities and other people's nodes in the same database."""

import re
from collections.abc import Container
from contextlib import suppress

from affkg.errors import InputError
from affkg.kg.database.transaction import Row, Transaction, filled, statement

_NODE = re.compile(r"([^:=]+):([^=]+)=(.+)", re.DOTALL)


def refer(tx: Transaction, entity: str, node: str) -> None:
    """Make an entity refer to the one node that `LABEL:KEY=VALUE` picks out, and to no other."""
    if not (parts := _NODE.fullmatch(node)):
        raise InputError(f"--node cannot be {node!r}. Write LABEL:KEY=VALUE, as in Cup:uid=cup-7.")
    label, key, text = parts.groups()
    values: list[object] = [text]
    with suppress(ValueError):
        values.append(int(text))
    found = tx.run(filled(statement("find_node"), Label=label, key=key), values=values)
    if len(found) != 1:
        raise InputError(
            f"{'More than one node' if found else 'No node'} of yours has the label {label!r} and "
            f"{key} = {text!r}. Give a label and a property that pick out one."
        )
    tx.run(statement("delete_references"), ids=[entity])
    properties = {"label": label, "key": key, "value": found[0]["value"]}
    link = {"type": "REFERS_TO", "outgoing": True, "node": found[0]["node"], "properties": properties}
    _create(tx, entity, link)


def move(tx: Transaction, links: list[Row], heirs: dict[str, str], free: Container[str]) -> list[str]:
    """Pass `links`, as `read_links` gave them before a new analysis, to their entities' heirs.

    One with no heir is deleted and returned in words, as its entity's id may now be another thing's. But
    links that are no references stay on the `free` entities: those that kept their id and are nobody's heir.
    """
    moved = [link for link in links if heirs.get(link["entity"], link["entity"]) != link["entity"]]
    orphans = [link for link in links if link["entity"] not in heirs]
    lost = [link for link in orphans if link["type"] == "REFERS_TO" or link["entity"] not in free]
    tx.run(statement("delete_links"), rows=moved + lost)
    for link in moved:
        _create(tx, heirs[link["entity"]], link)
    return [f"node {in_words(own)}" if own["type"] == "REFERS_TO" else f"link {own['type']}" for own in lost]


def in_words(link: Row) -> str:
    """Name a reference's node as it was given, or by its element id if the user's own Cypher made it."""
    with suppress(KeyError):
        return "{label}:{key}={value}".format_map(link["properties"])
    return str(link["node"])


def _create(tx: Transaction, entity: str, link: Row) -> None:
    tx.run(filled(statement("link"), TYPE=link["type"]), entity=entity, link=link)
