// It went round and round inside a container.
// @extends stir
RETURN thing.id AS entity, evidence.id AS evidence, round.confidence AS confidence
