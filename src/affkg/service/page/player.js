// The video itself, with masks and names.

const MASKS_KEY = "affkg.masks", LONGEST_FRAME_S = 1, DRAG_PX = 5;

// The index of the number nearest to `wanted`, among `count` that rise.
function nearestIndex(count, numberAt, wanted) {
  let [low, high] = [0, count - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (numberAt(middle) <= wanted) low = middle;
    else high = middle;
  }
  return wanted - numberAt(low) <= numberAt(high) - wanted ? low : high;
}

// `on.frame` hears of each frame that is shown, and `on.entity` of a click on one.
class Player {
  store = null;
  place = 0;
  run = null;
  highlighted = [];

  constructor(video, on) {
    Object.assign(this, { video, on, wanted: video.span[0] });
    this.canvas = html("canvas");
    this.shapes = svg("g");
    this.overlay = svg("svg.overlay", { viewBox: `0 0 ${video.width} ${video.height}` }, this.shapes);
    this.notice = html("div.notice");
    this.toggle = html("button.primary.play", { click: () => (this.run ? this.pause() : this.play()) }, "Play");
    this.slider = html("input", { type: "range", min: 0, value: 0, "aria-label": "Frame", input: () => this.jump(+this.slider.value) });
    this.clock = html("span.quiet.clock");
    this.speed = choice("speed", [[0.25, "¼×"], [0.5, "½×"], [1, "1×"], [2, "2×"]], 1);
    this.masks = html("input", { type: "checkbox", checked: localStorage.getItem(MASKS_KEY) !== "off" && "", change: () => {
      localStorage.setItem(MASKS_KEY, this.masks.checked ? "on" : "off");
      this.draw();
    } });
    const screen = html("div.screen", { style: { "--shape": video.width / video.height } }, this.canvas, this.overlay);
    this.element = html("div.player", html("div.stage", screen, this.notice),
      html("div.controls", this.toggle, this.slider, this.clock, this.speed,
        html("label", { title: "Masks are found again from the stored boxes, about one frame a second. Between those they move with the box." },
          this.masks, " Masks")));
  }

  // Open the recording, again after each correction.
  async open() {
    if (!this.store) fill(this.notice, html("p", "Opening the recording…"));
    try {
      const earlier = this.store, source = await api("GET", `videos/${this.video.id}/source`);
      this.store = new FrameStore(this.video, source);
      this.slider.max = source.frames.length - 1;
      fill(this.notice);
      await this.show(this.placeOf(earlier?.frames[this.place] ?? this.wanted));
    } catch (error) {
      this.fail(error);
    }
  }

  fail(error) {
    this.pause();
    const relocate = async ({ path }) => {
      await runJob(this.notice.firstChild, "PUT", `videos/${this.video.id}/source`, { path });
      this.video.source = path;
      await this.open();
    };
    const isMissing = error.status === 409 || error.status === 403;
    fill(this.notice, html("div.stack", html("b", "The recording cannot be played"),
      html("p", error.message.replace(/ Give the recording's path with `[^`]*`.*/, "")),
      isMissing ? form(relocate, pathChooser(), submit("It is here now")) : button("Try again", () => this.open())));
  }

  get frame() {
    return this.store?.frames[this.place] ?? this.wanted;
  }

  placeOf(frame) {
    return nearestIndex(this.store.frames.length, (at) => this.store.frames[at], frame);
  }

  seek(frame) {
    this.wanted = frame;
    if (this.store) this.jump(this.placeOf(frame));
    else this.on.frame(frame);
  }

  jump(place) {
    this.pause();
    if (this.store) this.show(clamp(place, 0, this.store.frames.length - 1));
  }

  // Only one frame is fetched at a time, so that dragging does not queue up all that it passes.
  async show(place) {
    this.slider.value = this.place = place;
    this.clock.textContent = `${seconds(this.video, this.frame)} s · frame ${this.frame}`;
    this.on.frame(this.frame);
    await this.fetching;
    if (place !== this.place) return;
    const shown = await (this.fetching = this.store.at(place).catch((error) => this.fail(error)));
    if (!shown || place !== this.place) return;
    this.shown = { ...shown, place };
    Object.assign(this.canvas, { width: shown.image.naturalWidth, height: shown.image.naturalHeight });
    this.canvas.getContext("2d").drawImage(shown.image, 0, 0);
    this.canvas.dataset.frame = shown.frame;
    this.draw();
  }

  // Play in the recording's own time, from here or through `range`.
  async play(range) {
    if (!this.store) return;
    const run = this.run = {}, { frames } = this.store, last = range ? this.placeOf(range.end) : frames.length - 1;
    this.toggle.textContent = "Pause";
    const first = range ? this.placeOf(range.start) : this.place % last || 0;
    for (let place = first; place <= last && this.run === run && this.element.isConnected; place++) {
      const began = performance.now();
      await this.show(place);
      const lasts = Math.min(timeOf(this.video, frames[place + 1] ?? frames[place]) - timeOf(this.video, frames[place]), LONGEST_FRAME_S);
      await new Promise((resolve) => { setTimeout(resolve, began + 1000 * lasts / this.speed.value - performance.now()); });
    }
    if (this.run === run) this.pause();
    this.draw();
  }

  pause() {
    this.run = null;
    this.toggle.textContent = "Play";
  }

  highlight(entities) {
    this.highlighted = entities.filter(Boolean);
    this.draw();
  }

  draw() {
    if (!this.shown) return;
    const { width, height, entities } = this.video, { boxes, place } = this.shown, shapes = [], names = [];
    const unit = 1.55 * width / (this.overlay.clientWidth || width), pixels = (value, at) => value * (at % 2 ? height : width);
    const area = (entity) => (([x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0))(boxes.get(localId(entity)));
    for (const entity of entities.filter((each) => boxes.has(localId(each))).sort((a, b) => area(b) - area(a))) {
      const id = localId(entity), [x0, y0, x1, y1] = boxes.get(id).map(pixels), colour = `rgb(${this.store.colors.get(id)})`;
      const outline = this.masks.checked && this.store.outline(place, id, boxes.get(id));
      const d = outline ? outline.map((polygon) => `M${polygon.map(pixels)}z`).join("") : `M${x0} ${y0}H${x1}V${y1}H${x0}z`;
      const state = this.highlighted.includes(entity) ? ".chosen" : this.highlighted.length ? ".faded" : "";
      shapes.push(svg(`path.${outline ? "mask" : "box"}.is-${entity.kind}${state}`,
        { d, style: { color: colour }, pointerdown: () => this.picked || this.on.entity(entity) }, svg("title", entity.title)));
      const heights = entity.kind === "surface" ? [y1 - 4 * unit, y0 + 10 * unit] : [y0 - 3 * unit, y1 + 9 * unit, (y0 + y1) / 2];
      names[state === ".chosen" ? "unshift" : "push"]({ text: entity.title, x: (x0 + x1) / 2, heights, colour, state });
    }
    this.shapes.replaceChildren(...shapes, ...placeLabels(names, [0, 0, width, height], unit).map(({ text, x, y, colour, state }) => (
      svg(`text${state}`, { x, y, fill: colour, "font-size": 8 * unit, "stroke-width": 2.2 * unit }, text))));
    this.fetchMasks();
  }

  async fetchMasks() {
    const place = this.store.nextMask(this.place, !this.run);
    if (this.isMasking || place === undefined || !this.masks.checked || !this.element.isConnected) return;
    this.isMasking = true;
    await this.store.fetchMask(place).catch((error) => {
      this.masks.checked = false;
      toast("div.toast.error", html("span", `Boxes are shown in place of masks. ${error.message}`));
    });
    this.isMasking = false;
    this.draw();
  }

  // Until it is called with no function, each click or drag gives `picked` a {point} or a {box}, in the video's pixels.
  pick(picked) {
    this.picked = picked;
    this.overlay.querySelector(".picking")?.remove();
    if (!picked) return;
    this.pause();
    const { width, height } = this.video, mark = svg("path.picked");
    let from;
    const pointOf = ({ clientX, clientY }) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.overlay.getScreenCTM().inverse());
      return [clamp(x, 0, width - 1), clamp(y, 0, height - 1)].map(Math.round);
    };
    const update = (event) => {
      const to = pointOf(event), reach = DRAG_PX * width / this.overlay.clientWidth;
      const box = [0, 1, 2, 3].map((side) => Math[side < 2 ? "min" : "max"](from[side % 2], to[side % 2]));
      const isBox = Math.min(box[2] - box[0], box[3] - box[1]) > reach;
      mark.setAttribute("d", isBox ? `M${box[0]} ${box[1]}H${box[2]}V${box[3]}H${box[0]}z`
        : `M${to[0] - 2 * reach} ${to[1]}h${4 * reach}M${to[0]} ${to[1] - 2 * reach}v${4 * reach}`);
      return isBox ? { box } : { point: to };
    };
    this.overlay.append(svg("g.picking", svg("rect", { width, height,
      pointerdown: (event) => { from = pointOf(event); event.target.setPointerCapture(event.pointerId); },
      pointermove: (event) => from && update(event),
      pointerup: (event) => { if (from) picked({ frame: this.frame, ...update(event) }); from = null; } }), mark));
  }
}
