// A passage's card: its title, its marked text, its items and the replies that failed.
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

function title(passage, view) {
  const run = listedRun(view);
  const link = element("a", "", "Document ", element("bdi", "", passage.id));
  const other = run === view.run ? view.other : view.run;
  link.href = hashOf({ ...NO_FILTER, run, other, class: "all", doc: passage.id, at: "documents" });
  const node = element("h3", "", link);
  if (passage.parts > 1) node.append(`, part ${passage.part} of ${passage.parts}`);
  if (data.runs.length > 1) node.append(", with the marks of ", element("bdi", "", data.runs[run]));
  return node;
}

function failure({ run, reason, start, left_out: leftOut, end }) {
  const name = element("bdi", "", data.runs[run]);
  const node = element("div", "", element("p", "note", "The reply of ", name, ` failed (${reason}), and predicts nothing:`));
  if (leftOut) node.append(element("pre", "reply", start), element("p", "note", `… ${counted(leftOut, "character")} left out …`));
  node.append(element("pre", "reply end", element("span", "", leftOut ? end : start)));
  return node;
}

function card({ passage, items, replies }, view) {
  // Offsets count code points, and a string's own indexes count UTF-16 units.
  const chars = Array.from(passage.text ?? "");
  const text = passage.text ? drawn(chars, itemsOf(passage, listedRun(view)), items) : "";
  const rows = element("ul", "items", ...items.map((item) => row(item, chars)));
  const node = element("article", "", title(passage, view), text, rows, ...replies.map(failure));
  node.tabIndex = -1;
  return node;
}
