// The reader's place is kept with each step of the browser's history, for Back, Forward and a reload.
// The browser cannot restore it alone, because the list is drawn anew at each step.
history.scrollRestoration = "manual";
const PAUSE_MS = 200;

const controls = () => [...document.querySelectorAll("a, button, select, input")];

function rememberPlace() {
  history.replaceState({ cards: cardsShown(), top: scrollY, focus: controls().indexOf(document.activeElement) }, "");
}

function returnTo(place) {
  controls()[place.focus]?.focus({ preventScroll: true });
  scrollTo(0, place.top);
}

function goToSection(name) {
  const section = byId(name);
  if (!section?.matches("section")) return;
  // Some sections have a heading for each run, of which one shows.
  const heading = [...section.querySelectorAll("h2")].find((node) => !node.closest("[hidden]"));
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  section.scrollIntoView();
}

// Browsers limit how often the history may be written, so that waits for a pause in the scrolling.
let scrollTimer;
addEventListener("scroll", () => {
  clearTimeout(scrollTimer);
  scrollTimer = setTimeout(rememberPlace, PAUSE_MS);
});
