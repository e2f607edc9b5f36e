MATCH (node:`Label`)
WHERE NOT node:Store OR NOT coalesce(node.id, '') IN ['store', 'store:commit']
WITH node LIMIT $batch
DETACH DELETE node
RETURN count(*) AS done
