MATCH (node:`Old`)
WHERE NOT node:Store OR NOT coalesce(node.id, '') IN ['store', 'store:commit']
WITH node LIMIT $batch
REMOVE node:`Old`
SET node:`New`
RETURN count(*) AS done
