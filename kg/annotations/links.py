"""Links between affkg's nodes and other people's nodes in the same database."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping
from contextlib import suppress

from affkg.errors import InputError
from affkg.kg.database.transaction import Row, Transaction, filled, statement

_NODE = re.compile(r"([^:=]+):([^=]+)=(.+)", re.DOTALL)


def read(tx: Transaction, video: str) -> list[Row]:
    """Return the links of a video's entities: `entity`, `id`, `type`, `inward`, `node` and `properties`."""
    return tx.run(statement("read_links", __package__), video=video)


def refer(tx: Transaction, entity: str, node: str) -> None:
    """Make an entity refer to the one node that `LABEL:KEY=VALUE` picks out, and to no other."""
    if not (parts := _NODE.fullmatch(node)):
        raise InputError(f"--node cannot be {node!r}. Write LABEL:KEY=VALUE, as in Cup:uid=cup-7.")
    label, key, text = parts.groups()
    values: list[object] = [text]
    with suppress(ValueError):
        values.append(int(text))
    found = tx.run(filled(statement("find_node", __package__), Label=label, key=key), values=values)
    if len(found) != 1:
        raise InputError(
            f"{'More than one node' if found else 'No node'} of yours has the label {label!r} and "
            f"{key} = {text!r}. Give a label and a property that pick out one."
        )
    delete_reference(tx, entity)
    properties = {"label": label, "key": key, "value": found[0]["value"]}
    link = {"type": "REFERS_TO", "inward": False, "node": found[0]["node"], "properties": properties}
    recreate(tx, [link | {"id": entity}])


def delete_reference(tx: Transaction, entity: str) -> None:
    """Undo `refer`."""
    tx.run(statement("delete_references", __package__), ids=[entity])


def move(
    tx: Transaction, links: list[Row], matches: Mapping[str, str], unmatched: Container[str]
) -> list[str]:
    """Pass `links`, as `read` gave them before a new analysis, to the entities that `matches` maps theirs to.

    A link with no match is deleted and returned in words, as its entity's id may now be another thing's. But
    links that are no references stay on the `unmatched` entities, which kept their id and match nothing.
    """
    moved = [link for link in links if matches.get(link["entity"], link["entity"]) != link["entity"]]
    orphans = [link for link in links if link["entity"] not in matches]
    lost = [link for link in orphans if link["type"] == "REFERS_TO" or link["entity"] not in unmatched]
    tx.run(statement("delete_links", __package__), rows=moved + lost)
    recreate(tx, [link | {"id": matches[link["entity"]]} for link in moved])
    return [
        f"node {in_words(link)}" if link["type"] == "REFERS_TO" else f"link {link['type']}" for link in lost
    ]


def recreate(tx: Transaction, links: list[Row]) -> list[Row]:
    """Create links, and return those whose end in affkg's graph is gone.

    A link has `type`, `properties`, `inward` if it points to affkg's node, and the other `node`'s element id.
    affkg's node is given by its `element` id, or else by its `id`.
    """
    by_type = defaultdict(list)
    for link in links:
        by_type[link["type"]].append(link)
    found = {
        row["id"]
        for kind, rows in by_type.items()
        for row in tx.run(filled(statement("create_links", __package__), TYPE=kind), rows=rows)
    }
    return [link for link in links if link["id"] not in found]


def in_words(link: Row) -> str:
    """Name a reference's node as it was given, or by its element id if the user's own Cypher made it."""
    with suppress(KeyError):
        return "{label}:{key}={value}".format_map(link["properties"])
    return str(link["node"])
