// The list of cards, and the line above it that says what it holds.
const PAGE = 25;
let matches = [];

const cardsShown = () => byId("list").querySelectorAll("article").length;

// Returns the first of the cards that it adds.
function showMore(view, count = PAGE) {
  const shown = cardsShown();
  const cards = matches.slice(shown, shown + count).map((match) => card(match, view));
  byId("list").append(...cards);
  const left = matches.length - shown - cards.length;
  byId("more").hidden = !left;
  byId("more").textContent = `Show more (${counted(left, "passage")} left)`;
  return cards[0];
}

function showCount(view) {
  const name = data.runs[listedRun(view)];
  const items = counted(matches.reduce((sum, match) => sum + match.items.length, 0), "item");
  const documents = counted(new Set(matches.map((match) => match.passage.id)).size, "document");
  const what = view.class === "failed" ? `failed replies for ${documents}` : `${items} in ${documents}`;
  byId("count").replaceChildren(element("bdi", "", name), `: ${what}${data.sampled ? " of the sample" : ""}`);
  byId("marked").textContent = name;
}

// The filters that have no control of their own are named on one button, which ends them.
function showOtherFilters(view) {
  const side = new Map([["gold", "Gold in "], ["pred", "Predicted in "]]).get(view.side) ?? "";
  const only = [
    view.gold && `Gold ${view.gold}, predicted ${view.pred}`, view.string && `“${view.string}”`, view.doc && `Document ${view.doc}`,
    view.stage && `Stage ${view.stage}`, view.slice && side + view.slice,
  ];
  byId("only").hidden = !only.some(Boolean);
  byId("only").replaceChildren(element("bdi", "", only.filter(Boolean).join(", ")), " ✕");
}

function showList(view, count) {
  matches = select(view);
  showCount(view);
  showOtherFilters(view);
  byId("list").replaceChildren(...(matches.length ? [] : [element("p", "", "Nothing matches these filters.")]));
  showMore(view, Math.max(PAGE, count));
}
