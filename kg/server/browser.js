// Runs before Neo4j Browser, and prepares the state that Browser reads from localStorage when it starts.
(() => {
  const prepared = {{ prepared | tojson }};
  const read = (key, absent) => JSON.parse(localStorage.getItem(key)) ?? absent;
  const write = (key, value) => localStorage.setItem(key, JSON.stringify(value));

  // Each part is applied once, so that the user's changes to it last until affkg's own version changes.
  const once = (name, apply) => {
    if (localStorage.getItem(`affkg.${name}`) === JSON.stringify(prepared[name])) return;
    apply(prepared[name]);
    write(`affkg.${name}`, prepared[name]);
  };
  const theirs = (key) => read(key, []).filter((item) => !String(item.id).startsWith("affkg:"));
  once("style", (rules) => write("neo4j.grass", Object.fromEntries(rules)));
  once("opening", (initCmd) => write("neo4j.settings", { ...read("neo4j.settings", {}), initCmd }));
  once("favourites", (texts) => {
    const folder = "affkg:folder";
    write("neo4j.folders", [{ id: folder, name: "affkg" }, ...theirs("neo4j.folders")]);
    const ours = texts.map((content, place) => ({ id: `affkg:${place}`, folder, content }));
    write("neo4j.documents", [...ours, ...theirs("neo4j.documents")]);
  });

  // `affkg db browser` hands over the login on the port that the address names.
  const port = /^#login=(\d{1,5})$/.exec(location.hash)?.[1];
  if (!port) return;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const request = new XMLHttpRequest();
    request.open("GET", `http://127.0.0.1:${port}/`, false); // Browser must not start before it has the login
    request.send();
    const id = "$$discovery";
    const connection = { ...JSON.parse(request.responseText), id, name: id, type: "bolt", authEnabled: true };
    write("neo4j.connections", { allConnectionIds: [id], connectionsById: { [id]: connection } });
  } catch {
    // The command has ended, so Browser shows its login form.
  }
})();
