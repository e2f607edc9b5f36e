// A video's page: the player, in step with the timeline, beside the panels that correct it.

const TIMELINE_HINT = "Click a bar to play it, and drag its ends to correct them. Space plays; ← and → step.";
const PANELS = new Map();

class Editor {
  tab = "Review";
  selected = null;

  constructor(video, { selected, range }) {
    this.video = video;
    this.player = new Player(video, { frame: (frame) => this.follow(frame), entity: (entity) => this.select(entity) });
    for (const name of ["heading", "tabs", "panel", "tracks", "grid"]) this[name] = html(`div.editor-${name}`);
    this.element = html("div.editor.stack", html("article.card", this.heading,
      html("div.workbench", this.player.element, html("div.side", this.tabs, this.panel)), this.tracks), this.grid);
    this.element.editor = this;
    this.tracks.addEventListener("click", (event) => this.clickTimeline(event));
    Object.assign(this, { selected, range });
    this.player.wanted = range?.start ?? video.span[0];
    this.draw();
    this.player.open().then(() => range && this.player.play(range));
  }

  draw() {
    const { video } = this;
    const remove = async () => {
      if (!confirm(`Remove ${video.name} from the graph, with its corrections? The recording stays.`)) return;
      await api("DELETE", `videos/${video.id}`);
      library.stale = true;
      location.hash = address("videos");
    };
    fill(this.heading, videoHeading(video), video.task && html("span", "Task: ", video.task), button("Remove video", remove, "button.more"));
    const scrolled = this.tracks.querySelector(".timeline");
    const place = scrolled && { left: scrolled.scrollLeft, top: scrolled.scrollTop };
    fill(this.tracks, timeline(video, { whole: true, selected: this.selected, hint: TIMELINE_HINT, handles: (episode) => this.handles(episode) }));
    this.playhead = this.tracks.querySelector(".marks").appendChild(html("i.playhead"));
    if (place) this.tracks.querySelector(".timeline").scrollTo(place);
    fill(this.grid, objectGrid(video));
    this.drawSelection();
  }

  drawSelection() {
    const { selected } = this, counts = { Review: this.video.doubtful };
    fill(this.tabs, [...PANELS.keys()].map((name) => html("button.tab", { "aria-current": name === this.tab && "true",
      click: () => this.drawSelection(this.tab = name) }, name, counts[name] > 0 && html("small", counts[name]))));
    this.player.pick(null);
    fill(this.panel, PANELS.get(this.tab)(this));
    const open = this.panel.querySelector(".open");
    if (open) scrollWithin(this.panel, open);
    for (const link of this.tracks.querySelectorAll(".bar, .step")) {
      if (link.classList.toggle("asked", link.item === selected)) scrollWithin(this.tracks.querySelector(".timeline"), link);
    }
    this.player.highlight(selected?.kind ? [selected] : ["subject", "object", "thing", "target"].map((role) => selected?.[role]));
    this.follow(this.player.frame);
  }

  // Choose an entity, an episode or a step, and play it. Choosing it again lets it go.
  select(item) {
    this.selected = item === this.selected ? null : item;
    if (this.selected && !item.verb) this.tab = item.kind ? "Objects" : "Review";
    this.drawSelection();
    if (!this.selected || item.kind) return;
    this.player.seek(item.start);
    this.player.play(item);
  }

  follow(frame) {
    this.playhead.style.left = timeScale(this.video).middle(frame);
    for (const row of this.tracks.querySelectorAll(".row:has(a.label)")) {
      row.classList.toggle("now", [...row.lastChild.children].some(({ item }) => item.start <= frame && frame <= item.end));
    }
    const sheet = this.tracks.querySelector(".timeline"), lanes = this.playhead.parentElement;
    const x = this.playhead.offsetLeft - sheet.scrollLeft;
    if (x < 0 || x > sheet.clientWidth - lanes.offsetLeft) sheet.scrollLeft += x - 20;
  }

  // The frame under the pointer. With `edge` 1, the one that ends there; with 0, that starts there.
  frameAt({ clientX }, edge = 0.5) {
    const { video } = this, { left, width } = this.playhead.parentElement.getBoundingClientRect(), [first, last] = video.span;
    const { origin, duration } = timeScale(video), time = (at) => (1 - edge) * timeOf(video, first + at) + edge * endOf(video, first + at);
    return first + nearestIndex(last - first + 1, time, origin + duration * (clientX - left) / width);
  }

  clickTimeline(event) {
    if (!event.target.closest(".sheet") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const item = event.target.closest("a")?.item;
    if (!item) this.player.seek(this.frameAt(event));
    else if (!event.target.matches(".handle")) this.select(item);
  }

  handles(episode) {
    return ["start", "end"].map((side, edge) => {
      let moved = null;
      const place = (handle, frames) => Object.assign(handle.parentElement.style, timeScale(this.video).extent(frames));
      return html(`i.handle.${side}`, {
        pointerdown: (event) => { moved = episode; event.target.setPointerCapture(event.pointerId); },
        pointermove: (event) => {
          if (!moved) return;
          moved = { ...episode, [side]: Math[edge ? "max" : "min"](this.frameAt(event, edge), episode[edge ? "start" : "end"]) };
          place(event.target, moved);
          this.player.seek(moved[side]);
        },
        lostpointercapture: ({ target }) => {
          const frame = moved[side];
          moved = null;
          if (frame === episode[side]) this.select(episode);
          else acting(this.tracks, () => this.changeEpisode(episode, { [`${side}_frame`]: frame }).finally(() => place(target, episode)));
        },
      });
    });
  }

  episodeRoute(episode) {
    return `episodes/${encodeURIComponent(this.video.episode_ids[episode.index])}`;
  }

  changeEpisode(episode, terms) {
    return this.correct("PATCH", this.episodeRoute(episode), terms);
  }

  async correct(method, route, body) {
    await this.corrected(await api(method, `videos/${this.video.id}/${route}`, body), route.startsWith("corrections"));
  }

  // Show the video as it is now, and say what a correction has changed.
  async corrected({ correction, entity, episode, gained, lost, notes }, isUndone = false) {
    await this.reload(!correction.kind.endsWith("episode"), () => (
      byId.get(entity) ?? this.video.episodes[this.video.episode_ids.indexOf(episode)]));
    toast("div.toast", html("div", html("b", `${isUndone ? "Undone: " : ""}${correction.summary}`),
      gained.length > 0 && html("p", `New: ${gained.join("; ")}`), lost.length > 0 && html("p", `Gone: ${lost.join("; ")}`),
      notes.map((note) => html("p", note))),
    !isUndone && button("Undo", () => this.correct("DELETE", `corrections/${correction.id}`)));
  }

  async reload(hasOtherEntities, chosen) {
    library.stale = true;
    await fetchVideo(this.video);
    this.selected = chosen() ?? null;
    this.draw();
    if (hasOtherEntities) this.player.open();
  }
}

// As `scrollIntoView`, which would also move the page.
function scrollWithin(container, element) {
  const [outer, inner] = [container, element].map((each) => each.getBoundingClientRect()), margin = 24;
  container.scrollTop += Math.min(inner.top - outer.top - margin, Math.max(0, inner.bottom - outer.bottom + margin));
}

addEventListener("keydown", (event) => {
  const player = document.querySelector(".editor")?.editor.player;
  if (!player || event.altKey || event.metaKey || event.target.matches("input, select, textarea, summary")) return;
  if (event.key === " " && !event.target.matches("button")) player.toggle.click();
  else if (event.key === "ArrowLeft" || event.key === "ArrowRight") player.jump(player.place + (event.key === "ArrowLeft" ? -1 : 1));
  else return;
  event.preventDefault();
});
