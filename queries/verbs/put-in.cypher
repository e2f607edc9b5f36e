// A hand put, slid or dropped it into a container.
// @says puts {object}[ into {target}]
// @condition a hand takes it from where it rests
UNWIND $holds AS hold
// @condition it is inside something just after
WITH hold WHERE hold.destination.inside
RETURN hold.entity AS entity, hold.destination.entity AS target, hold.destination.evidence AS evidence,
       hold.destination.confidence AS confidence,
       hold.destination.frame AS start_frame, hold.destination.frame AS end_frame
