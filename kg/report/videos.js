// A video: its facts and its key moments.

// `whole` is for the video's page, where `selected` is an episode and `range` some frames to highlight.
function videoCard(video, { whole = false, selected = null, range = null } = {}) {
  const things = thingsOf(video), [first, last] = video.span;
  const facts = [video.started && `${video.started.slice(0, 19).replace("T", " ")} UTC`, period(video, { start: first, end: last }), plural(things.length, "object"),
    plural(video.episodes.length, "episode")];
  for (const episode of video.episodes.filter(({ start, end }) => start > first || end < last)) {
    for (const entity of [episode.subject, episode.object ?? episode.subject]) entity.isUsed = true;
  }
  return html("article.card.film",
    html("div.heading", html("h2", videoLink(video)), html("span.quiet", facts.filter(Boolean).join(" · "))),
    video.task && html("p.task", "Task: ", video.task),
    video.source && html("p.source.quiet", "Read from ", video.source),
    video.moments.length > 0 && html("div.moments", { style: { "max-width": `${310 * video.moments.length}px` } },
      video.moments.map((moment, index) => momentFigure(video, moment, index))),
    video.moments.some((moment) => moment.picture === null) && html("p.collage.quiet",
      "Key moments are collages: each object's best view is put in its tracked box, and hands are outlines."),
    video.episodes.length ? timeline(video, whole, selected, range) : html("p.quiet", "No interaction was seen."),
    selected && episodeDetails(video, selected),
    video.doubts.length > 0 && html("section.doubts", html("h3", "Doubts"),
      paginated(html("div"), video.doubts, (doubt) => html("p", doubt), whole ? 100 : 3)));
}

// An episode's things, and the key moments that fall in it.
function episodeDetails(video, episode) {
  const thing = (entity) => html("div.example", thumbnail(entity), isThing(entity) ? objectLink(entity) : html("span", entity.name));
  const figures = video.moments.map((moment, index) => (
    episode.start <= moment.frame && moment.frame <= episode.end && momentFigure(video, moment, index)));
  return html("section.episode", html("h3", "Selected episode"), html("p", describeEpisode(video, episode)),
    html("div.examples", [episode.subject, episode.object].filter(Boolean).map(thing)), html("div.moments", figures));
}

// The part of the image in which the objects are, at 4:3, as [x, y, width, height] in pixels.
function objectRegion(video) {
  const boxes = video.moments.flatMap((moment) => moment.boxes).filter(([at]) => video.entities[at].kind === "object");
  if (!boxes.length) return [0, 0, video.width, video.height];
  const [x0, y0, x1, y1] = [1, 2, 3, 4].map((side) => Math[side < 3 ? "min" : "max"](...boxes.map((box) => box[side])));
  const width = Math.max(1.15 * (x1 - x0), 1.7 * (y1 - y0), video.width / 4), height = 0.75 * width;
  return [(x0 + x1 - width) / 2, (y0 + y1 - height) / 2, width, height];
}

function momentFigure(video, moment, index) {
  const photo = pictureOf(video, moment.picture), episode = video.episodes[moment.episode];
  const view = photo ? [0, 0, video.width, video.height] : objectRegion(video), unit = view[2] / 200;
  const area = ([, x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);
  const layer = ([at]) => ({ surface: 0, object: 1 })[video.entities[at].kind] ?? 2;
  const shapes = [], labels = [];
  for (const [at, x0, y0, x1, y1] of [...moment.boxes].sort((a, b) => layer(a) - layer(b) || area(b) - area(a))) {
    const entity = video.entities[at], acts = entity === episode?.subject || entity === episode?.object;
    const box = { x: x0, y: y0, width: x1 - x0, height: y1 - y0 }, title = svg("title", entity.name);
    const crop = !photo && entity.kind === "object" && pictureOf(video, entity.picture);
    if (crop) shapes.push(svg("image", box, { href: crop }, title));
    else if (photo ? acts && entity.kind !== "surface" : entity.kind !== "body") {
      shapes.push(svg(`rect.${photo ? "outline" : entity.kind}`, box, { rx: 3 * unit }, title));
    }
    if (entity.kind !== "surface" && (acts || (!episode && entity.kind === "object" && entity.isUsed))) {
      const [above, below] = [y0 - 3 * unit, y1 + 9 * unit];
      labels.push({ text: entity.name, x: (x0 + x1) / 2, heights: isThing(entity) ? [below, above] : [above, below] });
    }
  }
  const names = placeLabels(labels, view, unit).map(({ text, x, y }) => (
    svg("text", { x, y, "font-size": 8 * unit, "stroke-width": 2.2 * unit }, text)));
  const words = episode?.words ?? (index ? "at the end" : "at the start");
  const figure = html("figure", { tabindex: 0, title: "Click to enlarge", click: () => figure.classList.toggle("large") },
    svg("svg.scene", { viewBox: view.join(" "), role: "img", "aria-label": words },
      photo && svg("image.photo", { href: photo, width: video.width, height: video.height }), shapes, names),
    html("figcaption", html("b.number", index + 1), html("span", html("span.quiet", `${seconds(video, moment.frame)} s `), words)));
  return figure;
}

// Give each name the first of its heights at which it covers no other, or else leave it out.
function placeLabels(names, [left, top, width, height], unit) {
  const placed = [];
  for (const { text, x: centre, heights } of names) {
    const half = Math.min(2.3 * unit * text.length, width / 2), x = clamp(centre, left + half, left + width - half);
    const y = heights.map((choice) => clamp(choice, top + 9 * unit, top + height - 3 * unit)).find((choice) => (
      placed.every((other) => Math.abs(other.y - choice) > 8 * unit || Math.abs(other.x - x) > half + other.half)));
    if (y !== undefined) placed.push({ text, x, y, half });
  }
  return placed;
}

const videosView = {
  items: videos,
  words: (video) => [video.name, video.id, video.started, video.task, video.source, ...video.episodes.map((episode) => episode.words),
    ...video.entities.flatMap((entity) => [entity.name, ...affordancesOf(entity).map((claim) => claim.name)])],
  list: (found) => paginated(html("div.stack"), found, (video) => videoCard(video), 8),
  one(video, values) {
    const [start, end] = (values.get("at") ?? "").split("-").map(Number);
    const range = video.span[0] <= start && start <= end && end <= video.span[1] ? { start, end } : null;
    const selected = video.episodes.find((episode) => String(episode.index) === values.get("episode"));
    return [videoCard(video, { whole: true, selected, range: selected ?? range }),
      paginated(html("div.grid"), thingsOf(video), (entity) => objectCard(entity), 48)];
  },
};
