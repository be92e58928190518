// The list of units, with the step that decides each, and the search for a name.

const LONGEST_MEANING = IS_SMALL ? 32 : 80; // characters. The list shows only the start of a longer formula.

/** Lists every unit or, nearest first, those that the choice depends on. */
function listUnits() {
  const listed = cone ? [...cone].filter((signal) => signal >= FIRST_UNIT).map(unitAt) : units;
  const [some, all] = [listed.length, units.length].map((count) => count.toLocaleString("en"));
  setText(byId("units-title"), cone ? `Units behind ${trail.at(-1).name}: ${some} of ${all}` : "Units");
  const step = show === "threshold" ? "sum against threshold" : "sum + bias";
  const body = startTable(byId("units"), ["unit", "computes", step, "fires"]);
  addInParts(body, listed, (unit) => addUnitRow(body, unit));
  body.closest(".scroll").scrollTop = 0;
}

function addUnitRow(body, unit) {
  const row = add(body, "tr");
  const chooseUnit = () => choose(wordAt(unit.signal));
  addButton(add(row, "th"), names[unit.signal], chooseUnit, "link");
  if (unit.meaning.length <= LONGEST_MEANING) add(row, "td", unit.meaning);
  else addButton(add(row, "td", `${startOf(unit.meaning)} … `), "see all", chooseUnit, "link");
  addLive(row, "td", () => decision(unit));
  addLive(row, "td", () => (values[unit.signal] ? "yes" : "no"));
  keepPainted(row, () => row.classList.toggle("on", values[unit.signal]));
}

/** Cut at a space, so that no number or name seems shorter than it is. */
function startOf(formula) {
  return formula.slice(0, Math.max(formula.lastIndexOf(" ", 0.4 * LONGEST_MEANING), 0));
}

/** The port or signal of that name, or else the first whose name contains the text. */
function wordNamed(text) {
  const ports = [...words.outputs, ...words.state, ...words.inputs];
  const outputBits = words.outputs.flatMap((word) => word.bits.map(wordOf));
  const all = [...ports, ...outputBits, ...names.map((_, signal) => wordAt(signal))];
  const contains = ({ name }) => name.toLowerCase().includes(text.toLowerCase());
  return all.find(({ name }) => name === text) ?? all.find(contains);
}

function buildSearch() {
  const field = byId("find").elements[0];
  field.oninput = () => field.setCustomValidity("");
  byId("find").onsubmit = (event) => {
    event.preventDefault();
    const text = field.value.trim();
    if (text === "") return;
    const word = wordNamed(text);
    field.setCustomValidity(word ? "" : "No signal has such a name.");
    if (word) choose(word);
    else field.reportValidity();
  };
}
