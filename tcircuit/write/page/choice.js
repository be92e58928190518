// Choosing an output or a unit, and walking back from it one source at a time.

const MOST_CRUMBS = 4; // steps of the trail that are shown, besides the first
let trail = []; // the words that were followed. The last is the choice.
let cone = null; // the signals that the choice depends on, while there is a choice
let opener = null; // where the focus goes back to

const wordOf = (bit) => ({ name: bit.name, bits: [bit], isBus: false });
const wordAt = (signal) => wordOf({ name: names[signal], signal });
const isRelated = (signal) => cone === null || cone.has(signal);
const isChosen = (signal) => cone !== null && trail.at(-1).bits.some((bit) => bit.signal === signal);

function choose(word) {
  opener = document.activeElement;
  follow([word]);
}

function showAll() {
  if (trail.length === 0) return;
  follow([]);
  (opener.isConnected ? opener : byId("units").querySelector("button"))?.focus();
}

function follow(newTrail) {
  trail = newTrail;
  const word = trail.at(-1);
  cone = word ? coneOf(word.bits.map((bit) => bit.signal)) : null;
  byId("choice").hidden = !word;
  byId("hint").hidden = Boolean(word);
  byId("details").replaceChildren();
  listUnits();
  repaint();
  if (!word) return;
  showTrail();
  showDetails(byId("details"), word);
  revealNode(word.bits[0].signal);
}

function showTrail() {
  const crumbs = byId("trail");
  const firstShown = trail.length - MOST_CRUMBS;
  crumbs.replaceChildren();
  trail.forEach(({ name }, k) => {
    if (k === 1 && k < firstShown) crumbs.append(" ← …");
    if (k > 0 && k < firstShown) return;
    if (k > 0) crumbs.append(" ←");
    addButton(crumbs, name, () => follow(trail.slice(0, k + 1)), "link");
  });
}

function addLink(parent, word) {
  addButton(parent, word.name, () => follow([...trail, word]), "link");
}

function showDetails(parent, word) {
  const heading = addLive(parent, "h3", () => equation(word));
  const { signal } = word.bits[0];
  if (word.isBus) addBusDetails(parent, word);
  else {
    if (word.name !== names[signal]) add(parent, "p", `This is the signal ${names[signal]}.`);
    if (isInput(signal)) addInputDetails(parent, signal);
    else if (signal < FIRST_UNIT) addRegisterDetails(parent, registerAt(signal));
    else addUnitDetails(parent, unitAt(signal));
  }
  if (word.isBus || !isInput(signal)) addInputsRead(parent);
  parent.scrollTop = 0;
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  byId("choice").scrollIntoView({ block: "nearest" });
}

/** A table with a row for each word, which `addCells` may go on with. */
function addSources(parent, headings, sources, addCells = () => {}) {
  const body = startTable(add(parent, "table"), headings);
  addInParts(body, [...sources.entries()], ([k, source]) => {
    const row = add(body, "tr");
    addLink(add(row, "th"), source);
    addLive(row, "td", () => spellWord(source));
    addCells(row, k);
    keepPainted(row, () => row.classList.toggle("on", valuesOf(source)[0]));
  });
}

function addBusDetails(parent, word) {
  addSources(parent, ["bit", "value"], word.bits.map(wordOf));
}

function addInputDetails(parent, signal) {
  addButton(add(parent, "p", "It is an input. "), "Change it", () => flip(signal));
}

function addRegisterDetails(parent, { next, initial }) {
  add(parent, "p", `A delay that starts at ${spellValue(initial)}.`);
  addSources(parent, ["takes next", "value"], [wordAt(next)]);
}

function addUnitDetails(parent, unit) {
  add(parent, "p", unit.meaning, "formula").tabIndex = 0;
  const verdict = add(parent, "p", "", "decision");
  keepPainted(verdict, () => {
    setText(verdict, `${decision(unit)}, so it ${values[unit.signal] ? "fires" : "does not fire"}`);
    verdict.classList.toggle("on", values[unit.signal]);
  });
  addSources(parent, ["source", "value", "weight", "adds"], unit.sources.map(wordAt), (row, k) => {
    add(row, "td", spellSigned(unit.weights[k], unit));
    addLive(row, "td", () => spellSigned(contribution(unit.sources[k], unit.weights[k]), unit));
  });
}

/** The inputs in the cone, with a bus in place of its bits if it has them all. */
function addInputsRead(parent) {
  const read = words.inputs.flatMap((word) => {
    const bits = word.bits.filter((bit) => cone.has(bit.signal));
    return bits.length === word.bits.length ? [word] : bits.map(wordOf);
  });
  const line = add(parent, "p", read.length > 0 ? "Is wired to the inputs " : "Is wired to no input.", "inputs-read");
  addInParts(line, read, (word) => addLink(line, word));
}
