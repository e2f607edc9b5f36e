"""The graph as a networkx graph, and as GraphML."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from affkg.kg.database.graph import Row
from affkg.kg.export.selection import Selection
from affkg.kg.export.text import scalar, xml_safe

if TYPE_CHECKING:
    import networkx as nx


def to_networkx(selection: Selection) -> nx.MultiDiGraph:
    """Return the nodes by id, with their properties. Nodes and edges have a `type`."""
    import networkx as nx

    network = nx.MultiDiGraph()
    for node in selection.nodes():
        network.add_nodes_from([(node.id, node.plain_properties | {"type": node.label})])
        network.add_edges_from(
            (node.id, link.target, link.properties | {"type": link.type}) for link in node.links
        )
    return network


def write_graphml(selection: Selection, path: Path) -> None:
    """Write what `to_networkx` returns. Lists become JSON text."""
    import networkx as nx

    network = nx.MultiDiGraph()
    edges = 0  # networkx would give every edge the id 0
    for node in selection.nodes():
        network.add_nodes_from([(xml_safe(node.id), _values(node.plain_properties, node.label))])
        for link in node.links:
            key, values = f"e{(edges := edges + 1)}", _values(link.properties, link.type)
            network.add_edges_from([(xml_safe(node.id), xml_safe(link.target), key, values)])
    nx.write_graphml(network, text := io.BytesIO(), prettyprint=False)
    path.write_bytes(text.getvalue().replace(b"\r", b"&#13;"))  # XML's readers drop a bare carriage return


def _values(properties: Row, kind: str) -> Row:
    values = ((key, scalar(value)) for key, value in (properties | {"type": kind}).items())
    return {xml_safe(key): xml_safe(value) if isinstance(value, str) else value for key, value in values}
