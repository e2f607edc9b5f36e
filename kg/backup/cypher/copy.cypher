CREATE (other:`Labels`)
SET other = $properties
RETURN elementId(other) AS element
