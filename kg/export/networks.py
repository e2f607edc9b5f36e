"""The graph as GraphML and as a networkx graph."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from affkg.kg.database.graph import Row
from affkg.kg.export.selection import Selection
from affkg.kg.export.text import lexical, plain, xml

if TYPE_CHECKING:
    import networkx as nx

_TYPES = {str: "string", int: "long", float: "double", bool: "boolean"}


def to_networkx(selection: Selection) -> nx.MultiDiGraph:
    """Return the nodes by id, with their properties. Nodes and edges have a `type`."""
    import networkx as nx

    network = nx.MultiDiGraph()
    for start, end, data in _elements(selection):
        if end is None:
            network.add_nodes_from([(start, data)])
        else:
            network.add_edges_from([(start, end, data)])
    return network


def write_graphml(selection: Selection, path: Path) -> None:
    """Write what `to_networkx` returns, without holding it in memory. Lists become JSON."""
    keys: dict[tuple[str, str, str], int] = {}
    # The keys come first in the file, and are known last.
    with TemporaryFile("w+", encoding="utf-8", dir=path.parent) as body:
        for start, end, data in _elements(selection):
            tag = "node" if end is None else "edge"
            ends = f'id="{xml(start)}"' if end is None else f'source="{xml(start)}" target="{xml(end)}"'
            values = "".join(
                f'<data key="k{keys.setdefault((tag, name, _TYPES[type(value)]), len(keys))}">'
                f"{xml(lexical(value))}</data>"
                for name, value in zip(data, map(plain, data.values()), strict=True)
            )
            body.write(f"<{tag} {ends}>{values}</{tag}>\n")
        body.seek(0)
        with path.open("w", encoding="utf-8") as file:
            file.write('<?xml version="1.0" encoding="utf-8"?>\n')
            file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
            for (tag, name, kind), number in keys.items():
                file.write(f'<key id="k{number}" for="{tag}" attr.name="{xml(name)}" attr.type="{kind}"/>\n')
            file.write('<graph edgedefault="directed">\n')
            shutil.copyfileobj(body, file)
            file.write("</graph>\n</graphml>\n")


def _elements(selection: Selection) -> Iterator[tuple[str, str | None, Row]]:
    """Yield a node as `(id, None, data)`, and an edge as `(start, end, data)`."""
    for node in selection.nodes():
        yield node.id, None, node.properties | {"type": node.label}
        for link in node.links:
            yield node.id, link.target, link.properties | {"type": link.type}
