// A passage with its marks. Users' text only ever enters the page as text nodes and attribute values.
const ARABIC = /[\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}]/u;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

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

function piece(text, marks, leaks) {
  const node = element("span", marks.some((mark) => mark.focus) ? "piece focus" : "piece", text);
  node.classList.toggle("leak", leaks);
  const line = (mark) => (mark.side === "gold"
    ? "linear-gradient(var(--gold), var(--gold))"
    : "repeating-linear-gradient(90deg, var(--pred) 0 5px, transparent 5px 8px)");
  node.style.backgroundImage = marks.map(line).join();
  node.style.backgroundSize = "100% 2.5px";
  node.style.backgroundPosition = marks.map((m) => `left 0 ${m.side === "gold" ? "top" : "bottom"} ${4 * m.lane}px`).join();
  node.dataset.sides = [...new Set(marks.map((mark) => mark.side))].sort().join(" ");
  return node;
}

// A label has no direction of its own, so at the edge of a run of Latin within Arabic it would go to the run's
// far end. An invisible mark after it, of the direction of the letter before it, holds it to its word.
function directionAt(chars, offset) {
  const letter = chars.slice(0, offset).findLast((char) => /[\p{L}\n]/u.test(char)) ?? "\n";
  return letter === "\n" ? "" : ARABIC.test(letter) ? "\u061c" : RIGHT_TO_LEFT.test(letter) ? "\u200f" : "\u200e";
}

// In mixed text a label comes before the span's closing punctuation, whose place depends on what follows it.
function labelOffset(chars, mark, isMixed) {
  const end = Math.min(mark.end, chars.length);
  const last = isMixed ? chars.slice(mark.start, end).findLastIndex((char) => /[\p{L}\p{N}\p{M}]/u.test(char)) : -1;
  return last < 0 ? end : mark.start + last + 1;
}

function tag({ item, side }, direction) {
  const right = item.kind === "correct";
  if (right && side === "pred") return "";
  const node = element("span", `tag ${right ? "both" : isScored(item) ? side : "unscored"}`);
  const label = side === "gold" ? item.row : item.column;
  const name = label === "linked" && item[side].id ? item[side].id : label;
  node.dataset.label = `${right ? "✓" : !isScored(item) ? item.kind : side === "gold" ? "gold" : "run"} ${name}`;
  node.dataset.direction = direction;
  return node;
}

function drawn(chars, items, focused) {
  const { marks, depth } = lay(items, focused);
  const isMixed = RIGHT_TO_LEFT.test(chars.join(""));
  for (const mark of marks) mark.label = labelOffset(chars, mark, isMixed);
  const leaks = items.flatMap((item) => item.leak ?? []);
  const edges = [...leaks.flat(), ...marks.flatMap((mark) => [mark.label, ...mark.pieces.flat()])];
  const cuts = [...new Set([0, chars.length, ...edges.map((edge) => Math.min(edge, chars.length))])].sort((a, b) => a - b);
  const node = element("p", "passage");
  node.dir = "auto";
  node.style.setProperty("--lanes", depth);
  cuts.slice(1).forEach((end, index) => {
    const start = cuts[index];
    const text = chars.slice(start, end).join("");
    const covers = (pieces) => pieces.some(([a, b]) => a <= start && end <= b);
    const over = marks.filter((mark) => covers(mark.pieces));
    const tags = marks.filter((mark) => mark.label === end).map((mark) => tag(mark, isMixed ? directionAt(chars, end) : ""));
    node.append(over.length ? piece(text, over, covers(leaks)) : text, ...tags);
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

function row(item, chars) {
  const kind = element("span", "kind", [item.kind, item.detail].filter(Boolean).join(", "));
  const leak = described("readable", item.leak && { pieces: item.leak }, "", chars);
  return element("li", "", kind, described("gold", item.gold, item.row, chars), described("run", item.pred, item.column, chars), leak);
}

function card(passage, focused, view) {
  // Offsets count code points, and a string's own indexes count UTF-16 units.
  const chars = Array.from(passage.text ?? "");
  const link = element("a", "", "Document ", element("bdi", "", passage.id));
  link.href = hashOf({ ...view, ...NO_FILTER, class: "all", doc: passage.id, at: "documents" });
  const title = element("h3", "", link, passage.part ? `, part ${passage.part}` : "");
  const text = passage.text ? drawn(chars, itemsOf(passage, listedRun(view)), focused) : "";
  const node = element("article", "", title, text, element("ul", "items", ...focused.map((item) => row(item, chars))));
  const [reason, reply] = passage.failed?.[view.run] ?? [];
  if (reason) node.append(element("p", "note", `The reply failed (${reason}), and predicts nothing:`), element("pre", "reply", reply));
  node.tabIndex = -1;
  return node;
}
