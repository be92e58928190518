// Lighting up the diagram. Its ids say what each part is: `n3` is signal 3 and `o0` an output, `n3-n7` and `n3-o0`
// are wires, and `n3-n3_2` is a stretch of the line on which signal 3 skips layers.

const frame = byId("picture");
const svg = frame.querySelector("svg");
const MARGIN = 10; // round the picture, in its own units

function buildDiagram() {
  // The page has its own caption, and the titles would show ids as tooltips.
  for (const part of svg.querySelectorAll("title, .graph > text, .graph > polygon")) part.remove();
  setText(byId("legend"), `Thick wires carry ${spellValue(true)}, thin ones ${spellValue(false)}.`);
  names.forEach((_, signal) => buildNode(signal));
  const wires = [...svg.querySelectorAll(".edge")].map(wireOf);
  buildOutputNodes(wires.filter((wire) => wire.head.startsWith("o")));
  keepPainted(svg, () => paintWires(wires));
  cropDiagram();
}

/** Writes a signal's value below its node, and for a unit the deciding step. */
function buildNode(signal) {
  const node = byId(`n${signal}`);
  const box = node.getBBox();
  const step = () => (signal < FIRST_UNIT ? "" : `${decidingStep(unitAt(signal))} → `);
  const reading = addLive(node, "text", () => step() + spellValue(values[signal]), "reading");
  reading.setAttribute("x", box.x + box.width / 2);
  reading.setAttribute("y", box.y + box.height + 14);
  node.onclick = () => (isInput(signal) ? flip(signal) : choose(wordAt(signal)));
  keepPainted(node, () => {
    node.classList.toggle("on", values[signal]);
    node.classList.toggle("unrelated", !isRelated(signal));
    node.classList.toggle("chosen", isChosen(signal));
  });
}

function buildOutputNodes(outputWires) {
  for (const { head, source } of outputWires) {
    const node = byId(head);
    const name = network.outputNames[Number(head.slice(1))];
    node.onclick = () => choose(wordOf({ name, signal: source }));
    keepPainted(node, () => node.classList.toggle("unrelated", cone !== null && !isChosen(source)));
  }
}

function wireOf(edge) {
  const [tail, head] = edge.id.split("-");
  return { edge, head, source: Number(tail.slice(1)), left: edge.getBBox().x, isStretch: head.includes("_") };
}

function paintWires(wires) {
  const isRead = ({ head, source }) => (head.startsWith("o") ? isChosen(source) : cone.has(Number(head.slice(1))));
  const read = cone ? wires.filter((wire) => !wire.isStretch && isRead(wire)) : wires;
  const leadsOn = (stretch) => read.some(({ source, left }) => source === stretch.source && left > stretch.left);
  for (const wire of wires) {
    wire.edge.classList.toggle("on", values[wire.source]);
    wire.edge.classList.toggle("unrelated", cone !== null && !(wire.isStretch ? leadsOn(wire) : isRead(wire)));
  }
}

/** Fits the picture's edges to what is drawn, with the readings and without the caption. */
function cropDiagram() {
  const { x, y, width, height } = svg.getBBox();
  svg.setAttribute("viewBox", [x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN].join(" "));
}

/** Moves a node to the middle of the frame, unless it is in view. */
function revealNode(signal) {
  if (!svg) return;
  const node = byId(`n${signal}`).getBoundingClientRect();
  const view = frame.getBoundingClientRect();
  if (node.left < view.left || node.right > view.left + frame.clientWidth) {
    frame.scrollLeft += middleOf(node).x - middleOf(view).x;
  }
  if (node.top < view.top || node.bottom > view.top + frame.clientHeight) {
    frame.scrollTop += middleOf(node).y - middleOf(view).y;
  }
}

function middleOf(box) {
  return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
}
