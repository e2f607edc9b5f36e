// A row gives affkg's end by its element id, or else by its id.
UNWIND $rows AS row
CALL (row) {
  MATCH (ours) WHERE elementId(ours) = row.element RETURN ours
  UNION
  WITH row WHERE row.element IS NULL MATCH (ours:Affkg {id: row.id}) RETURN ours
}
MATCH (other) WHERE elementId(other) = row.node
WITH row, CASE WHEN row.inward THEN other ELSE ours END AS start, CASE WHEN row.inward THEN ours ELSE other END AS end
CREATE (start)-[link:`TYPE`]->(end)
SET link = row.properties
RETURN DISTINCT row.id AS id
