UNWIND $rows AS row
MATCH (about:Affkg {id: row.about})
MATCH (partner:Affkg {id: row.partner})
MATCH (shape:Affkg {id: row.shape})
CREATE (about)<-[:ABOUT]-(graphlet:Affkg:Graphlet)-[:PARTNER]->(partner), (graphlet)-[:HAS_SHAPE]->(shape)
SET graphlet = row.properties
WITH graphlet, row
UNWIND row.includes AS id
MATCH (spatial:Affkg {id: id})
CREATE (graphlet)-[:INCLUDES]->(spatial)
