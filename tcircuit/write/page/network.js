// The network, as description.py gives it, and the present value of each signal.

const network = JSON.parse(byId("network").textContent);
const { names, words, registers, timing, columns, truthTable, show, bipolar, spelling } = network;
const FIRST_UNIT = names.length - network.units.length; // signals are numbered: inputs, registers, units
const FIRST_REGISTER = FIRST_UNIT - registers.length;
const HAS_STATE = registers.length > 0 || timing !== null;

/** A unit's weights, bias and sum are all numerators over its `denominator`. */
const units = network.units.map((unit, k) => ({
  ...unit,
  signal: FIRST_UNIT + k,
  weights: unit.weights.map(BigInt),
  bias: BigInt(unit.bias),
  denominator: BigInt(unit.denominator),
  sum: 0n,
}));
const values = names.map(() => false);

const isInput = (signal) => signal < FIRST_REGISTER;
const unitAt = (signal) => units[signal - FIRST_UNIT];
const registerAt = (signal) => registers[signal - FIRST_REGISTER];
const valuesOf = (word) => word.bits.map((bit) => values[bit.signal]);

/** What a wire adds to a sum. */
function contribution(source, weight) {
  if (values[source]) return weight;
  return bipolar ? -weight : 0n;
}

/** Follows a change of the inputs or registers through the units, and then through the page. */
function update() {
  for (const unit of units) {
    unit.sum = unit.sources.reduce((sum, source, k) => sum + contribution(source, unit.weights[k]), 0n);
    const total = unit.sum + unit.bias;
    values[unit.signal] = unit.isStrict ? total > 0n : total >= 0n;
  }
  repaint();
}

function flip(input) {
  values[input] = !values[input];
  update();
}

/** Sets input bits, the most significant first, to a number in two's complement. */
function setBits(bits, number) {
  const digits = BigInt.asUintN(bits.length, number).toString(2).padStart(bits.length, "0");
  bits.forEach((bit, k) => (values[bit.signal] = digits[k] === "1"));
  update();
}

function numberOf(bitValues, isSigned = false) {
  const unsigned = BigInt(`0b0${bitValues.map(Number).join("")}`);
  return isSigned ? BigInt.asIntN(bitValues.length, unsigned) : unsigned;
}

function sourcesOf(signal) {
  if (isInput(signal)) return [];
  return signal < FIRST_UNIT ? [registerAt(signal).next] : unitAt(signal).sources;
}

/** The signals, and all that they read on this step or an earlier one. */
function coneOf(signals) {
  const cone = new Set(signals);
  for (const signal of cone) {
    // The loop also reaches what is added to the set on the way.
    for (const source of sourcesOf(signal)) cone.add(source);
  }
  return cone;
}
