// A hand set it down. The target is what it then stood on, if that was seen.
// @says puts {object} down[ on {target}]
// @condition it is off its support in a hand: carried, touched or moving
UNWIND $holds AS hold
WITH hold WHERE hold.lifted
// @condition it is seen at rest just after
  AND hold.destination IS NOT NULL
// @condition it is then not inside anything, which would be put-in
  AND NOT hold.destination.inside
// @condition it does not fall or fly there
  AND NOT hold.dropped
RETURN hold.entity AS entity, hold.destination.entity AS target, hold.destination.evidence AS evidence,
       hold.destination.confidence AS confidence,
       hold.destination.frame AS start_frame, hold.destination.frame AS end_frame
