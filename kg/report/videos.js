// A video: its facts and its key moments.

function videoHeading(video, tool) {
  const [start, end] = video.span;
  const facts = [video.started && `${video.started.slice(0, 19).replace("T", " ")} UTC`, period(video, { start, end }),
    plural(thingsOf(video).length, "object"), plural(video.episodes.length, "episode")];
  return html("div.heading", html("h2", videoLink(video)), html("span.quiet", facts.filter(Boolean).join(" · ")),
    video.doubtful > 0 && html("a.chip.predicted", { href: address("videos", { id: video.id }) }, `${video.doubtful} doubtful`), tool);
}

// `whole` is for the video's page, where `selected` is an episode and `range` some frames to highlight.
function videoCard(video, { whole = false, selected = null, range = null } = {}) {
  const [first, last] = video.span;
  for (const episode of video.episodes.filter(({ start, end }) => start > first || end < last)) {
    for (const entity of [episode.subject, episode.object ?? episode.subject]) entity.isUsed = true;
  }
  const stepLink = (step) => html("li", html("a", { href: periodAddress(video, step), title: period(video, step) }, step.words));
  return html("article.card.film",
    videoHeading(video, host.videoTools(video)),
    video.task && html("p.task", "Task: ", video.task),
    video.source && html("p.source.quiet", "Read from ", video.source),
    video.steps.length > 0 && paginated(html("ol.steps"), video.steps, stepLink, whole ? 100 : 10),
    video.moments.length > 0 && html("div.moments", { style: { "max-width": `${310 * video.moments.length}px` } },
      video.moments.map((moment, index) => momentFigure(video, moment, index))),
    video.moments.some((moment) => moment.picture === null) && html("p.collage.quiet",
      "Key moments are collages: each object's best view is put in its tracked box, and hands are outlines."),
    video.episodes.length ? timeline(video, { whole, selected, range, moments: video.moments }) : html("p.quiet", "No interaction was seen."),
    selected && episodeDetails(video, selected),
    doubtsOf(video, whole ? 100 : 3));
}

function doubtsOf(video, most) {
  const titled = (id) => {
    const title = byId.get(`${video.id}/${id}`)?.title ?? id;
    return title === id ? id : `${title} (${id})`;
  };
  return video.doubts.length > 0 && html("section.doubts", html("h3", "Doubts"),
    paginated(html("div"), video.doubts, (doubt) => html("p", doubt.replace(/\bobject-\d+/g, titled)), most));
}

// An episode's things, and the key moments that fall in it.
function episodeDetails(video, episode) {
  const thing = (entity) => html("div.example", thumbnail(entity), isThing(entity) ? objectLink(entity) : html("span", entity.title));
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
    const box = { x: x0, y: y0, width: x1 - x0, height: y1 - y0 }, title = svg("title", entity.title);
    const crop = !photo && entity.kind === "object" && pictureOf(video, entity.picture);
    if (crop) shapes.push(svg("image", box, { href: crop }, title));
    else if (photo ? acts && entity.kind !== "surface" : entity.kind !== "body") {
      shapes.push(svg(`rect.${photo ? "outline" : entity.kind}`, box, { rx: 3 * unit }, title));
    }
    if (entity.kind !== "surface" && (acts || (!episode && entity.kind === "object" && entity.isUsed))) {
      const [above, below] = [y0 - 3 * unit, y1 + 9 * unit];
      labels.push({ text: entity.title, x: (x0 + x1) / 2, heights: isThing(entity) ? [below, above] : [above, below] });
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
  for (const { text, x: centre, heights, ...rest } of names) {
    const half = Math.min(2.3 * unit * text.length, width / 2), x = clamp(centre, left + half, left + width - half);
    const y = heights.map((choice) => clamp(choice, top + 9 * unit, top + height - 3 * unit)).find((choice) => (
      placed.every((other) => Math.abs(other.y - choice) > 8 * unit || Math.abs(other.x - x) > half + other.half)));
    if (y !== undefined) placed.push({ text, x, y, half, ...rest });
  }
  return placed;
}

// The episode, or else the frames, that an address asks for.
function askedFor(video, values) {
  const [start, end] = (values.get("at") ?? "").split("-").map(Number);
  const selected = video.episodes.find((episode) => String(episode.index) === values.get("episode"));
  return { selected, range: selected ?? (video.span[0] <= start && start <= end && end <= video.span[1] ? { start, end } : null) };
}

function listedVideos(found, values) {
  const doubtful = found.filter((video) => video.doubtful > 0).sort((a, b) => b.doubtful - a.doubtful);
  const chosen = values.has("doubtful") && doubtful.length > 0;
  return [
    doubtful.length > 0 && html("div.filters", html("div.chips", html("a.chip", { "aria-current": chosen && "true",
      href: address("videos", { q: values.get("q"), doubtful: !chosen && "1" }) }, "With doubtful episodes", html("small", doubtful.length)))),
    paginated(html("div.stack"), chosen ? doubtful : found, (video) => withVideo(video, () => videoCard(video)), 8)];
}

const objectGrid = (video) => paginated(html("div.grid"), thingsOf(video), objectCard, 48);

const videosView = {
  items: () => videos,
  words: (video) => [video.name, video.id, video.started, video.task, video.source,
    ...video.words ?? [...video.steps, ...video.episodes].map(({ words }) => words),
    ...video.entities.flatMap((entity) => [entity.name, entity.category, ...affordancesOf(entity).map((claim) => claim.name)])],
  list: listedVideos,
  one: (video, values) => withVideo(video, () => [videoCard(video, { whole: true, ...askedFor(video, values) }), objectGrid(video)]),
};
