// A vessel was tilted with its mouth above its opening, and not put into it.
// @extends pour
RETURN target.id AS entity, evidence.id AS evidence, sure AS confidence
