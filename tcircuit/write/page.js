"use strict";

const { inputs, units, outputs, show, bipolar } = JSON.parse(byId("network").textContent);
const MOST_TABLE_INPUTS = 10;
const MOST_TABLE_COLUMNS = 20; // hidden units are shown when the table is no wider than this with them
for (const unit of units) {
  unit.weights = unit.weights.map(BigInt);
  unit.threshold = BigInt(unit.threshold);
}
let current = 0n; // the number of the row, with the first input as its highest bit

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

/** The value of every input and unit on a row, and each unit's weighted sum of the signals as they are shown. */
function evaluate(row) {
  const values = inputs.map((_, k) => (row & bitOf(k)) !== 0n);
  const sums = units.map(({ sources, weights, threshold }) => {
    let [on, off] = [0n, 0n];
    sources.forEach((source, k) => (values[source] ? (on += weights[k]) : (off += weights[k])));
    values.push(on >= threshold);
    return bipolar ? on - off : on;
  });
  return { values, sums };
}

function buildTruthTable() {
  if (inputs.length > MOST_TABLE_INPUTS) {
    byId("truth").remove();
    return [];
  }
  const signal = (first) => (name, k) => ({ name, source: first + k });
  const hidden = units
    .map((unit) => unit.name)
    .map(signal(inputs.length))
    .filter((unit) => !outputs.some(({ name, source }) => name === unit.name && source === unit.source));
  const fits = inputs.length + hidden.length + outputs.length <= MOST_TABLE_COLUMNS;
  const columns = [...inputs.map(signal(0)), ...(fits ? hidden : []), ...outputs];
  const head = addRow(add(byId("rows"), "thead"), "th", columns.map(({ name }) => name));
  const body = add(byId("rows"), "tbody");
  const rows = Array.from({ length: 1 << inputs.length }, (_, k) => {
    const { values } = evaluate(BigInt(k));
    const row = addRow(body, "td", columns.map(({ source }) => spell(values[source])));
    row.onclick = () => select(BigInt(k));
    return row;
  });
  for (const row of [head, ...rows]) {
    for (const k of [inputs.length, columns.length - outputs.length]) row.cells[k]?.classList.add("first");
  }
  return rows;
}

function buildUnitTable() {
  addRow(add(byId("units"), "thead"), "th", ["unit", "computes", "sum", show, "fires"]);
  const body = add(byId("units"), "tbody");
  return units.map(({ name, meaning, shown }) => addRow(body, "td", [name, meaning, "", typeset(shown), ""]));
}

/** Gives each input and unit of the diagram, if there is one, a line of text below it for its value or sum. */
function buildDiagram() {
  const svg = document.querySelector("#picture svg");
  if (!svg) return [];
  const { width } = svg.viewBox.baseVal;
  Object.assign(svg.style, { width: "100%", minWidth: `${0.55 * width}px`, maxWidth: `${1.6 * width}px` });
  for (const title of svg.querySelectorAll("title")) title.remove();
  return [...inputs, ...units].map((_, k) => {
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
  outputs.forEach(({ name, source }, k) => showPort(lamps[k], name, values[source]));
  unitRows.forEach((line, k) => {
    const fires = values[inputs.length + k];
    line.classList.toggle("on", fires);
    line.cells[2].textContent = typeset(sums[k]);
    line.cells[4].textContent = fires ? "yes" : "no";
  });
  readings.forEach((reading, k) => {
    reading.parentNode.classList.toggle("on", values[k]);
    const sum = k < inputs.length ? "" : `Σ = ${typeset(sums[k - inputs.length])} → `;
    reading.textContent = sum + spell(values[k]);
  });
  // An edge's id begins with that of the node whose signal it carries.
  for (const edge of document.querySelectorAll(".edge")) edge.classList.toggle("on", values[parseInt(edge.id.slice(1))]);
  markRow();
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
  const step = { ArrowLeft: -1n, ArrowRight: 1n, ...(inTable && { ArrowUp: -1n, ArrowDown: 1n }) }[event.key];
  if (step && !event.target.matches(".scroll")) select(current + step);
  else if (/^[1-9]$/.test(event.key) && event.key <= inputs.length) flip(event.key - 1);
  else return;
  event.preventDefault();
};

const buttons = inputs.map((_, k) => Object.assign(add(byId("inputs"), "button"), { onclick: () => flip(k) }));
const lamps = outputs.map(() => add(byId("outputs"), "span"));
const tableRows = buildTruthTable();
const unitRows = buildUnitTable();
const readings = buildDiagram();
select(0n);
