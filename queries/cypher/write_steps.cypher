// Each row is a video's steps, in order. A step's links name nodes by their places in the row's `nodes`.
UNWIND $rows AS row
CALL (row) {
  UNWIND range(0, size(row.nodes) - 1) AS place
  MATCH (node:Affkg {id: row.nodes[place]})
  USING INDEX SEEK node:Affkg(id)
  WITH node ORDER BY place
  RETURN collect(node) AS nodes
}
CALL (row, nodes) {
  UNWIND row.steps AS given
  MERGE (step:Affkg {id: given.properties.id})
  SET step:Step, step += given.properties
  FOREACH (video IN nodes[..1] | CREATE (video)-[:HAS_STEP]->(step))
  FOREACH (node IN [place IN given.thing | nodes[place]] | CREATE (step)-[:ACTS_ON]->(node))
  FOREACH (node IN [place IN given.target | nodes[place]] | CREATE (step)-[:TARGET]->(node))
  FOREACH (node IN [place IN given.hand | nodes[place]] | CREATE (step)-[:BY]->(node))
  FOREACH (node IN [place IN given.evidence | nodes[place]] | CREATE (step)-[:EVIDENCE]->(node))
  FOREACH (node IN [place IN given.requires | nodes[place]] | CREATE (step)-[:REQUIRES]->(node))
  FOREACH (node IN [place IN given.adds | nodes[place]] | CREATE (step)-[:ADDS]->(node))
  FOREACH (node IN [place IN given.deletes | nodes[place]] | CREATE (step)-[:DELETES]->(node))
  WITH step ORDER BY given.properties.index
  RETURN collect(step) AS steps
}
UNWIND range(1, size(steps) - 1) AS place
WITH steps[place - 1] AS earlier, steps[place] AS later
CREATE (earlier)-[:NEXT]->(later)
