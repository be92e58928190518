// The inputs, outputs and state above the diagram. A bus is a number, with its bits beside it.

const MOST_OPEN_BITS = IS_SMALL ? 5 : 16; // a wider bus shows its bits only on request
const MOST_SPOKEN = 16; // outputs that a screen reader announces

function buildPorts() {
  for (const [group, own] of Object.entries(words)) {
    const parent = byId(group);
    const addWord = group === "inputs" ? addInput : addOutput;
    addInParts(parent, own, (word) => addWord(parent, word));
    parent.closest("section").hidden = own.length === 0;
  }
  const announce = () => words.outputs.slice(0, MOST_SPOKEN).map(equation).join(", ");
  keepPainted(byId("result"), () => setText(byId("result"), announce()));
}

function equation(word) {
  return `${word.name} = ${spellWord(word)}`;
}

function addInput(parent, word) {
  if (!word.isBus) {
    addSwitch(parent, word.bits[0], () => equation(word)).classList.add("port");
    return;
  }
  const bus = addBus(parent, word);
  addNumberField(bus, word);
  addBits(bus, word, addSwitch);
}

function addOutput(parent, word) {
  const place = word.isBus ? addBus(parent, word) : parent;
  addLamp(place, word, () => equation(word)).classList.add("port");
  if (word.isBus) addBits(place, word, (bits, bit, textOf) => addLamp(bits, wordOf(bit), textOf));
}

function addBus(parent, word) {
  const bus = add(parent, "div", "", "bus");
  bus.setAttribute("role", "group");
  bus.setAttribute("aria-label", word.name);
  return bus;
}

/** A button that changes an input. */
function addSwitch(parent, { name, signal }, textOf) {
  const button = addButton(parent, "", () => flip(signal));
  button.setAttribute("aria-label", name);
  keepPainted(button, () => {
    setText(button, textOf());
    button.setAttribute("aria-pressed", values[signal]);
    button.classList.toggle("on", values[signal]);
    button.classList.toggle("unrelated", !isRelated(signal));
  });
  return button;
}

/** A button that shows an output or a register, and chooses it. */
function addLamp(parent, word, textOf) {
  const button = addButton(parent, "", () => choose(word));
  keepPainted(button, () => {
    setText(button, textOf());
    button.setAttribute("aria-label", equation(word));
    button.classList.toggle("on", !word.isBus && valuesOf(word)[0]);
  });
  return button;
}

function addBits(bus, word, addBit) {
  const showBits = () => {
    const bits = add(bus, "div", "", "bits");
    addInParts(bits, [...word.bits.entries()], ([k, bit]) => {
      const button = addBit(bits, bit, () => spellValue(values[bit.signal]));
      button.dataset.index = /\[(-?\d+)\]"?$/.exec(bit.name)?.[1] ?? "";
      button.classList.toggle("nibble", (word.bits.length - k) % 4 === 0);
    });
  };
  if (word.bits.length <= MOST_OPEN_BITS) {
    showBits();
    return;
  }
  const toggleBits = () => {
    const open = bus.querySelector(".bits");
    if (open) open.remove();
    else showBits();
    toggle.setAttribute("aria-expanded", !open);
  };
  const toggle = addButton(bus, `${word.bits.length} bits`, toggleBits, "link");
  toggle.setAttribute("aria-expanded", false);
}

/** The least and the greatest number that a bus holds. */
function rangeOf(word) {
  const count = 1n << BigInt(word.bits.length);
  return word.isSigned ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
}

/** A text field, since one of type "number" would round. What does not fit the bus is refused, never wrapped. */
function addNumberField(bus, word) {
  const [least, greatest] = rangeOf(word);
  const wanted = `a whole number from ${typeset(least)} to ${greatest}, with 0b before binary`;
  const field = add(add(bus, "label", `${word.name} = `), "input");
  const fault = add(bus, "span", "", "fault");
  Object.assign(field, { autocomplete: "off", spellcheck: false, inputMode: word.isSigned ? "text" : "numeric" });
  field.style.width = `${Math.min(String(greatest).length + 1, 40)}ch`;
  fault.setAttribute("role", "alert");

  const complain = (text) => {
    setText(fault, text);
    field.setAttribute("aria-invalid", text !== "");
  };
  const take = () => {
    const number = parseNumber(field.value);
    if (number !== null && least <= number && number <= greatest) setBits(word.bits, number);
    else complain(`Type ${wanted}. It is still ${spellWord(word)}.`);
  };
  field.onfocus = () => field.select();
  field.onchange = take;
  field.oninput = () => {
    const isUnfinished = /^[-−+]?(0[xb])?$/i.test(field.value);
    if (!isUnfinished) take();
  };
  keepPainted(field, () => {
    const number = numberOf(valuesOf(word), word.isSigned);
    if (parseNumber(field.value) !== number) field.value = number;
    field.classList.toggle("unrelated", !word.bits.some((bit) => isRelated(bit.signal)));
    complain("");
  });
}
