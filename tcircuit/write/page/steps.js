// Stepping a network with registers, and the trace of the steps so far.

const VERB = timing ? "Tick" : "Step";
let past = []; // the inputs on each step so far, or on each tick where there is a timing

const presentInputs = () => numberOf(values.slice(0, FIRST_REGISTER));

function buildSteps() {
  setText(byId("step"), VERB);
  byId("step").onclick = step;
  byId("reset").onclick = reset;
  reset();
  keepPainted(byId("trace"), showPresent);
  keepInView(byId("trace"), () => byId("trace").tBodies[0].lastChild);
}

function setRegisters(state) {
  state.forEach((value, k) => (values[FIRST_REGISTER + k] = value));
  update();
}

function step() {
  past.push(presentInputs());
  setRegisters(registers.map(({ next }) => values[next]));
}

function reset() {
  past = [];
  startColumns(byId("trace"), [VERB.toLowerCase()], timing ? ["outputs of"] : []);
  setRegisters(registers.map(({ initial }) => initial));
}

/** The last line of the trace is the present, which follows the inputs until the step is taken. */
function showPresent() {
  const now = past.length;
  const body = byId("trace").tBodies[0];
  body.rows[now]?.remove();
  const row = add(body, "tr");
  add(row, "td", now);
  addColumnCells(row, columnWords.flatMap(valuesOf));
  if (timing) add(row, "td", showPhase(now));
  setText(byId("time"), `${VERB} ${now}`);
  revealRow(row);
}

/** Says where a tick lies in the timing. Returns the step whose outputs it gives, if there is one. */
function showPhase(tick) {
  const { period, latency } = timing;
  const isHeld = [...past, presentInputs()].every((row, k, rows) => row === rows[k - (k % period)]);
  const isDue = isHeld && tick >= latency && (tick - latency) % period === 0;
  const answered = isDue ? `step ${(tick - latency) / period}` : "";
  const taken = `${tick % period ? "Keep" : "Set"} the inputs of step ${Math.floor(tick / period)}.`;
  const given = `The outputs are ${isDue ? `those of ${answered}` : "not due on this tick"}.`;
  const broken = "An input changed within a period, so the outputs belong to no step. Reset to start again.";
  setText(byId("phase"), isHeld ? `${taken} ${given}` : broken);
  return answered;
}
