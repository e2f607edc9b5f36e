// The pieces that every view is made of. Text only ever becomes text nodes.
"use strict";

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
const objectLink = (entity) => html("a", { href: address("objects", { id: entity.id }) }, entity.title);
const episodeAddress = (video, episode) => address("videos", { id: video.id, episode: String(episode.index) });
const periodAddress = (video, { start, end }) => address("videos", { id: video.id, at: `${start}-${end}` });

function thumbnail(entity) {
  const source = pictureOf(entity.video, entity.picture);
  if (source) return html("img.picture", { src: source, alt: entity.title, title: entity.title });
  return html("span.picture.none", { title: `${entity.title}: no picture` }, entity.kind);
}

// The first `step` items, and a button for more, so that the page stays small however much there is.
function paginated(container, items, render, step) {
  let shown = 0;
  const more = html("button.more", { click: grow });
  function grow() {
    container.append(...items.slice(shown, (shown += step)).map((item) => render(item)));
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
