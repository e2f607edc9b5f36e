UNWIND $ids AS id
MATCH (:Affkg {id: id})-[link:REFERS_TO]->()
DELETE link
