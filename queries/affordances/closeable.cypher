// It was closed.
// @extends close
RETURN thing.id AS entity, evidence.id AS evidence
