// The graphlets of each shape in each cluster, as [the object's id, the partner's, start frame, end frame].
MATCH (shape:Affkg)
USING INDEX SEEK shape:Affkg(id)
WHERE shape.id STARTS WITH 'shape:'
MATCH (shape)<-[:HAS_SHAPE]-(graphlet:Affkg)
WITH shape, graphlet.cluster AS cluster,
     collect([[(graphlet)-[:ABOUT]->(object) | object.id][0], [(graphlet)-[:PARTNER]->(partner) | partner.id][0],
              graphlet.start_frame, graphlet.end_frame]) AS members
RETURN shape {.id, .summary, .structure, .embedding} AS shape, cluster, members
