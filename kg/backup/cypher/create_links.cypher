UNWIND range(0, size($starts) - 1) AS place
MATCH (start) WHERE elementId(start) = $prefix + toString($starts[place])
MATCH (end) WHERE elementId(end) = $prefix + toString($ends[place])
CREATE (start)-[link:`TYPE`]->(end)
SET link = $properties[place]
