// It was tilted at a head, or it is open and stayed there.
// @extends drink
RETURN thing.id AS entity, evidence.id AS evidence, sure AS confidence
