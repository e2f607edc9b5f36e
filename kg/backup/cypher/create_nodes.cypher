UNWIND range(0, size($numbers) - 1) AS place
CREATE (node:`Labels`)
SET node = $properties[place]
RETURN collect($numbers[place]), collect(toInteger(substring(elementId(node), size($prefix))))
