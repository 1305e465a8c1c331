// A passage with its marks. Users' text only ever enters the page as text nodes and attribute values.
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
  for (const mark of marks) {
    const end = Math.min(mark.end, chars.length);
    mark.label = isMixed ? labelOffset(chars, mark.start, end) : end;
  }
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
