// Reading and writing numbers. The spelling is that of `spell` in units/display.py, with a true minus sign.

const ROUNDED_DIGITS = 5;

const magnitude = (number) => (number < 0n ? -number : number);
const typeset = (text) => String(text).replaceAll("-", "−");

function spellValue(value) {
  if (bipolar) return value ? "+1" : "−1";
  return value ? "1" : "0";
}

function spellWord(word, bitValues = valuesOf(word)) {
  return word.isBus ? typeset(numberOf(bitValues, word.isSigned)) : spellValue(bitValues[0]);
}

/** A whole number in decimal, 0x or 0b, or else null. 0011 is neither, since it may mean three or eleven. */
function parseNumber(text) {
  const match = /^([-−+]?)(\d+|0x[\da-f]+|0b[01]+)$/i.exec(text.trim().replaceAll("_", ""));
  if (!match || /^0+1[01]+$/.test(match[2])) return null;
  const [, sign, digits] = match;
  return sign === "-" || sign === "−" ? -BigInt(digits) : BigInt(digits);
}

/** One of a unit's numbers, from its numerator. */
function spell(numerator, { denominator }) {
  const size = magnitude(numerator);
  const speller = { decimal: asDecimal, fraction: asFraction, rounded: asRounded }[spelling];
  const text = size % denominator === 0n ? size / denominator : speller(size, denominator);
  return typeset(numerator < 0n ? `-${text}` : text);
}

function spellSigned(numerator, unit) {
  return (numerator > 0n ? "+" : "") + spell(numerator, unit);
}

function asDecimal(numerator, denominator) {
  const places = denominator.toString(2).length; // it has no more factors of 2 or 5 than this
  const digits = String((numerator * 10n ** BigInt(places)) / denominator).padStart(places + 1, "0");
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0+$/, "");
}

function asFraction(numerator, denominator) {
  let [divisor, rest] = [numerator, denominator];
  while (rest > 0n) [divisor, rest] = [rest, divisor % rest];
  return `${numerator / divisor}/${denominator / divisor}`;
}

function asRounded(numerator, denominator) {
  const shifted = (places) =>
    places < 0 ? [numerator, denominator * 10n ** BigInt(-places)] : [numerator * 10n ** BigInt(places), denominator];
  let exponent = String(numerator).length - String(denominator).length;
  const [top, bottom] = shifted(-exponent);
  if (top < bottom) exponent -= 1;
  const places = ROUNDED_DIGITS - 1 - exponent;
  const digits = String(nearestEven(...shifted(places)));
  exponent += digits.length - ROUNDED_DIGITS; // 99999.5 rounds to a digit more
  const leading = asDecimal(BigInt(digits), 10n ** BigInt(digits.length - 1));
  if (exponent <= -7 || exponent >= 12) return `${leading}e${exponent > 0 ? "+" : ""}${exponent}`;
  return places > 0 ? asDecimal(BigInt(digits), 10n ** BigInt(places)) : digits + "0".repeat(-places);
}

/** The nearest integer to a fraction, and the even one of two that are as near. */
function nearestEven(numerator, denominator) {
  const whole = numerator / denominator;
  const excess = 2n * (numerator % denominator) - denominator;
  return excess > 0n || (excess === 0n && whole % 2n === 1n) ? whole + 1n : whole;
}

/** The sign that holds between a unit's sum and its threshold. */
function relation(unit) {
  if (values[unit.signal]) return unit.isStrict ? ">" : "≥";
  return unit.isStrict ? "≤" : "<";
}

/** The step that decides whether a unit fires: `1 − 1.5 = −0.5`, or against a threshold `1 < 2`. */
function decidingStep(unit) {
  const { sum, bias } = unit;
  if (show === "threshold") return `${spell(sum, unit)} ${relation(unit)} ${spell(-bias, unit)}`;
  const equals = spelling === "rounded" ? "≈" : "=";
  const plusBias = `${bias < 0n ? "−" : "+"} ${spell(magnitude(bias), unit)}`;
  return `${spell(sum, unit)} ${plusBias} ${equals} ${spell(sum + bias, unit)}`;
}

/** The deciding step, which ends in a comparison in either case. */
function decision(unit) {
  return show === "threshold" ? decidingStep(unit) : `${decidingStep(unit)} ${relation(unit)} 0`;
}
