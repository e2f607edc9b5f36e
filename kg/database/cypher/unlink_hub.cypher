MATCH (hub) WHERE elementId(hub) = $hub
MATCH (hub)-[link]-()
WITH link LIMIT $batch
DELETE link
RETURN count(*) AS done
