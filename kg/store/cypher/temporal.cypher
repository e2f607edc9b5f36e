UNWIND $rows AS row
MATCH (subject:Affkg {id: row.subject})
MATCH (object:Affkg {id: row.object})
CREATE (subject)-[:SUBJECT_OF]->(:Affkg:TemporalRelation {relation: row.relation})
       -[:HAS_OBJECT]->(object)
