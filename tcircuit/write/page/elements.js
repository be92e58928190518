// Making the page's elements, and keeping them up to date. Names are only ever set as text.

const IS_SMALL = innerWidth < 800;
const PART = 100; // items of a long list that are shown at a time
const painters = new Map(); // for each element that follows the signals, the function that updates it

function byId(id) {
  return document.getElementById(id);
}

function add(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  child.textContent = text;
  if (className) child.setAttribute("class", className);
  return child;
}

function addButton(parent, text, action, className = "") {
  const button = add(parent, "button", text, className);
  button.onclick = action;
  return button;
}

/** Gives a table its headings, and returns its body. */
function startTable(table, headings) {
  table.replaceChildren();
  const row = add(add(table, "thead"), "tr");
  for (const heading of headings) add(row, "th", heading);
  return add(table, "tbody");
}

/** Calls `addItem` on the first items, and leaves a button for the next. So a large network makes no large page. */
function addInParts(parent, items, addItem, start = 0) {
  items.slice(start, start + PART).forEach(addItem);
  const left = items.length - start - PART;
  if (left <= 0) return;
  const holder = add(parent, parent.matches("tbody") ? "tr" : "span");
  const place = parent.matches("tbody") ? Object.assign(add(holder, "td"), { colSpan: 4 }) : holder;
  const showMore = () => {
    addInParts(parent, items, addItem, start + PART);
    const next = holder.nextElementSibling;
    holder.remove();
    (next.querySelector("button, input") ?? next).focus();
  };
  addButton(place, `Show more (${left.toLocaleString("en")} left)`, showMore, "link more");
}

/** Calls `paint` now, and after every change for as long as the element is on the page. */
function keepPainted(element, paint) {
  painters.set(element, paint);
  paint();
}

function repaint() {
  for (const [element, paint] of painters) {
    if (element.isConnected) paint();
    else painters.delete(element);
  }
}

/** Text that has not changed is left alone, which spares both the layout and the screen reader. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function addLive(parent, tag, textOf, className = "") {
  const element = add(parent, tag, "", className);
  keepPainted(element, () => setText(element, textOf()));
  return element;
}

/** Moves a row to the middle of its pane, unless it is in view. `scrollIntoView` would move the page as well. */
function revealRow(row) {
  const pane = row.closest(".scroll");
  const headings = row.closest("table").tHead.offsetHeight;
  const above = row.offsetTop - pane.scrollTop - headings;
  const below = pane.clientHeight - headings - above - row.offsetHeight;
  if (above < 0 || below < 0) pane.scrollTop += (above - below) / 2;
}
