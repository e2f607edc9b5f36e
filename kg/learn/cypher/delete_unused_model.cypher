// The model goes with the last cluster.
MATCH (model:Affkg {id: 'model'})
OPTIONAL MATCH (root:Affkg {id: model.root})
WITH model, root
WHERE root IS NULL
FOREACH (node IN [(model)-[:HAS_WEIGHTS]->(part:Affkg) | part] + model | DETACH DELETE node)
