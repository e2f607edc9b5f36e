MATCH (example:Affkg)
USING INDEX SEEK example:Affkg(id)
WHERE example.id STARTS WITH 'example:' AND NOT example.attribute IN $renewed
RETURN example.id AS id, example.attribute AS attribute, example.value AS value,
       example.appearance AS appearance, example {.media_type, .data} AS picture
