// A video's episodes on a timeline in seconds, with a row for each sentence.

const LEGEND = { contain: "contains", support: "supports", touch: "touches", motion: "moves or acts", other: "other" };
const [CARD_ROWS, PAGE_ROWS] = [12, 60];
const [SHORTEST_VIEW_S, MOST_DOUBLINGS] = [15, 8]; // how far the zoom goes

function describeEpisode(video, episode) {
  const confidence = episode.confidence < 1 ? `, confidence ${percent(episode.confidence)}` : "";
  return `${episode.words}, ${period(video, episode)} (frames ${episode.start}–${episode.end})${confidence}`;
}

// Where frames lie on a video's timeline.
function timeScale(video) {
  const origin = timeOf(video, video.span[0]), duration = endOf(video, video.span[1]) - origin || 1 / video.fps;
  const share = (seconds) => `${100 * seconds / duration}%`;
  const extent = ({ start, end }) => (
    { left: share(timeOf(video, start) - origin), width: share(endOf(video, end) - timeOf(video, start)) });
  const middle = (frame) => share((timeOf(video, frame) + endOf(video, frame)) / 2 - origin);
  return { origin, duration, share, extent, middle };
}

// Steps that overlap, as those of two hands can, go in different lanes.
function stepRows(video, extent) {
  const lanes = [];
  for (const step of video.steps) {
    const lane = lanes.find((steps) => steps.at(-1).end < step.start);
    if (lane) lane.push(step);
    else lanes.push([step]);
  }
  const block = (step) => Object.assign(html(`a.step${step.doubtful ? ".doubtful" : ""}`,
    { href: periodAddress(video, step), style: extent(step), title: `${step.words}, ${period(video, step)}` }, step.words), { item: step });
  return lanes.map((steps, place) => html("div.row.of-steps", html("b.label", !place && "Steps"), html("div.lane", steps.map(block))));
}

// The links of a step or an episode have it as their `item`. `handles` gives what goes inside an episode's bar.
function timeline(video, { whole, selected, range, moments = [], handles, hint = "Click a bar for its things and frames." }) {
  const { origin, duration, share, extent, middle } = timeScale(video);
  const rank = ([episode]) => Object.keys(LEGEND).indexOf(tone(episode.calculus, episode.relation));
  const isStill = ([episode]) => episode.start === video.span[0] && episode.end === video.span[1];
  const rows = [...Map.groupBy(video.episodes, (episode) => episode.words).values()]
    .sort((a, b) => isStill(a) - isStill(b) || a[0].start - b[0].start || rank(a) - rank(b));
  const link = (episode, selector, ...parts) => Object.assign(
    html(selector, { href: episodeAddress(video, episode), draggable: "false" }, parts), { item: episode });
  const bar = (episode) => link(episode,
    `a.bar.${tone(episode.calculus, episode.relation)}${episode === selected ? ".asked" : ""}${episode.doubtful ? ".doubtful" : ""}`,
    { style: extent(episode), title: describeEpisode(video, episode) }, handles?.(episode));
  const row = (episodes) => html(isStill(episodes) ? "div.row.still" : "div.row",
    link(episodes[0], "a.label", { title: episodes[0].words }, episodes[0].words),
    html("div.lane", episodes.map(bar)));
  const step = whole ? Math.max(PAGE_ROWS, rows.findIndex((episodes) => episodes.includes(selected)) + 1) : CARD_ROWS;
  const [list, more] = paginated(html("div"), rows, row, step);
  const marks = html("div.marks", range && html("i.period", { style: extent(range) }), moments.map(({ frame }, index) => (
    html("i.mark", { style: { left: middle(frame) } }, html("b.number", index + 1)))));
  const axis = html("div.lane.axis"), sheet = html("div.sheet", marks, stepRows(video, extent), list, html("div.row", html("span.label"), axis));
  function zoom(factor) {
    const tick = tickStep(duration, Math.min(8, innerWidth / 130) * factor), ticks = [];
    for (let n = Math.ceil(origin / tick); n * tick < origin + duration * (1 - 0.04 / factor); n++) {
      ticks.push(html("span", { style: { left: share(n * tick - origin) } }, `${+(n * tick).toFixed(3)} s`));
    }
    axis.replaceChildren(...ticks);
    sheet.style.width = `${100 * factor}%`;
  }
  zoom(2 ** (video.zoom ?? 0));
  const doublings = Math.min(MOST_DOUBLINGS, Math.log2(duration / SHORTEST_VIEW_S));
  const slider = doublings > 0.5 && html("label.zoom.quiet", "Zoom ", html("input",
    { type: "range", min: 0, max: doublings, step: "any", value: video.zoom ?? 0, input: (event) => zoom(2 ** (video.zoom = event.target.value)) }));
  return [html("div.timeline", sheet), slider, more, legend(video, hint)];
}

function legend(video, hint) {
  const tones = new Set(video.episodes.map((episode) => tone(episode.calculus, episode.relation)));
  return html("p.legend.quiet",
    Object.entries(LEGEND).filter(([name]) => tones.has(name)).map(([name, words]) => html("span", html(`i.key.${name}`), words)),
    video.episodes.some((episode) => episode.doubtful) && html("span", "hatched: doubtful"),
    html("span", hint));
}
