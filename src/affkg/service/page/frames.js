// A video's frames, fetched from its recording as they are needed.

const [CHUNK, KEPT_CHUNKS, PLAYER_SIDE_PX] = [10, 60, 960];
const [MASK_EVERY, MASKS_AHEAD] = [5, 30]; // in frames that are played
const [MOMENT_FRAMES, MOMENT_SIDE_PX, MOMENTS_AT_ONCE, MOMENT_MARGIN_S, MOMENT_LOOP_MS] = [12, 480, 2, 0.4, 2400];
const localId = (entity) => entity.id.slice(entity.id.indexOf("/") + 1);

// Resolves to frames: {frame, image, boxes}, with boxes by `localId` in shares of the image's size.
async function fetchClip(video, values) {
  return Promise.all((await api("GET", withQuery(`videos/${video.id}/clip`, values))).map(async ({ frame, jpeg, boxes }) => {
    const image = html("img", { src: `data:image/jpeg;base64,${jpeg}` });
    await image.decode();
    const shares = (box) => box.map((side, at) => side / (at % 2 ? image.naturalHeight : image.naturalWidth));
    return { frame, image, boxes: new Map(Object.entries(boxes).map(([id, box]) => [id, shares(box)])) };
  }));
}

// A place is an index into `frames`, the frames that are played.
class FrameStore {
  chunks = new Map();
  masks = new Map();

  constructor(video, { frames, colors }) {
    Object.assign(this, { video, frames, colors: new Map(Object.entries(colors)) });
  }

  // Resolves to the frame at a place, or one beside it if that is damaged. The next chunk is fetched meanwhile.
  async at(place) {
    const chunk = await this.chunk(Math.floor(place / CHUNK));
    this.chunk(Math.floor(place / CHUNK) + 1).catch(() => {});
    return chunk.findLast(({ frame }) => frame <= this.frames[place]) ?? chunk[0];
  }

  async chunk(number) {
    const frames = this.frames.slice(number * CHUNK, (number + 1) * CHUNK);
    if (frames.length && !this.chunks.has(number)) {
      const values = { start: frames[0], end: frames.at(-1), most: CHUNK, long_side: PLAYER_SIDE_PX };
      this.chunks.set(number, fetchClip(this.video, values).catch((error) => {
        this.chunks.delete(number);
        throw error;
      }));
      if (this.chunks.size > KEPT_CHUNKS) this.chunks.delete(this.chunks.keys().next().value);
    }
    return this.chunks.get(number);
  }

  // A mask takes the server a second: the paused frame's comes first, and then some of those ahead.
  nextMask(place, isPaused) {
    const first = Math.round(place / MASK_EVERY) * MASK_EVERY;
    const ahead = Array.from({ length: MASKS_AHEAD / MASK_EVERY }, (_, n) => first + n * MASK_EVERY);
    return [...isPaused ? [place] : [], ...ahead].find((at) => at < this.frames.length && !this.masks.has(at));
  }

  async fetchMask(place) {
    const { frame, boxes } = await this.at(place);
    const outlines = await api("GET", `videos/${this.video.id}/frames/${frame}/outlines`);
    this.masks.set(place, { boxes, outlines: new Map(Object.entries(outlines)) });
  }

  // An entity's mask as polygons: that of a frame nearby, moved and scaled with its box. Undefined if none has come.
  outline(place, id, box) {
    const near = Array.from({ length: 2 * MASK_EVERY + 1 }, (_, n) => place + Math.ceil(n / 2) * (n % 2 ? -1 : 1));
    const mask = near.map((at) => this.masks.get(at)).find((found) => found?.outlines.get(id)?.length && found.boxes.has(id));
    const from = mask?.boxes.get(id);
    const moved = (value, axis) => box[axis] + (value - from[axis]) * (box[axis + 2] - box[axis]) / (from[axis + 2] - from[axis] || 1);
    return mask?.outlines.get(id).map((polygon) => polygon.map((value, at) => moved(value, at % 2)));
  }
}

// The moments that are in sight, which alone are fetched and played.
const momentsInSight = new Set();
let momentsLoading = 0;
const momentWatcher = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) momentsInSight[isIntersecting ? "add" : "delete"](target);
  loadMoments();
});
setInterval(() => momentsInSight.forEach((moment) => moment.draw?.()), MOMENT_LOOP_MS / MOMENT_FRAMES / 2);

function loadMoments() {
  for (const moment of momentsInSight) {
    if (momentsLoading < MOMENTS_AT_ONCE && moment.load) {
      momentsLoading++;
      moment.load().catch((error) => { moment.title = error.message; }).finally(() => loadMoments(momentsLoading--));
      moment.load = null;
    }
  }
}

// Some frames around these entities, in a loop. `still` shows until they come, and if they cannot.
function playingMoment(video, { start, end }, entities, still) {
  if (!video.source || matchMedia("(prefers-reduced-motion)").matches) return undefined;
  const moment = html("div.moment", still), margin = Math.round(MOMENT_MARGIN_S * video.fps);
  moment.load = async () => {
    const frames = await fetchClip(video, { start: start - margin, end: end + margin, most: MOMENT_FRAMES, long_side: MOMENT_SIDE_PX });
    const ids = entities.filter((entity) => entity.kind === "object").map(localId);
    const { naturalWidth: width, naturalHeight: height } = frames[0].image;
    const region = regionOf(frames.flatMap(({ boxes }) => ids.map((id) => boxes.get(id))).filter(Boolean), width, height);
    const canvas = html("canvas", { width: 320, height: 240 }), context = canvas.getContext("2d");
    moment.draw = () => {
      const { image, boxes } = frames[Math.floor(performance.now() / MOMENT_LOOP_MS * frames.length) % frames.length];
      const scale = canvas.width / region[2], [x0, y0, x1, y1] = boxes.get(localId(entities[0])) ?? [];
      context.setTransform(scale, 0, 0, scale, -scale * region[0], -scale * region[1]);
      context.drawImage(image, 0, 0);
      Object.assign(context, { strokeStyle: "#ffd84d", lineWidth: 3 / scale });
      context.strokeRect(x0 * width, y0 * height, (x1 - x0) * width, (y1 - y0) * height);
    };
    moment.draw();
    moment.replaceChildren(canvas);
  };
  momentWatcher.observe(moment);
  return moment;
}

// The 4:3 part of an image around these boxes, as [x, y, width, height] in pixels.
function regionOf(boxes, width, height) {
  const side = (at) => Math[at < 2 ? "min" : "max"](...(boxes.length ? boxes : [[0, 0, 1, 1]]).map((box) => box[at])) * (at % 2 ? height : width);
  const [x0, y0, x1, y1] = [0, 1, 2, 3].map(side);
  const across = Math.min(Math.max(1.3 * (x1 - x0), 1.7 * (y1 - y0), width / 4), width, height / 0.75), down = 0.75 * across;
  return [clamp((x0 + x1 - across) / 2, 0, width - across), clamp((y0 + y1 - down) / 2, 0, height - down), across, down];
}
