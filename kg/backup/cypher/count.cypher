CALL () { MATCH (node:Affkg) RETURN count(node) AS nodes }
RETURN nodes - COUNT { MATCH (store:Affkg) WHERE store.id IN ['store', 'store:commit'] } AS nodes,
       COUNT { (:Affkg:Video) } AS videos
