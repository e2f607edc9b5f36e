// Something went round and round inside it.
// @extends stir
RETURN target.id AS entity, evidence.id AS evidence, round.confidence AS confidence
