// The parts come only if the model differs from the caller's copy.
MATCH (model:Affkg {id: 'attribute-model'})
USING INDEX SEEK model:Affkg(id)
RETURN model.format AS format, model.digest AS digest,
       CASE WHEN model.digest = $known THEN []
            ELSE [(model)-[:HAS_WEIGHTS]->(part) | [part.offset, part.bytes]] END AS parts
