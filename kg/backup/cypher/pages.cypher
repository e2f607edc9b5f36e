// The first number of each range of $size that has any of affkg's nodes.
MATCH (node:Affkg)
RETURN DISTINCT id(node) / $size * $size AS first
