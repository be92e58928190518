// The truth table, and the columns that it shares with the trace.

const MOST_CELL_BITS = 8; // a wider bus is shown only as a number
const columnWords = [...columns.inputs, ...columns.inner, ...columns.outputs];
const inputBits = words.inputs.flatMap((word) => word.bits); // in the order of a row number's digits

/** Gives a table a heading for each column, between any others, and returns its body. */
function startColumns(table, before = [], after = []) {
  const body = startTable(table, [...before, ...columnWords.map((word) => word.name), ...after]);
  markGroups(table.rows[0], before.length);
  return body;
}

/** Adds a cell for each column. `bitValues` has the bits of one column after another. */
function addColumnCells(row, bitValues) {
  const start = row.cells.length;
  let taken = 0;
  for (const word of columnWords) {
    const own = bitValues.slice(taken, taken + word.bits.length);
    taken += own.length;
    const cell = add(row, "td", spellWord(word, own));
    if (word.isBus && own.length <= MOST_CELL_BITS) add(cell, "small", ` ${own.map(digitOf).join("")}`);
  }
  markGroups(row, start);
}

function digitOf(value) {
  return spellValue(value)[0]; // of −1 and +1, the sign is enough
}

/** Marks the inner columns, and the first of those and of the outputs. The inputs begin at the cell `start`. */
function markGroups(row, start) {
  const inner = start + columns.inputs.length;
  const outputs = inner + columns.inner.length;
  for (const k of [inner, outputs]) row.cells[k]?.classList.add("first");
  for (let k = inner; k < outputs; k++) row.cells[k].classList.add("inner");
}

/** Keeps the outputs and the current row in the pane. First the inner columns give way, and then the diagram. */
function keepInView(table, currentRow) {
  const pane = table.closest(".scroll");
  const overflows = () => pane.scrollWidth > pane.clientWidth;
  const adjust = () => {
    table.classList.remove("crowded");
    table.classList.toggle("crowded", overflows());
    revealRow(currentRow());
  };
  adjust();
  document.body.classList.toggle("broad", overflows());
  new ResizeObserver(adjust).observe(pane, { box: "border-box" });
}

function rowNumber() {
  return Number(numberOf(valuesOf({ bits: inputBits })));
}

function buildTruthTable() {
  const body = startColumns(byId("rows"));
  truthTable.forEach((digits, k) => {
    const row = add(body, "tr");
    addColumnCells(row, [...digits].map((digit) => digit === "1"));
    row.onclick = () => goToRow(body, k);
  });
  body.onkeydown = (event) => moveInTable(body, event);
  keepPainted(body, () => markRow(body));
  keepInView(byId("rows"), () => body.rows[rowNumber()]);
}

/** Only the current row can be reached by Tab. */
function markRow(body) {
  const before = body.querySelector("[aria-selected]");
  const row = body.rows[rowNumber()];
  if (row === before) return;
  row.setAttribute("aria-selected", true);
  row.tabIndex = 0;
  if (before === document.activeElement) row.focus({ preventScroll: true });
  before?.removeAttribute("aria-selected");
  before?.removeAttribute("tabindex");
  revealRow(row);
}

/** Past either end, the rows go round. */
function goToRow(body, number) {
  setBits(inputBits, BigInt(number));
  body.rows[rowNumber()].focus({ preventScroll: true });
}

function moveInTable(body, event) {
  const [previous, next] = [rowNumber() - 1, rowNumber() + 1];
  const targets = { ArrowUp: previous, ArrowLeft: previous, ArrowDown: next, ArrowRight: next, Home: 0, End: -1 };
  if (!(event.key in targets) || isBrowserShortcut(event)) return;
  event.preventDefault();
  goToRow(body, targets[event.key]);
}
