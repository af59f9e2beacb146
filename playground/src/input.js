// Mouse, touch and keys. A tap goes to the program. A drag moves a crate if it starts on one, and otherwise the camera.

const TAP_SLACK = 8; // pixels that a tap may wander
const REACH = 14; // pixels by which a finger may miss
/** @type {Record<string, [number, number]>} */
const KEYS = {
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
};

/**
 * @param {import("./view.js").View} view
 * @param {(call: import("./runner.js").Call) => void} call
 */
export function listenToPointers(view, call) {
  const { canvas, camera } = view;
  /** @type {Map<number, [number, number]>} */
  const pointers = new Map();
  /** @type {[number, number]} */
  let start = [0, 0];
  let isTap = false;
  let holdsCrate = false;

  /** @type {(event: MouseEvent) => [number, number]} */
  const placeOf = (event) => [event.offsetX, event.offsetY];
  /** @type {(a: number[], b: number[]) => number} */
  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    start = placeOf(event);
    pointers.set(event.pointerId, start);
    isTap = pointers.size === 1;
    const crate = isTap && view.crateAt(...camera.toLevel(...start));
    holdsCrate = Boolean(crate);
    if (crate) call(["grab", ...camera.toLevel(...start), crate]);
  };

  canvas.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), placeOf(event)];
    if (!from) {
      canvas.style.cursor = view.crateAt(...camera.toLevel(...to)) ? "grab" : "crosshair";
      return;
    }
    isTap &&= distance(start, to) < TAP_SLACK;
    if (isTap) return;
    pointers.set(event.pointerId, to);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (holdsCrate) call(["drag", ...camera.toLevel(...to)]);
    else if (other) camera.move(other, other, distance(to, other) / Math.max(distance(from, other), 1));
    else camera.move(from, to, 1);
  };

  canvas.onpointerup = canvas.onpointercancel = (event) => {
    pointers.delete(event.pointerId);
    if (isTap && event.type === "pointerup") call(["tap", ...camera.toLevel(...start), REACH / camera.transform.scale]);
    isTap = false;
  };

  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.move(
      placeOf(event),
      placeOf(event),
      Math.exp((-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 100)) / 500),
    );
  };
}

/**
 * @param {HTMLElement} canvas
 * @param {(call: import("./runner.js").Call) => void} call
 */
export function listenToKeys(canvas, call) {
  /** @type {Set<string>} */
  const held = new Set();
  const steer = () =>
    call(["steer", ...[0, 1].map((axis) => [...held].reduce((sum, key) => sum + KEYS[key][axis], 0))]);

  canvas.onkeydown = canvas.onkeyup = (event) => {
    if (!KEYS[event.code] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.repeat) return;
    event.type === "keydown" ? held.add(event.code) : held.delete(event.code);
    steer();
  };
  canvas.onblur = () => {
    if (held.size === 0) return;
    held.clear();
    steer();
  };
}
