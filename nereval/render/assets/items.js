// The page's data, and which of its items a view selects.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const number = (n) => n.toLocaleString("en");

const toSpan = (s) => s && { pieces: s[0], extent: s[1], type: s[2], id: s[3], text: s[4] };
// `foundBy` and `sharedBy` have a digit for each run: whether it got this gold item, or made this false positive.
const toItem = ([kind, detail, gold, pred, row, column, more = {}]) => ({
  kind, detail, gold: toSpan(gold), pred: toSpan(pred), row, column, ...more,
});
const itemsOf = (passage, run) => ((passage.items ??= [])[run] ??= passage.runs[run].map(toItem));
const isScored = (item) => !["optional", "excused"].includes(item.kind);

// Upper case first, so that ß meets SS and both of Greek's sigmas meet.
const folded = (text) => text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("ς", "σ").replaceAll("i\u0307", "i");

// A false positive that this run no longer makes is among the other run's items.
const listedRun = (view) => (view.class === "removed" ? view.other : view.run);

function hasClass(item, view) {
  switch (view.class) {
    case "all": case "failed": return isScored(item) || !view.gold;
    case "errors": return isScored(item) && item.kind !== "correct";
    case "fixed": return item.kind === "correct" && item.foundBy?.[view.other] === "0";
    case "broke": return item.kind !== "correct" && item.foundBy?.[view.run] === "0" && item.foundBy[view.other] === "1";
    case "added": return item.sharedBy?.[view.other] === "0";
    case "removed": return item.sharedBy?.[view.run] === "0";
    case "leaks": return Boolean(item.leak);
    default: return item.kind === view.class;
  }
}

// `slices` has the places in `data.slices` at which an item's gold counts, and those at which its prediction does.
function isInSlice(item, slice, side) {
  const [ofGold, ofPred] = item.slices ?? [[], []];
  return (side !== "pred" && ofGold.includes(slice)) || (side !== "gold" && ofPred.includes(slice));
}

function matching(passage, view, query, entity, slice) {
  const has = (text) => text && folded(text).includes(query);
  const everywhere = !query || (passage.folded ??= folded(passage.text ?? "")).includes(query) || has(passage.id);
  const items = itemsOf(passage, listedRun(view)).filter((item) => {
    const spans = [item.gold, item.pred].filter(Boolean);
    return hasClass(item, view)
      && (!view.detail || item.detail === view.detail)
      && (!view.type || spans.some((span) => span.type === view.type))
      && (!entity || spans.some((span) => folded(span.id ?? "NIL") === entity))
      && (!view.gold || (item.row === view.gold && item.column === view.pred))
      && (!view.string || item.string === view.string)
      && (!view.stage || item.stage === view.stage)
      && (!view.slice || isInSlice(item, slice, view.side))
      && (everywhere || spans.some((span) => has(span.id) || has(span.text)));
  });
  const hasFailed = passage.failed?.[view.run] && everywhere;
  const isShown = view.class === "failed" ? hasFailed : items.length || (view.doc && view.class === "all" && everywhere);
  return isShown ? [[passage, items]] : [];
}

// Each passage that the view shows, with the items that it selects there.
function select(view) {
  const [query, entity] = [view.search, view.entity].map((text) => folded(text.trim()));
  const slice = data.slices.indexOf(view.slice);
  return data.passages.filter((p) => !view.doc || p.id === view.doc).flatMap((p) => matching(p, view, query, entity, slice));
}
