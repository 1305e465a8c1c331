// The page's data, and which of its items a view selects.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const number = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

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

// One part of a document holds its failed replies, and they are shown with whichever part is listed first.
const failedByDocument = new Map(data.passages.filter((passage) => passage.failed).map((passage) => [passage.id, passage.failed]));

// A list of what was fixed or broken is about two runs, and a failed reply of either may be the cause.
function failedReplies(passage, view) {
  const failed = failedByDocument.get(passage.id);
  if (!failed) return [];
  const runs = ["fixed", "removed", "broke", "added"].includes(view.class) ? [view.run, view.other] : [view.run];
  return runs.filter((run) => failed[run]).map((run) => ({ run, ...failed[run] }));
}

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

function passesFilters(item, view, { entity, slice }) {
  const spans = [item.gold, item.pred];
  return hasClass(item, view)
    && (!view.detail || item.detail === view.detail)
    && (!view.type || spans.some((span) => span?.type === view.type))
    && (!entity || spans.some((span) => span && folded(span.id ?? "NIL") === entity))
    && (!view.gold || (item.row === view.gold && item.column === view.pred))
    && (!view.string || item.string === view.string)
    && (!view.stage || item.stage === view.stage)
    && (!view.slice || isInSlice(item, slice, view.side));
}

// A passage needs no item to be listed for its failed reply, as a part of the open document, or for its own text.
function listsWithoutItems(passage, view) {
  if (view.class === "all" && view.doc) return true;
  if (["detail", "type", "entity", "gold", "string", "stage", "slice"].some((name) => view[name].trim())) return false;
  if (view.class === "failed") return Boolean(passage.failed);
  return view.class === "all" && Boolean(view.search.trim());
}

function matching(passage, view, wanted) {
  const replies = failedReplies(passage, view);
  if (view.class === "failed" && !replies.length) return [];
  const has = (text) => text && folded(text).includes(wanted.query);
  const isFound = !wanted.query
    || (passage.folded ??= folded(passage.text ?? "")).includes(wanted.query)
    || has(passage.id)
    || (view.class === "failed" && replies.some((reply) => [reply.reason, reply.start, reply.end].some(has)));
  const isItemFound = (item) => isFound || [item.gold, item.pred].some((span) => has(span?.id) || has(span?.text));
  const items = itemsOf(passage, listedRun(view)).filter((item) => passesFilters(item, view, wanted) && isItemFound(item));
  return items.length || (isFound && listsWithoutItems(passage, view)) ? [{ passage, items, replies }] : [];
}

// Each passage that the view shows, with the items that it selects there and the replies to show below it.
function select(view) {
  const [query, entity] = [view.search, view.entity].map((text) => folded(text.trim()));
  const wanted = { query, entity, slice: data.slices.indexOf(view.slice) };
  const found = data.passages.filter((p) => !view.doc || p.id === view.doc).flatMap((p) => matching(p, view, wanted));
  return found.map((match, index) => (match.passage.id === found[index - 1]?.passage.id ? { ...match, replies: [] } : match));
}
