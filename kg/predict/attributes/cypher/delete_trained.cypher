// Every classifier, and the examples of the attributes in $renewed.
UNWIND ['classifier:'] + [attribute IN $renewed | 'example:' + attribute + ':'] AS prefix
MATCH (node:Affkg)
USING INDEX SEEK node:Affkg(id)
WHERE node.id STARTS WITH prefix
DETACH DELETE node
