// Choosing a recording: from the server's folders, or from this computer as an upload.

const UPLOADS_AT_ONCE = 4;

// A text box named `path`, above the folders that fill it.
function pathChooser() {
  const path = html("input.wide", { name: "path", required: "", placeholder: "A recording, or a folder of them", "aria-label": "Path" });
  const listing = html("div.files");
  async function open(trail) {
    const { entries, more } = await api("GET", trail.length ? withQuery("files", { path: trail.at(-1) }) : "files");
    path.value = trail.at(-1) ?? "";
    if (!entries.length && !trail.length) {
      return fill(listing, html("p.quiet", "The server was given no folder to read. Start it as ", html("code", "affkg serve FOLDER"), "."));
    }
    const entry = ({ name, path: whole, is_folder }) => (
      is_folder ? button(`${name}/`, () => open([...trail, whole]), "button.entry.folder") : button(name, () => { path.value = whole; }, "button.entry"));
    return fill(listing, trail.length > 0 && button("↑ up", () => open(trail.slice(0, -1)), "button.entry.folder"),
      paginated(html("div"), entries, entry, 200), more > 0 && html("p.quiet", `And ${more} more.`));
  }
  acting(listing, () => open([]));
  return [path, listing];
}

// Resolves to the path of what was sent. What an upload that fails has sent is deleted.
async function upload(chosen, place) {
  const nameOf = (file) => file.webkitRelativePath || file.name;
  const files = chosen.filter((file) => !/(^|\/)\./.test(nameOf(file))), stop = new AbortController();
  const total = files.reduce((sum, file) => sum + file.size, 0), { id, path } = await api("POST", "uploads", { bytes: total });
  const bar = html("progress", files.length > 1 && { value: 0, max: total });
  const card = html("div.job", html("div.heading", html("b", `Sending ${plural(files.length, "file")}`),
    button("Cancel", () => stop.abort(new Error("The upload was cancelled.")))), bar);
  place.prepend(card);
  const waiting = files.values();
  async function send() {
    for (const file of waiting) {
      await api("PUT", `uploads/${id}/${nameOf(file).split("/").map(encodeURIComponent).join("/")}`, file, stop.signal);
      bar.value += file.size;
    }
  }
  try {
    await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, send));
  } catch (error) {
    stop.abort();
    await request("DELETE", `/api/uploads/${id}`);
    throw error;
  } finally {
    card.remove();
  }
  const tops = new Set(files.map((file) => nameOf(file).split("/")[0]));
  return tops.size === 1 ? `${path}/${[...tops][0]}` : path;
}
