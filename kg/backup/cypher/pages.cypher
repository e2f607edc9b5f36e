// The first number of each range of $size that has any of affkg's nodes.
MATCH (node:Affkg)
RETURN DISTINCT toInteger(substring(elementId(node), size($prefix))) / $size * $size AS first
