// Record which version of one pattern, if any, some videos have been searched with.
UNWIND $videos AS id
MATCH (video:Affkg {id: id})
USING INDEX SEEK video:Affkg(id)
SET video.patterns = COLLECT {
  UNWIND [held IN coalesce(video.patterns, []) WHERE NOT held STARTS WITH $key + ':'] + $stamps AS stamp
  RETURN stamp ORDER BY stamp
}
