// Every choice is kept after the # of the address, so that a view can be reloaded, gone back to and sent.
const NO_FILTER = {
  class: "errors", detail: "", type: "", entity: "", search: "", gold: "", pred: "", string: "", doc: "",
  stage: "", slice: "", side: "",
};

// Runs go by name in the address, and by their place in a view.
function viewOf(hash) {
  const given = new URLSearchParams(hash.includes("=") ? hash.slice(1) : { at: hash.slice(1) });
  const view = Object.fromEntries(Object.entries({ ...NO_FILTER, at: "" }).map(([key, usual]) => [key, given.get(key) ?? usual]));
  view.run = Math.max(0, data.runs.indexOf(given.get("run")));
  view.other = data.runs.indexOf(given.get("other"));
  if (view.other < 0 || view.other === view.run) view.other = view.run === 0 ? 1 : 0;
  return view;
}

function hashOf(view) {
  const named = { ...view, run: view.run ? data.runs[view.run] : "", other: data.runs.length > 2 ? data.runs[view.other] : "" };
  const chosen = Object.entries(named).filter(([key, value]) => value && value !== NO_FILTER[key]);
  return `#${new URLSearchParams(chosen)}`;
}
