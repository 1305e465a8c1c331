// The controls. Each changes the address, and the page then shows what the address says.
const FIELDS = ["class", "detail", "type", "entity", "search"];
let view = viewOf(location.hash);
let isTyping = false;

function showChanges() {
  for (const option of byId("other").options) option.disabled = option.index === view.run;
  byId("other").selectedIndex = view.other;
  const [name, other] = [data.runs[view.run], data.runs[view.other]];
  const pair = data.pairs.find((p) => [p.a, p.b].includes(name) && [p.a, p.b].includes(other));
  const gap = pair.difference ? `is ${(100 * pair.difference).toFixed(2)} F1 points ${pair.a === name ? "ahead of" : "behind"}` : "has the same F1 as";
  byId("gap").textContent = `${name} ${gap} ${other}: ${pair.clear ? "a clear difference" : "too close to call"}.`;
  const [[fixed, added], [broke, removed]] = [data.only[view.run][view.other], data.only[view.other][view.run]];
  byId("fixed").textContent = `Fixed: ${number(fixed)} that only ${name} finds`;
  byId("removed").textContent = `Fixed: ${number(removed)} that only ${other} predicts wrongly`;
  byId("broke").textContent = `Broke: ${number(broke)} that only ${other} finds`;
  byId("added").textContent = `Broke: ${number(added)} that only ${name} predicts wrongly`;
}

function show(cards = PAGE) {
  view = viewOf(location.hash);
  if (![...byId("class").options].some((option) => option.value === view.class)) view.class = NO_FILTER.class;
  byId("run").selectedIndex = view.run;
  for (const node of document.querySelectorAll("[data-run]")) node.hidden = Number(node.dataset.run) !== view.run;
  for (const node of document.querySelectorAll("[data-row]")) node.classList.toggle("current", Number(node.dataset.row) === view.run);
  for (const link of document.querySelectorAll("[data-at]")) link.href = hashOf({ ...view, at: link.dataset.at });
  if (byId("other")) showChanges();
  for (const name of FIELDS) if (byId(name).value !== view[name]) byId(name).value = view[name];
  showList(view, cards);
}

// The letters of one search are one step back, and not many.
function choose(choices, { scroll = false, typed = false } = {}) {
  const hash = hashOf({ ...view, ...choices });
  if ((typed && isTyping) || hash === location.hash) {
    history.replaceState(null, "", hash);
  } else {
    rememberPlace();
    history.pushState(null, "", hash);
  }
  isTyping = typed;
  const keepsList = hashOf({ ...view, ...choices, at: view.at }) === hashOf(view);
  show(keepsList ? cardsShown() : PAGE);
  if (scroll) goToSection(view.at);
}

// On loading, and after Back or Forward. An address that is new to this history has no place yet.
function arrive() {
  const place = history.state;
  isTyping = false;
  show(place?.cards);
  if (place) returnTo(place);
  else goToSection(view.at);
}

// The browser would ignore a link to the address that it already shows. With a key held, it opens a new tab.
function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  choose(viewOf(link.hash), { scroll: true });
}

function offer(name, values, list = byId(name)) {
  const distinct = [...new Set(values)].filter(Boolean).sort();
  for (const value of distinct.slice(0, list === byId(name) ? undefined : 2000)) list.append(new Option(value, value));
  byId(name).parentElement.hidden = !distinct.length;
}

const records = data.passages.flatMap((passage) => passage.runs.flat());
const spans = records.flatMap((record) => [record[2], record[3]]).filter(Boolean);
offer("detail", records.map((record) => record[1]));
offer("type", spans.map((span) => span[2]));
offer("entity", spans.map((span) => span[3]), byId("entities"));

const examples = (filters) => choose({ ...NO_FILTER, ...filters, at: "documents" }, { scroll: true });
document.addEventListener("click", followLink);
document.addEventListener("click", (event) => {
  const { select: run, ...filters } = event.target.closest("button")?.dataset ?? {};
  if (filters.class || filters.string) examples({ ...filters, run: Number(run ?? view.run) });
  else if (run) choose({ run: Number(run), gold: "", pred: "", string: "" });
});
byId("run").addEventListener("change", (event) => choose({ run: event.target.selectedIndex }));
byId("other")?.addEventListener("change", (event) => choose({ other: event.target.selectedIndex }));
byId("filters").addEventListener("input", ({ target }) => {
  choose({ [target.id]: target.value, at: "documents" }, { typed: target.tagName === "INPUT" });
});
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("reset", (event) => { event.preventDefault(); examples({}); });
byId("only").addEventListener("click", () => examples({}));
byId("more").addEventListener("click", () => showMore(view)?.focus());
addEventListener("popstate", arrive);
arrive();
