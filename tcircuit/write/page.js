"use strict";

const { inputs, registers, timing, units, outputs, show, bipolar } = JSON.parse(byId("network").textContent);
const MOST_TABLE_INPUTS = 10;
const MOST_TABLE_COLUMNS = 20; // hidden units and registers are shown when a table is no wider than this with them
const FIRST_UNIT = inputs.length + registers.length; // signals are numbered: inputs, registers, units
const HAS_STATE = registers.length > 0 || timing !== null;
const VERB = timing ? "Tick" : "Step";
for (const unit of units) {
  unit.weights = unit.weights.map(BigInt);
  unit.threshold = BigInt(unit.threshold);
}
let current = 0n; // the number of the row, with the first input as its highest bit
let state = registers.map(({ initial }) => initial === 1);
let past = []; // the row of inputs on each step so far, or on each tick where there is a timing

function byId(id) {
  return document.getElementById(id);
}

function add(parent, tag, text = "") {
  const child = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  child.textContent = text;
  return child;
}

function addRow(parent, tag, texts) {
  const row = add(parent, "tr");
  for (const text of texts) add(row, tag, text);
  return row;
}

const typeset = (number) => String(number).replace("-", "−");
const spell = (value) => (bipolar ? ["−1", "+1"] : ["0", "1"])[+value];
const bitOf = (input) => 1n << BigInt(inputs.length - 1 - input);
const signal = (first) => (name, k) => ({ name, source: first + k });

/** The value of every signal on a row, and each unit's weighted sum of the signals as they are shown. */
function evaluate(row) {
  const values = [...inputs.map((_, k) => (row & bitOf(k)) !== 0n), ...state];
  const sums = units.map(({ sources, weights, threshold }) => {
    let [on, off] = [0n, 0n];
    sources.forEach((source, k) => (values[source] ? (on += weights[k]) : (off += weights[k])));
    values.push(on >= threshold);
    return bipolar ? on - off : on;
  });
  return { values, sums };
}

/** The inputs, then those of the registers or units that are no outputs, if they fit, and then the outputs. */
function tableColumns() {
  const hidden = (HAS_STATE ? registers : units)
    .map(({ name }) => name)
    .map(signal(inputs.length))
    .filter((inner) => !outputs.some(({ name, source }) => name === inner.name && source === inner.source));
  const fits = inputs.length + hidden.length + outputs.length <= MOST_TABLE_COLUMNS;
  return [...inputs.map(signal(0)), ...(fits ? hidden : []), ...outputs];
}

/** Draws a line after the inputs and before the outputs, in a row whose signals begin at the cell `first`. */
function divide(row, first) {
  for (const k of [inputs.length, columns.length - outputs.length]) row.cells[first + k]?.classList.add("first");
}

function buildTruthTable() {
  if (HAS_STATE || inputs.length > MOST_TABLE_INPUTS) {
    byId("truth").remove();
    return [];
  }
  const head = addRow(add(byId("rows"), "thead"), "th", columns.map(({ name }) => name));
  const body = add(byId("rows"), "tbody");
  const rows = Array.from({ length: 1 << inputs.length }, (_, k) => {
    const { values } = evaluate(BigInt(k));
    const row = addRow(body, "td", columns.map(({ source }) => spell(values[source])));
    row.onclick = () => select(BigInt(k));
    return row;
  });
  for (const row of [head, ...rows]) divide(row, 0);
  return rows;
}

function buildUnitTable() {
  addRow(add(byId("units"), "thead"), "th", ["unit", "computes", "sum", show, "fires"]);
  const body = add(byId("units"), "tbody");
  return units.map(({ name, meaning, shown }) => addRow(body, "td", [name, meaning, "", typeset(shown), ""]));
}

/** Gives each signal of the diagram, if there is one, a line of text below it for its value or sum. */
function buildDiagram() {
  const svg = document.querySelector("#picture svg");
  if (!svg) return [];
  const { width } = svg.viewBox.baseVal;
  Object.assign(svg.style, { width: "100%", minWidth: `${0.55 * width}px`, maxWidth: `${1.6 * width}px` });
  for (const title of svg.querySelectorAll("title")) title.remove();
  return [...inputs, ...registers, ...units].map((_, k) => {
    const node = byId(`n${k}`);
    const box = node.getBBox();
    const reading = add(node, "text");
    reading.classList.add("reading");
    reading.setAttribute("x", box.x + box.width / 2);
    reading.setAttribute("y", box.y + box.height + 13);
    if (k < inputs.length) {
      node.classList.add("input");
      node.onclick = () => flip(k);
    }
    return reading;
  });
}

function flip(input) {
  select(current ^ bitOf(input));
}

function select(row) {
  current = BigInt.asUintN(inputs.length, row);
  const { values, sums } = evaluate(current);
  const showPort = (element, name, value) => {
    element.textContent = `${name} = ${spell(value)}`;
    element.classList.toggle("on", value);
  };
  buttons.forEach((button, k) => {
    showPort(button, inputs[k], values[k]);
    button.setAttribute("aria-pressed", values[k]);
  });
  registers.forEach(({ name }, k) => showPort(stateLamps[k], name, state[k]));
  outputs.forEach(({ name, source }, k) => showPort(lamps[k], name, values[source]));
  unitRows.forEach((line, k) => {
    const fires = values[FIRST_UNIT + k];
    line.classList.toggle("on", fires);
    line.cells[2].textContent = typeset(sums[k]);
    line.cells[4].textContent = fires ? "yes" : "no";
  });
  readings.forEach((reading, k) => {
    reading.parentNode.classList.toggle("on", values[k]);
    const sum = k < FIRST_UNIT ? "" : `Σ = ${typeset(sums[k - FIRST_UNIT])} → `;
    reading.textContent = sum + spell(values[k]);
  });
  // An edge's id begins with that of the node whose signal it carries.
  for (const edge of document.querySelectorAll(".edge")) edge.classList.toggle("on", values[parseInt(edge.id.slice(1))]);
  if (HAS_STATE) showPresent(values);
  else markRow();
}

function step() {
  const { values } = evaluate(current);
  state = registers.map(({ next }) => values[next]);
  past.push(current);
  select(current);
}

function reset() {
  state = registers.map(({ initial }) => initial === 1);
  past = [];
  byId("trace").replaceChildren();
  const names = [VERB.toLowerCase(), ...columns.map(({ name }) => name), ...(timing ? ["outputs of"] : [])];
  divide(addRow(add(byId("trace"), "thead"), "th", names), 1);
  add(byId("trace"), "tbody");
  select(current);
}

/** The last line of the trace is the present, which follows the inputs until the step is taken. */
function showPresent(values) {
  const now = past.length;
  const body = byId("trace").tBodies[0];
  const cells = [now, ...columns.map(({ source }) => spell(values[source])), ...(timing ? [showPhase(now)] : [])];
  body.rows[now]?.remove();
  divide(addRow(body, "td", cells), 1);
  body.closest(".scroll").scrollTop = body.offsetHeight;
  byId("time").textContent = `${VERB} ${now}`;
}

/** Says where a tick lies in the timing. Returns the step whose outputs it gives, if there is one. */
function showPhase(tick) {
  const { period, latency } = timing;
  const isHeld = [...past, current].every((row, k, rows) => row === rows[k - (k % period)]);
  const isDue = isHeld && tick >= latency && (tick - latency) % period === 0;
  const answered = isDue ? `step ${(tick - latency) / period}` : "";
  const taken = `${tick % period ? "Keep" : "Set"} the inputs of step ${Math.floor(tick / period)}.`;
  byId("phase").textContent = isHeld
    ? `${taken} The outputs are ${isDue ? `those of ${answered}` : "not due on this tick"}.`
    : "An input changed within a period, so the outputs belong to no step. Reset to start again.";
  return answered;
}

function markRow() {
  const before = document.querySelector("[aria-current]");
  const row = tableRows[Number(current)];
  if (!row || row === before) return;
  row.setAttribute("aria-current", "true");
  row.tabIndex = 0;
  if (before === document.activeElement) row.focus({ preventScroll: true });
  before?.removeAttribute("aria-current");
  before?.removeAttribute("tabindex");
  const box = row.closest(".scroll");
  const top = row.offsetTop - box.scrollTop;
  if (top < row.offsetHeight || top + row.offsetHeight > box.clientHeight) box.scrollTop += top - box.clientHeight / 2;
}

document.onkeydown = (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  const inTable = event.target.matches("tr");
  const move = { ArrowLeft: -1n, ArrowRight: 1n, ...(inTable && { ArrowUp: -1n, ArrowDown: 1n }) }[event.key];
  const action = HAS_STATE && { s: step, r: reset }[event.key.toLowerCase()];
  if (move && !event.target.matches(".scroll")) select(current + move);
  else if (action) action();
  else if (/^[1-9]$/.test(event.key) && event.key <= inputs.length) flip(event.key - 1);
  else return;
  event.preventDefault();
};

const buttons = inputs.map((_, k) => Object.assign(add(byId("inputs"), "button"), { onclick: () => flip(k) }));
const lamps = outputs.map(() => add(byId("outputs"), "span"));
const stateLamps = registers.map(() => add(byId("state"), "span"));
const columns = tableColumns();
const tableRows = buildTruthTable();
const unitRows = buildUnitTable();
const readings = buildDiagram();
if (HAS_STATE) {
  for (const label of document.querySelectorAll(".verb")) label.textContent = VERB;
  byId("step").onclick = step;
  byId("reset").onclick = reset;
  reset();
} else {
  for (const part of document.querySelectorAll(".stateful")) part.remove();
  select(0n);
}
