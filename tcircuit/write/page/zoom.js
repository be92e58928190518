// Zooming and panning. The frame scrolls as any other does, so arrow keys, scroll bars and one finger need no code.

const LEAST_START = 0.86; // at which names are 12 pixels high
const LEAST_WHOLE = IS_SMALL ? 0.65 : 0.75; // showing all is worth slightly smaller text, and a phone is held close
const MOST_START = 2.2;
const MOST_SCALE = 5;
const ZOOM_STEP = 1.25;
const LEAST_DRAG = 4; // pixels. A shorter drag is a click.
let scale = 1;
let isZoomed = false; // until it is, the picture follows the size of its frame

function buildZoom() {
  followFrame();
  if (names.length > 0) revealNode(0);
  window.onresize = followFrame;
  byId("enlarge").onclick = toggleEnlarged;
  byId("zoom-in").onclick = zoomIn;
  byId("zoom-out").onclick = zoomOut;
  byId("zoom-fit").onclick = zoomToFit;
  frame.addEventListener("wheel", zoomByWheel, { passive: false });
  listenForDrag();
  listenForPinch();
}

/** Shows the whole picture if it can be read so, and otherwise a part of it. */
function followFrame() {
  if (!isZoomed) setScale(fittingScale() >= LEAST_WHOLE ? Math.min(fittingScale(), MOST_START) : LEAST_START);
}

function toggleEnlarged() {
  byId("enlarge").setAttribute("aria-pressed", document.body.classList.toggle("enlarged"));
  followFrame();
}

/** On a small screen the frame grows with the picture, up to its greatest height. */
function fittingScale() {
  const { width, height } = svg.viewBox.baseVal;
  const room = parseFloat(getComputedStyle(frame).maxHeight) || frame.offsetHeight;
  return Math.min((frame.offsetWidth - 2) / width, (room - 2) / height);
}

function setScale(newScale) {
  const { width, height } = svg.viewBox.baseVal;
  scale = newScale;
  svg.style.width = `${width * scale}px`;
  svg.style.height = `${height * scale}px`;
}

/** Keeps the part of the picture that is at a point of the screen where it is. */
function zoom(factor, point = middleOf(frame.getBoundingClientRect())) {
  isZoomed = true;
  const before = svg.getBoundingClientRect();
  setScale(Math.min(Math.max(scale * factor, Math.min(fittingScale(), LEAST_START)), MOST_SCALE));
  const after = svg.getBoundingClientRect();
  const growth = after.width / before.width;
  frame.scrollLeft += after.left + (point.x - before.left) * growth - point.x;
  frame.scrollTop += after.top + (point.y - before.top) * growth - point.y;
}

const zoomIn = () => zoom(ZOOM_STEP);
const zoomOut = () => zoom(1 / ZOOM_STEP);
const zoomToFit = () => zoom(fittingScale() / scale);

/** A sideways movement is left to scroll. A pinch on a touchpad comes as short turns with Ctrl. */
function zoomByWheel(event) {
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
  event.preventDefault();
  const notch = event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL ? 3 : event.ctrlKey ? 25 : 100;
  const notches = Math.min(Math.max(event.deltaY / notch, -1), 1);
  zoom(ZOOM_STEP ** -notches, { x: event.clientX, y: event.clientY });
}

function isOnScrollBar({ target, offsetX, offsetY }) {
  return target === frame && (offsetX >= frame.clientWidth || offsetY >= frame.clientHeight);
}

function listenForDrag() {
  let start = null;
  frame.onpointerdown = (event) => {
    const isDrag = event.pointerType === "mouse" && !isOnScrollBar(event);
    start = isDrag ? { x: event.clientX, y: event.clientY, left: frame.scrollLeft, top: frame.scrollTop } : null;
  };
  frame.onpointermove = (event) => {
    if (event.buttons !== 1) start = null;
    if (!start) return;
    const [dx, dy] = [event.clientX - start.x, event.clientY - start.y];
    // Once the frame has captured the pointer, the click at the end of the drag goes to it and to no node.
    if (Math.hypot(dx, dy) >= LEAST_DRAG) frame.setPointerCapture(event.pointerId);
    frame.scrollTo(start.left - dx, start.top - dy);
  };
}

function listenForPinch() {
  let spread = 0;
  const follow = (event) => {
    if (event.touches.length !== 2) return;
    if (event.cancelable) event.preventDefault();
    const [a, b] = event.touches;
    const now = Math.max(Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY), 1);
    if (event.type === "touchmove" && spread > 0) {
      zoom(now / spread, { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 });
    }
    spread = now;
  };
  for (const type of ["touchstart", "touchmove"]) frame.addEventListener(type, follow, { passive: false });
}
