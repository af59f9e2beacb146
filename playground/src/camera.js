// Which part of the level the canvas shows. Screen positions are in CSS pixels.

// Room for the buttons above and the hint below.
const MARGIN = { side: 16, top: 60, bottom: 64 };

export class Camera {
  /** @type {ArrayLike<number>} */
  bounds = [0, 0, 1, 1];
  zoom = 1;
  panX = 0;
  panY = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
  }

  reset() {
    this.zoom = 1;
    this.panX = this.panY = 0;
  }

  /** A point of the level is at `point * scale + offset` on the screen. */
  get transform() {
    const [left, top, right, bottom] = Array.from(this.bounds);
    const width = this.canvas.clientWidth - 2 * MARGIN.side;
    const height = this.canvas.clientHeight - MARGIN.top - MARGIN.bottom;
    const scale = this.zoom * Math.max(Math.min(width / (right - left), height / (bottom - top)), 1e-12);
    return {
      scale,
      x: MARGIN.side + width / 2 - ((left + right) / 2 + this.panX) * scale,
      y: MARGIN.top + height / 2 - ((top + bottom) / 2 + this.panY) * scale,
    };
  }

  /**
   * @param {number} screenX
   * @param {number} screenY
   * @returns {[number, number]}
   */
  toLevel(screenX, screenY) {
    const { scale, x, y } = this.transform;
    return [(screenX - x) / scale, (screenY - y) / scale];
  }

  /**
   * Zooms, and brings what was under `from` to `to`.
   * @param {[number, number]} from
   * @param {[number, number]} to
   * @param {number} factor
   */
  move(from, to, factor) {
    const [heldX, heldY] = this.toLevel(...from);
    this.zoom = Math.min(Math.max(this.zoom * factor, 0.5), 64);
    const [x, y] = this.toLevel(...to);
    this.panX += heldX - x;
    this.panY += heldY - y;
  }
}
