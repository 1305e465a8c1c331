// The document browser. Users' text only ever enters the page as text nodes and attribute values.
"use strict";
(() => {
  const PAGE = 25;
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("data").textContent);
  const view = { run: 0, other: 1, cell: null, matches: [], shown: 0 };
  const number = (n) => n.toLocaleString("en");

  const toSpan = (s) => s && { pieces: s[0], extent: s[1], type: s[2], id: s[3], text: s[4] };
  const toItem = (i) => ({
    kind: i[0], detail: i[1], gold: toSpan(i[2]), pred: toSpan(i[3]), row: i[4], column: i[5], goldKey: i[6],
  });
  const itemsOf = (passage, run) => ((passage.items ??= [])[run] ??= passage.runs[run].map(toItem));

  function element(tag, className, ...children) {
    const node = document.createElement(tag);
    if (className) node.className = className;
    node.append(...children);
    return node;
  }

  // Filtering

  function hasClass(item, passage, wanted) {
    if (wanted === "all") return true;
    if (wanted === "errors") return item.kind !== "correct";
    if (wanted !== "fixed" && wanted !== "broke") return item.kind === wanted;
    const otherFound = itemsOf(passage, view.other).some((i) => i.kind === "correct" && i.goldKey === item.goldKey);
    return item.gold && (item.kind === "correct") !== otherFound && otherFound === (wanted === "broke");
  }

  function matching(passage, wanted, type, query) {
    const has = (text) => text?.toLowerCase().includes(query);
    const everywhere = !query || has(passage.text) || has(passage.id);
    return itemsOf(passage, view.run).filter((item) => {
      const spans = [item.gold, item.pred].filter(Boolean);
      return hasClass(item, passage, wanted)
        && (!type || spans.some((span) => span.type === type))
        && (!view.cell || (item.row === view.cell.gold && item.column === view.cell.pred))
        && (everywhere || spans.some((span) => has(span.id) || has(span.text)));
    });
  }

  function filter() {
    const settings = [byId("class").value, byId("type").value, byId("search").value.trim().toLowerCase()];
    const onlyFailed = settings[0] === "failed";
    if (onlyFailed) settings[0] = "all";
    view.matches = data.passages.map((p) => [p, matching(p, ...settings)])
      .filter(([p, items]) => (onlyFailed ? p.failed?.[view.run] : items.length));
    const items = view.matches.reduce((sum, [, found]) => sum + found.length, 0);
    const documents = new Set(view.matches.map(([passage]) => passage.id)).size;
    const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
    byId("count").textContent = `${data.runs[view.run]}: ${counted(items, "item")} in ${counted(documents, "document")}`
      + (data.sampled ? " of the sample" : "");
    byId("cell").hidden = !view.cell;
    if (view.cell) byId("cell").textContent = `Gold ${view.cell.gold}, predicted ${view.cell.pred} ✕`;
    byId("list").replaceChildren(...(view.matches.length ? [] : [element("p", "", "Nothing matches these filters.")]));
    view.shown = 0;
    showMore();
  }

  function showMore() {
    const cards = view.matches.slice(view.shown, view.shown + PAGE).map(([passage, items]) => card(passage, items));
    byId("list").append(...cards);
    view.shown += cards.length;
    byId("more").hidden = view.shown >= view.matches.length;
    return cards[0];
  }

  // Drawing

  // Gives each span the lowest lane of its side that is free, so that nested and crossing spans all show.
  function lay(items, focused) {
    const marks = items.flatMap((item) => ["gold", "pred"].filter((side) => item[side]?.pieces).map((side) => {
      const { pieces } = item[side];
      return { item, side, pieces, start: pieces[0][0], end: Math.max(...pieces.map((p) => p[1])), focus: focused.includes(item) };
    }));
    const lanes = { gold: [], pred: [] };
    for (const mark of marks.sort((a, b) => a.start - b.start || b.end - a.end)) {
      const ends = lanes[mark.side];
      const free = ends.findIndex((end) => end <= mark.start);
      mark.lane = free < 0 ? ends.length : free;
      ends[mark.lane] = mark.end;
    }
    return { marks, depth: Math.max(1, lanes.gold.length, lanes.pred.length) };
  }

  function piece(text, marks) {
    const node = element("span", marks.some((mark) => mark.focus) ? "piece focus" : "piece", text);
    const line = (mark) => (mark.side === "gold"
      ? "linear-gradient(var(--gold), var(--gold))"
      : "repeating-linear-gradient(90deg, var(--pred) 0 5px, transparent 5px 8px)");
    node.style.backgroundImage = marks.map(line).join();
    node.style.backgroundSize = "100% 2.5px";
    node.style.backgroundPosition = marks.map((m) => `left 0 ${m.side === "gold" ? "top" : "bottom"} ${4 * m.lane}px`).join();
    node.dataset.sides = [...new Set(marks.map((mark) => mark.side))].sort().join(" ");
    return node;
  }

  function tag({ item, side }) {
    const right = item.kind === "correct";
    if (right && side === "pred") return "";
    const node = element("span", `tag ${right ? "both" : side}`);
    const label = side === "gold" ? item.row : item.column;
    const name = label === "linked" && item[side].id ? item[side].id : label;
    node.dataset.label = `${right ? "✓" : side === "gold" ? "gold" : "run"} ${name}`;
    return node;
  }

  function drawn(chars, items, focused) {
    const { marks, depth } = lay(items, focused);
    const clamp = (offset) => Math.min(offset, chars.length);
    const cuts = [...new Set([0, chars.length, ...marks.flatMap((mark) => mark.pieces.flat().map(clamp))])].sort((a, b) => a - b);
    const node = element("p", "passage");
    node.dir = "auto";
    node.style.setProperty("--lanes", depth);
    cuts.slice(1).forEach((end, index) => {
      const start = cuts[index];
      const text = chars.slice(start, end).join("");
      const over = marks.filter((mark) => mark.pieces.some(([a, b]) => a <= start && end <= b));
      node.append(over.length ? piece(text, over) : text, ...marks.filter((mark) => clamp(mark.end) === end).map(tag));
    });
    return node;
  }

  function entity(id) {
    if (!/^Q\d+$/.test(id)) return element("bdi", "", id);
    const link = element("a", "", id);
    Object.assign(link, { href: `https://www.wikidata.org/wiki/${id}`, target: "_blank", rel: "noopener noreferrer" });
    return link;
  }

  function described(name, span, label, chars) {
    if (!span) return "";
    const text = span.pieces ? span.pieces.map(([a, b]) => chars.slice(a, b).join("")).join(" ") : span.text;
    const where = span.pieces ? "" : span.extent ?? "not in the text";
    const parts = [text && element("q", "", element("bdi", "", text)), span.type && element("bdi", "", span.type),
      span.id ? entity(span.id) : label === "NIL" && label, where && element("small", "", where)];
    return element("span", "", element("small", "", name), ...parts.filter(Boolean).flatMap((part) => [" ", part]));
  }

  function row(item, passage, chars) {
    const kind = element("span", "kind", [item.kind, item.detail].filter(Boolean).join(", "));
    const node = element("li", "", kind, described("gold", item.gold, item.row, chars), described("run", item.pred, item.column, chars));
    const before = ["fixed", "broke"].includes(byId("class").value) && itemsOf(passage, view.other).find((i) => i.goldKey === item.goldKey);
    if (before) node.append(element("small", "", `${data.runs[view.other]}: ${before.kind}`));
    return node;
  }

  function card(passage, focused) {
    // Offsets count code points, and a string's own indexes count UTF-16 units.
    const chars = Array.from(passage.text ?? "");
    const title = element("h3", "", "Document ", element("bdi", "", passage.id), passage.part ? `, part ${passage.part}` : "");
    const text = passage.text ? drawn(chars, itemsOf(passage, view.run), focused) : "";
    const node = element("article", "", title, text, element("ul", "items", ...focused.map((item) => row(item, passage, chars))));
    const [reason, reply] = passage.failed?.[view.run] ?? [];
    if (reason) node.append(element("p", "note", `The reply failed (${reason}), and predicts nothing:`), element("pre", "reply", reply));
    node.tabIndex = -1;
    return node;
  }

  // Choosing runs

  function showChanges() {
    if (!byId("other")) return;
    if (view.other === view.run) view.other = view.run === 0 ? 1 : 0;
    for (const option of byId("other").options) option.disabled = option.index === view.run;
    byId("other").value = view.other;
    const [name, other] = [data.runs[view.run], data.runs[view.other]];
    const pair = data.pairs.find((p) => [p.a, p.b].includes(name) && [p.a, p.b].includes(other));
    const ahead = pair.a === name;
    const gap = pair.difference ? `is ${(100 * pair.difference).toFixed(2)} F1 points ${ahead ? "ahead of" : "behind"}` : "has the same F1 as";
    byId("gap").textContent = `${name} ${gap} ${other}: ${pair.clear ? "a clear difference" : "too close to call"}.`;
    byId("fixed").textContent = `Fixed: ${number(ahead ? pair.only_a : pair.only_b)} that only ${name} finds`;
    byId("broke").textContent = `Broke: ${number(ahead ? pair.only_b : pair.only_a)} that only ${other} finds`;
  }

  function showRun(run) {
    view.run = byId("run").selectedIndex = run;
    for (const node of document.querySelectorAll("[data-run]")) node.hidden = Number(node.dataset.run) !== run;
    for (const node of document.querySelectorAll("[data-row]")) node.classList.toggle("current", Number(node.dataset.row) === run);
    showChanges();
    filter();
  }

  function jump({ wanted = "errors", cell = null, search = "" }) {
    byId("class").value = wanted;
    byId("type").value = "";
    byId("search").value = search;
    view.cell = cell;
    filter();
    byId("documents-title").focus({ preventScroll: true });
    byId("documents").scrollIntoView();
  }

  const types = new Set(data.passages.flatMap((p) => p.runs.flat().flatMap((item) => [item[2]?.[2], item[3]?.[2]])));
  for (const type of [...types].filter(Boolean).sort()) byId("type").append(new Option(type, type));
  byId("type").parentElement.hidden = byId("type").length === 1;

  document.addEventListener("click", (event) => {
    const given = event.target.closest("button")?.dataset ?? {};
    if (given.select) showRun(Number(given.select));
    else if (given.class) jump({ wanted: given.class });
    else if (given.search) jump({ search: given.search });
    else if (given.gold) jump({ wanted: "all", cell: { gold: given.gold, pred: given.pred } });
  });
  byId("run").addEventListener("change", (event) => showRun(event.target.selectedIndex));
  byId("other")?.addEventListener("change", (event) => { view.other = event.target.selectedIndex; showRun(view.run); });
  byId("filters").addEventListener("input", filter);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("filters").addEventListener("reset", (event) => { event.preventDefault(); jump({}); });
  byId("cell").addEventListener("click", () => jump({}));
  byId("more").addEventListener("click", () => showMore()?.focus());
  showRun(0);
})();
