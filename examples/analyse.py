"""Take the graph into networkx and NumPy. Run ask.py first."""

import networkx as nx

import affkg

with affkg.connect() as kb:
    network, arrays = kb.networkx(), kb.embeddings()

uses = nx.subgraph_view(network, filter_edge=lambda *edge: network.edges[edge]["type"] == "AFFORDS")
for entity, affordance in uses.edges():
    print(network.nodes[entity]["name"], network.nodes[affordance]["name"])
print(arrays["embeddings"].shape, "for", len(set(arrays["objects"])), "objects")
