// Objects and their moments, found by what they look like, what they are called and what was done with them.

const MOST_HITS = 24;

function hitCard(hit) {
  const entity = byId.get(hit.id), { video } = entity, [first, last] = video.span;
  const frameAt = (time) => first + nearestIndex(last - first + 1, (at) => timeOf(video, first + at), time);
  const frames = { start: frameAt(hit.start_s ?? 0), end: frameAt(hit.end_s ?? 0) }, href = periodAddress(video, frames);
  return html("div.card.example.hit",
    html("a", { href }, playingMoment(video, frames, [entity], thumbnail(entity)) ?? thumbnail(entity)),
    html("b", isThing(entity) ? objectLink(entity) : entity.title),
    html("a.quiet", { href }, `${video.name}, ${period(video, frames)}`),
    hit.steps.length > 0 && html("span", hit.steps.map(({ verb }) => verb).join(", ")),
    html("span.quiet", { title: `Score ${hit.score}` }, `found by its ${hit.matched.join(", ")}`));
}

function searchPage(values) {
  const text = values.get("q") ?? "";
  const box = html("input.grows", { name: "q", value: text, required: "", "aria-label": "Words", placeholder: "Such as: yellow mug, or pour into a bowl" });
  if (!text) requestAnimationFrame(() => box.focus());
  return [form(({ q }) => { location.hash = address("search", { q }); }, box, submit("Search")),
    text.trim() !== "" && later("div.stack", async () => {
      const { rows } = await api("GET", withQuery("search", { text, limit: MOST_HITS }));
      if (rows.some(({ id }) => !byId.has(id))) await fetchIndex();
      const hits = rows.filter(({ id }) => byId.has(id));
      if (!hits.length) return html("p.empty", `Nothing matches “${text}”.`);
      return html("div.examples.hits", hits.map((hit) => withVideo(byId.get(hit.id).video, () => hitCard(hit), "div.example.loading")));
    })];
}
