// A video: its key moments, and its episodes on a timeline.

const TONE_ORDER = ["contain", "support", "touch", "motion", "other"];

function videoCard(video, { whole = false, at = null } = {}) {
  const things = thingsOf(video), [first, last] = video.span;
  const facts = [period(video, { start: first, end: last }), counted(things.length, "object"),
    counted(video.episodes.length, "episode")];
  const frame = framing(video);
  for (const own of video.episodes.filter(({ start, end }) => start > first || end < last)) {
    for (const entity of [own.subject, own.object ?? own.subject]) entity.isUsed = true;
  }
  return html("article.card.film",
    html("div.heading", html("h2", videoLink(video)), html("span.quiet", facts.join(" · "))),
    video.moments.length > 0 && html("div.moments", { style: { "max-width": `${310 * video.moments.length}px` } },
      video.moments.map((own, place) => moment(video, own, place, frame))),
    video.episodes.length ? timeline(video, whole, at) : html("p.quiet", "No interaction was seen."),
    video.doubts.length > 0 && html("section.doubts", html("h3", "Doubts"),
      gradually(html("div"), video.doubts, (doubt) => html("p", doubt), whole ? 100 : 3)));
}

// The part of the image in which the objects are, at 4:3.
function framing(video) {
  const boxes = video.moments.flatMap((own) => own.boxes).filter(([at]) => video.entities[at].kind === "object");
  if (!boxes.length) return [0, 0, video.width, video.height];
  const [x0, y0, x1, y1] = [1, 2, 3, 4].map((side) => Math[side < 3 ? "min" : "max"](...boxes.map((box) => box[side])));
  const width = Math.max(1.15 * (x1 - x0), 1.7 * (y1 - y0), video.width / 4), height = 0.75 * width;
  return [(x0 + x1 - width) / 2, (y0 + y1 - height) / 2, width, height];
}

function moment(video, own, place, frame) {
  const photo = pictureOf(video, own.picture), episode = video.episodes[own.episode];
  const view = photo ? [0, 0, video.width, video.height] : frame, unit = view[2] / 200;
  const area = ([, x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);
  const layer = ([at]) => ({ surface: 0, object: 1 })[video.entities[at].kind] ?? 2;
  const shapes = [], wanted = [];
  for (const [at, x0, y0, x1, y1] of [...own.boxes].sort((a, b) => layer(a) - layer(b) || area(b) - area(a))) {
    const entity = video.entities[at], acts = entity === episode?.subject || entity === episode?.object;
    const box = { x: x0, y: y0, width: x1 - x0, height: y1 - y0 }, title = svg("title", entity.name);
    const crop = !photo && entity.kind === "object" && pictureOf(video, entity.picture);
    if (crop) shapes.push(svg("image", box, { href: crop }, title));
    else if (photo ? acts && entity.kind !== "surface" : entity.kind !== "body") {
      shapes.push(svg(`rect.${photo ? "outline" : entity.kind}`, box, { rx: 3 * unit }, title));
    }
    if (entity.kind !== "surface" && (acts || (!episode && entity.kind === "object" && entity.isUsed))) {
      const [above, below] = [y0 - 3 * unit, y1 + 9 * unit];
      wanted.push({ text: entity.name, x: (x0 + x1) / 2, heights: isThing(entity) ? [below, above] : [above, below] });
    }
  }
  const names = legible(wanted, view, unit).map(({ text, x, y }) => (
    svg("text", { x, y, "font-size": 8 * unit, "stroke-width": 2.2 * unit }, text)));
  const words = episode?.words ?? (place ? "at the end" : "at the start");
  const figure = html("figure", { tabindex: 0, title: "Click to enlarge", click: () => figure.classList.toggle("large") },
    svg("svg.scene", { viewBox: view.join(" "), role: "img", "aria-label": words },
      photo && svg("image.photo", { href: photo, width: video.width, height: video.height }), shapes, names),
    html("figcaption", html("b.number", place + 1), html("span", html("span.quiet", `${seconds(video, own.frame)} s `), words)));
  return figure;
}

// Give each name the first of its heights at which it covers no other, or else leave it out.
function legible(names, [left, top, width, height], unit) {
  const placed = [];
  for (const { text, x: centre, heights } of names) {
    const half = Math.min(2.3 * unit * text.length, width / 2), x = clamp(centre, left + half, left + width - half);
    const y = heights.map((own) => clamp(own, top + 9 * unit, top + height - 3 * unit)).find((own) => (
      placed.every((other) => Math.abs(other.y - own) > 8 * unit || Math.abs(other.x - x) > half + other.half)));
    if (y !== undefined) placed.push({ text, x, y, half });
  }
  return placed;
}

function timeline(video, whole, at) {
  const first = video.span[0], length = video.span[1] + 1 - first;
  const along = (frames) => `${100 * frames / length}%`;
  const extent = ({ start, end }) => ({ left: along(start - first), width: along(end + 1 - start) });
  const order = ([own]) => TONE_ORDER.indexOf(tone(own.calculus, own.relation));
  const isStill = ([own]) => own.end + 1 - own.start === length;
  const isAsked = (own) => own.start === at?.start && own.end === at.end;
  const sureness = (own) => (own.confidence < 1 ? `, confidence ${percent(own.confidence)}` : "");
  const rows = new Map();
  for (const own of video.episodes) rows.get(own.words)?.push(own) ?? rows.set(own.words, [own]);
  const sorted = [...rows.values()].sort((a, b) => isStill(a) - isStill(b) || a[0].start - b[0].start || order(a) - order(b));
  const step = whole ? Math.max(60, sorted.findIndex((own) => own.some(isAsked)) + 1) : 12;
  const row = (episodes) => html(isStill(episodes) ? "div.row.still" : "div.row", html("span.label", { title: episodes[0].words }, episodes[0].words),
    html("div.lane", episodes.map((own) => html(`i.bar.${tone(own.calculus, own.relation)}${isAsked(own) ? ".asked" : ""}${own.doubtful ? ".doubtful" : ""}`,
      { style: extent(own), title: `${own.words}, ${period(video, own)} (frames ${own.start}–${own.end})${sureness(own)}` }))));
  const [list, more] = gradually(html("div"), sorted, row, step);
  const marks = html("div.marks", at && html("i.period", { style: extent(at) }), video.moments.map((own, place) => (
    html("i.mark", { style: { left: along(own.frame + 0.5 - first) } }, html("b.number", place + 1)))));
  const axis = html("div.lane.axis"), sheet = html("div.sheet", marks, list, html("div.row", html("span.label"), axis));
  function zoom(times) {
    const tick = roundSteps(length / video.fps, Math.min(8, innerWidth / 130) * times), ticks = [];
    for (let n = Math.ceil(first / video.fps / tick); n * tick * video.fps < first + length * (1 - 0.04 / times); n++) {
      ticks.push(html("span", { style: { left: along(n * tick * video.fps - first) } }, `${+(n * tick).toFixed(3)} s`));
    }
    axis.replaceChildren(...ticks);
    sheet.style.width = `${100 * times}%`;
  }
  zoom(1);
  const closest = Math.min(8, Math.log2(length / video.fps / 15));
  const slider = closest > 0.5 && html("label.zoom.quiet", "Zoom ", html("input",
    { type: "range", min: 0, max: closest, step: "any", value: 0, input: (event) => zoom(2 ** event.target.value) }));
  return [html("div.timeline", sheet), slider, more];
}

const videosView = {
  items: videos,
  words: (video) => [video.name, video.id, ...video.episodes.map((own) => own.words),
    ...video.entities.flatMap((entity) => [entity.name, ...affordancesOf(entity).map((own) => own.name)])],
  list: (found) => gradually(html("div.stack"), found, (video) => videoCard(video), 8),
  one(video, values) {
    const [start, end] = (values.get("at") ?? "").split("-").map(Number);
    return [videoCard(video, { whole: true, at: end >= 0 ? { start, end } : null }),
      gradually(html("div.grid"), thingsOf(video), (entity) => objectCard(entity), 48)];
  },
};
