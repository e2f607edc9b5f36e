"""Read the workspace's graph with py2neo. Run ask.py first."""

from py2neo import Graph

import affkg

server = affkg.LocalServer()
graph = Graph(server.start().uri, auth=("neo4j", server.password()))

for entity in graph.nodes.match("Affkg", "Entity", kind="object"):
    print(entity["name"], sorted(link.end_node["name"] for link in graph.match([entity], "AFFORDS")))
print(graph.run("MATCH (s:Affkg:SpatialRelation {relation: $name}) RETURN s.start_s", name="Cont").evaluate())
