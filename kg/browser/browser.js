// Runs before Neo4j Browser, and prepares the state that Browser reads from localStorage when it starts.
(() => {
  const prepared = {{ prepared | tojson }};
  const read = (key, absent) => JSON.parse(localStorage.getItem(key)) ?? absent;
  const write = (key, value) => localStorage.setItem(key, JSON.stringify(value));

  // Each part is applied once, so that the user's changes to it last until affkg's own version changes.
  const once = (name, value, apply) => {
    if (localStorage.getItem(`affkg.${name}`) === JSON.stringify(value)) return;
    apply(value);
    write(`affkg.${name}`, value);
  };
  const fill = (folder) => (texts) => {
    const others = (key) => read(key, []).filter((item) => !String(item.id).startsWith(`${folder}:`));
    const ours = texts.map((content, place) => ({ id: `${folder}:${place}`, folder: `${folder}:`, content }));
    write("neo4j.documents", [...ours, ...others("neo4j.documents")]);
    write("neo4j.folders", [...(ours.length ? [{ id: `${folder}:`, name: folder }] : []), ...others("neo4j.folders")]);
  };
  once("style", prepared.style, (rules) => write("neo4j.grass", Object.fromEntries(rules)));
  once("opening", prepared.opening, (initCmd) => write("neo4j.settings", { ...read("neo4j.settings", {}), initCmd }));
  once("favourites", prepared.favourites, fill("affkg"));

  // Browser has no links between a guide's pages, so ours press its buttons.
  const control = (name) => document.querySelector(`[data-testid=${name}]`);
  const press = async (name) => control(name).click();
  addEventListener("click", async (event) => {
    const slide = /^#affkg-(\d+)$/.exec(event.target.getAttribute?.("href"))?.[1];
    if (!slide) return;
    event.preventDefault();
    await new Promise(requestAnimationFrame);
    if (slide === "0") await press("pagination-1");
    for (let turned = 0; turned < slide; turned++) await press("guideNextSlide");
  }, true);

  // The overview would cover a third of the picture. Once it is closed, Browser leaves it so.
  new MutationObserver((_, observer) => {
    const collapse = document.querySelector("button[title^='Collapse the node properties' i]");
    if (!collapse) return;
    observer.disconnect();
    collapse.click();
  }).observe(document, { childList: true, subtree: true });

  // `affkg db browser` hands over the login, and the user's own queries, on the port that the address names.
  const port = /^#login=(\d{1,5})$/.exec(location.hash)?.[1];
  if (!port) return;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const request = new XMLHttpRequest();
    request.open("GET", `http://127.0.0.1:${port}/`, false); // Browser must not start before it has the login
    request.send();
    const { login, favourites } = JSON.parse(request.responseText);
    once("workspace", favourites, fill("workspace"));
    const id = "$$discovery";
    const connection = { ...login, id, name: id, type: "bolt", authEnabled: true };
    write("neo4j.connections", { allConnectionIds: [id], connectionsById: { [id]: connection } });
  } catch {
    // The command has ended, so Browser shows its login form.
  }
})();
