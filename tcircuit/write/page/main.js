// Putting the page together, and the keys that work anywhere on it.

function isBrowserShortcut(event) {
  return event.ctrlKey || event.altKey || event.metaKey;
}

function shortcuts() {
  const actions = new Map([["escape", closeHelpOrChoice]]);
  for (let input = 0; input < Math.min(FIRST_REGISTER, 9); input++) actions.set(`${input + 1}`, () => flip(input));
  if (HAS_STATE) actions.set("s", step).set("r", reset);
  if (svg) actions.set("+", zoomIn).set("=", zoomIn).set("-", zoomOut).set("0", zoomToFit);
  return actions;
}

function closeHelpOrChoice() {
  if (byId("help").open) byId("help").open = false;
  else showAll();
}

function listenForKeys() {
  const actions = shortcuts();
  document.onkeydown = (event) => {
    if (isBrowserShortcut(event) || event.target.matches("input")) return;
    const action = actions.get(event.key.toLowerCase());
    if (!action) return;
    event.preventDefault();
    action();
  };
}

function removeUnusedParts() {
  const isUsed = {
    ".stateful": HAS_STATE,
    ".timed": timing !== null,
    ".tabulated": truthTable !== null,
    ".drawn": svg !== null,
    ".partial": columns.inputs.length < words.inputs.length || columns.outputs.length < words.outputs.length,
    "#origin": byId("origin").textContent !== "",
    "#find": names.length > 20,
  };
  for (const [selector, isKept] of Object.entries(isUsed)) {
    if (!isKept) document.querySelectorAll(selector).forEach((part) => part.remove());
  }
}

buildSearch();
removeUnusedParts();
document.body.classList.toggle("bipolar", bipolar);
byId("show-all").onclick = showAll;
update();
buildPorts();
listUnits();
if (HAS_STATE) buildSteps();
if (truthTable) buildTruthTable();
if (svg) {
  buildDiagram();
  buildZoom();
}
listenForKeys();
