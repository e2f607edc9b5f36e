"""Links between affkg's nodes and other people's, and finding those nodes again in a restore."""

from collections import defaultdict
from collections.abc import Callable

from affkg.kg.annotations import links
from affkg.kg.backup.file import pack
from affkg.kg.database.transaction import Row, Transaction, filled, statement

_KEYS = ("id", "uid", "uuid", "iri", "uri", "name")
"""What tells one node from another, where no link says."""


def read(tx: Transaction, prefix: str) -> list[Row]:
    """Return the other nodes that have links with affkg's, each with those links. See `element_prefix`."""
    return tx.run(statement("foreign", __package__), prefix=prefix)


def find(tx: Transaction, nodes: list[Row]) -> dict[str, str]:
    """Map the `element` of each of `nodes` that is in the database to the element id that it has now."""
    groups = defaultdict(list)
    for node in nodes:
        groups[tuple(node["labels"]), _key(node) or min(node["properties"], default="id")].append(node)
    found: dict[str, str] = {}
    for (labels, key), group in groups.items():
        present = tx.run(
            filled(statement("candidates", __package__), Labels=labels, key=key),
            values=[node["properties"].get(key) for node in group],
            elements=[node["element"] for node in group],
        )
        by_element = {row["element"]: row["properties"] for row in present}
        by_identity = defaultdict(list)
        for row in present:
            by_identity[pack(row["properties"].get(key))].append(row["element"])
        # An element id is reused once its node is deleted, so it is not enough alone.
        kept = {n["element"] for n in group if _could_be(n, by_element.get(n["element"]))}
        found |= {element: element for element in kept}
        for node in (node for node in group if node["element"] not in found):
            alike = [match for match in by_identity[pack(node["properties"].get(key))] if match not in kept]
            equal = [match for match in alike if by_element[match] == node["properties"]]
            if fitting := equal or (alike if _key(node) and len(alike) == 1 else []):
                found[node["element"]] = fitting[0]
                kept.add(fitting[0])
    return found


def relink(
    tx: Transaction,
    nodes: list[Row],
    found: dict[str, str],
    current: list[Row],
    element_of: Callable[[int], str],
) -> int:
    """Create the links of a backup's `nodes`, and return how many of those nodes had to be created too.

    `current` is what `read` gave before the restore. Its links into affkg's nodes are their owners', and
    stay wherever the restored graph has a node of that id. `element_of` maps the backup's numbers to
    element ids.
    """
    rows, restored = [], set()
    for node in nodes:
        if not (element := found.get(node["element"])):
            create = filled(statement("copy", __package__), Labels=node["labels"])
            element = tx.run(create, properties=node["properties"])[0]["element"]
        for link in node["links"]:
            rows.append(link | {"node": element, "element": element_of(link["own"])})
            restored.add((element, link["type"], link["id"], link["inward"]))
    for node in current:
        for link in node["links"]:
            if link["inward"] and (node["element"], link["type"], link["id"], True) not in restored:
                rows.append(link | {"node": node["element"]})
    links.recreate(tx, rows)
    return len(nodes) - len(found)


def _key(node: Row) -> str | None:
    named = [link["properties"].get("key") for link in node["links"] if link["type"] == "REFERS_TO"]
    return next((key for key in (*named, *_KEYS) if isinstance(key, str) and key in node["properties"]), None)


def _could_be(node: Row, now: Row | None) -> bool:
    then = node["properties"]
    keys = [key] if (key := _key(node)) else list(then)
    return now is not None and (not keys or any(now.get(key) == then[key] for key in keys))
