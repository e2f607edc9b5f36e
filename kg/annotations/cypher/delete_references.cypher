UNWIND $ids AS id
MATCH (entity:Affkg {id: id})-[link:REFERS_TO]->()
USING INDEX SEEK entity:Affkg(id)
DELETE link
