// A row gives affkg's end by Neo4j's number for it (own), or else by its id.
UNWIND $rows AS row
CALL (row) {
  MATCH (own) WHERE id(own) = row.own RETURN own
  UNION
  WITH row WHERE row.own IS NULL MATCH (own:Affkg {id: row.id}) RETURN own
}
MATCH (other) WHERE elementId(other) = row.element
WITH row, CASE WHEN row.inward THEN other ELSE own END AS start, CASE WHEN row.inward THEN own ELSE other END AS end
CREATE (start)-[link:`TYPE`]->(end)
SET link = row.properties
RETURN DISTINCT row.id AS id
