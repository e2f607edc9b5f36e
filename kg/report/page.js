// The report's data, and the pieces that every view is made of. Text only ever becomes text nodes.
"use strict";

const learned = JSON.parse(document.getElementById("learned").textContent);
const clusters = learned.clusters.map((cluster) => ({ ...cluster, members: [] }));
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const videos = [...document.querySelectorAll("script.video")].map(readVideo);
videos.sort((a, b) => (
  byName(a.name, b.name) || byName(a.started ?? "", b.started ?? "") || timeOf(a, a.span[0]) - timeOf(b, b.span[0])));
const isThing = (entity) => entity.kind === "object" || entity.kind === "surface";
const thingsOf = (video) => video.entities.filter(isThing).sort((a, b) => (
  byName(a.kind, b.kind) || b.affordances.length - a.affordances.length || byName(a.name, b.name)));
const objects = videos.flatMap(thingsOf);
const byId = new Map([...videos, ...objects, ...clusters].map((item) => [item.id, item]));
const ranked = [...clusters].sort((a, b) => b.members.length - a.members.length || byName(a.id, b.id));
ranked.forEach((cluster, rank) => {
  cluster.number = rank + 1;
  cluster.title = cluster.name ?? "unnamed";
  cluster.colour = `hsl(${(210 + rank * 137.5) % 360} 58% ${[50, 54, 40][rank % 3]}%)`;
});
for (const entity of objects) {
  for (const id of entity.same.filter((other) => byId.has(other))) {
    entity.sightings.add(byId.get(id));
    byId.get(id).sightings.add(entity);
  }
}

function readVideo(block) {
  const video = JSON.parse(block.textContent);
  const entities = video.entities;
  video.block = block.nextElementSibling;
  for (const entity of entities) Object.assign(entity, { video, clusters: new Set(), sightings: new Set() });
  video.episodes = video.episodes.map(([start, end, calculus, relation, subject, object, confidence, doubtful, words], index) => (
    { start, end, calculus, relation, subject: entities[subject], object: entities[object], confidence, doubtful, words, index }));
  for (const [about, partner, cluster, start, end] of video.graphlets) {
    clusters[cluster].members.push({ video, about: entities[about], partner: entities[partner], start, end });
    entities[about].clusters.add(clusters[cluster]);
  }
  return video;
}

// Seconds from the video's first frame to this one.
function timeOf(video, frame) {
  return video.times ? video.times[frame] : frame / video.fps;
}

// When a frame ends: one frame period later or at the next frame, so that nothing is drawn through a pause.
function endOf(video, frame) {
  return Math.min(timeOf(video, frame) + 1 / video.fps, timeOf(video, frame + 1) ?? Infinity);
}

function pictureOf(video, index) {
  if (index === null) return null;
  video.pictures ??= JSON.parse(video.block.textContent);
  return video.pictures[index];
}

// html("a.chip", {href}, ...children). A function is a listener, and `style` is an object of properties.
function build(namespace, selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  if (classes.length) element.classList.add(...classes);
  for (const part of parts.flat(Infinity)) {
    if (part?.constructor === Object) {
      for (const [key, value] of Object.entries(part)) {
        if (key === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
        else if (typeof value === "function") element.addEventListener(key, value);
        else if (value !== undefined && value !== false) element.setAttribute(key, value);
      }
    } else if (part !== null && part !== undefined && part !== false) element.append(part);
  }
  return element;
}
const html = (...parts) => build("http://www.w3.org/1999/xhtml", ...parts);
const svg = (...parts) => build("http://www.w3.org/2000/svg", ...parts);

function address(view, values = {}) {
  const query = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
  return `#${view}${query && "?"}${query}`;
}
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const seconds = (video, frame) => timeOf(video, frame).toFixed(1);
const period = (video, { start, end }) => `${seconds(video, start)}–${seconds(video, end)} s`;
const videoLink = (video) => html("a", { href: address("videos", { id: video.id }) }, video.name);
const objectLink = (entity) => html("a", { href: address("objects", { id: entity.id }) }, entity.name);
const episodeAddress = (video, episode) => address("videos", { id: video.id, episode: String(episode.index) });
const periodAddress = (video, { start, end }) => address("videos", { id: video.id, at: `${start}-${end}` });

function thumbnail(entity) {
  const source = pictureOf(entity.video, entity.picture);
  if (source) return html("img.picture", { src: source, alt: entity.name, title: entity.name });
  return html("span.picture.none", { title: `${entity.name}: no picture` }, entity.kind);
}

// The first `step` items, and a button for more, so that the page stays small however much there is.
function paginated(container, items, render, step) {
  let shown = 0;
  const more = html("button.more", { click: grow });
  function grow() {
    container.append(...items.slice(shown, (shown += step)).map(render));
    more.textContent = `Show more (${(items.length - shown).toLocaleString("en")} left)`;
    more.hidden = shown >= items.length;
  }
  grow();
  return [container, more];
}

// The round step (1, 2 or 5 times a power of ten) that cuts `extent` into at most `count` parts.
function tickStep(extent, count) {
  const rough = extent / count, power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
}

// The colour class of a relation's bars and nodes.
const TONES = { Sup: "support", On: "support", Cont: "contain", PP: "contain", C: "touch" };
const tone = (calculus, relation) => (
  Object.hasOwn(TONES, relation) ? TONES[relation] : { DiSR: "other", RCC5: "other" }[calculus] ?? "motion");
