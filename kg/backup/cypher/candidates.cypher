MATCH (other:`Labels`)
WHERE NOT other:Affkg AND (other.`key` IN $values OR elementId(other) IN $elements)
RETURN elementId(other) AS element, properties(other) AS properties
