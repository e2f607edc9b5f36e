// The model goes with the last cluster.
MATCH (model:Affkg {id: 'model'})
OPTIONAL MATCH (root:Affkg {id: model.root})
WITH model, root
WHERE root IS NULL
DETACH DELETE model
