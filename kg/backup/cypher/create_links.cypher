UNWIND range(0, size($starts) - 1) AS place
MATCH (start) WHERE id(start) = $starts[place]
MATCH (end) WHERE id(end) = $ends[place]
CREATE (start)-[link:`TYPE`]->(end)
SET link = $properties[place]
