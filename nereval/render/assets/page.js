// The controls. Each changes the address, and the page then shows what the address says.
const PAGE = 25;
const FIELDS = ["class", "detail", "type", "entity", "search"];
let view = viewOf(location.hash);
let matches = [];
let isTyping = false;

function showMore() {
  const shown = byId("list").querySelectorAll("article").length;
  const cards = matches.slice(shown, shown + PAGE).map(([passage, items]) => card(passage, items, view));
  byId("list").append(...cards);
  byId("more").hidden = shown + cards.length >= matches.length;
  byId("more").textContent = `Show more (${number(matches.length - shown - cards.length)} passages left)`;
  return cards[0];
}

function showDocuments() {
  for (const name of FIELDS) if (byId(name).value !== view[name]) byId(name).value = view[name];
  matches = select(view);
  const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
  const items = counted(matches.reduce((sum, [, found]) => sum + found.length, 0), "item");
  const documents = counted(new Set(matches.map(([passage]) => passage.id)).size, "document");
  const what = view.class === "failed" ? `failed replies for ${documents}` : `${items} in ${documents}`;
  byId("count").textContent = `${data.runs[listedRun(view)]}: ${what}${data.sampled ? " of the sample" : ""}`;
  const side = new Map([["gold", "Gold in "], ["pred", "Predicted in "]]).get(view.side) ?? "";
  const only = [
    view.gold && `Gold ${view.gold}, predicted ${view.pred}`, view.string && `“${view.string}”`, view.doc && `Document ${view.doc}`,
    view.stage && `Stage ${view.stage}`, view.slice && side + view.slice,
  ];
  byId("only").hidden = !only.some(Boolean);
  byId("only").replaceChildren(element("bdi", "", only.filter(Boolean).join(", ")), " ✕");
  byId("list").replaceChildren(...(matches.length ? [] : [element("p", "", "Nothing matches these filters.")]));
  showMore();
}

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

function show({ scroll }) {
  view = viewOf(location.hash);
  if (![...byId("class").options].some((option) => option.value === view.class)) view.class = NO_FILTER.class;
  byId("run").selectedIndex = view.run;
  for (const node of document.querySelectorAll("[data-run]")) node.hidden = Number(node.dataset.run) !== view.run;
  for (const node of document.querySelectorAll("[data-row]")) node.classList.toggle("current", Number(node.dataset.row) === view.run);
  for (const link of document.querySelectorAll("[data-at]")) link.href = hashOf({ ...view, at: link.dataset.at });
  if (byId("other")) showChanges();
  showDocuments();
  const section = scroll && document.querySelector(`section#${CSS.escape(view.at || "none")}`);
  if (!section) return;
  section.querySelector("h2[tabindex]")?.focus({ preventScroll: true });
  section.scrollIntoView();
}

// The letters of one search are one step back, and not many.
function choose(choices, { scroll = false, typed = false } = {}) {
  const hash = hashOf({ ...view, ...choices });
  history[(typed && isTyping) || hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
  isTyping = typed;
  show({ scroll });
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
byId("more").addEventListener("click", () => showMore()?.focus());
addEventListener("hashchange", () => { isTyping = false; show({ scroll: true }); });
show({ scroll: true });
