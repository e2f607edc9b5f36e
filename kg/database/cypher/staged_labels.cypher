CALL db.labels() YIELD label
WHERE label STARTS WITH $prefix
RETURN label
