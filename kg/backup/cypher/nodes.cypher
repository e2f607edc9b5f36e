// Not every node has an id of affkg's, so the numbers in the element ids say what the links join.
UNWIND range($first, $first + $size - 1) AS number
MATCH (node) WHERE elementId(node) = $prefix + toString(number)
WITH number, node, labels(node) AS labels
WHERE 'Affkg' IN labels AND NOT ('Store' IN labels AND coalesce(node.id, '') IN ['store', 'store:commit'])
RETURN number, labels, properties(node),
       [(node)-[link]->(other) WHERE other:Affkg |
        [type(link), toInteger(substring(elementId(other), size($prefix))), properties(link)]]
