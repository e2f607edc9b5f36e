// The name goes on the cluster's shapes too, which carry it through later runs.
MATCH (cluster:Affkg {id: $id})
USING INDEX SEEK cluster:Affkg(id)
SET cluster.label = $name, cluster.name = coalesce($name, cluster.shows)
WITH cluster
MATCH (shape:Affkg)
WHERE shape.id STARTS WITH 'shape:' AND shape.cluster = cluster.id
SET shape.label = $name
