// Draws what stage.lua sends. Everything is in the level's units, seen from above.
import { Camera } from "./camera.js";

const GROUND = "#35437c";
const TEAMS = ["#46e3c6", "#ff5d6c", "#a48bff", "#ffc65c", "#6cb6ff"];
// By stage of awareness: unaware, suspicious, searching and alert.
const CONES = ["255,226,150", "255,198,92", "255,150,70", "255,93,108"];
const MARKS = ["", "?", "?", "!"];
const CRATE = 1;
// By kind of shape, as stage.lua numbers them: the fill and the outline.
const SHAPES = [
  ["#ffc65c55", "#ffc65c"], // area
  ["#a8733f", "#ecc48f"], // crate
  ["#3f86cf", "#a9d3ff"], // shut door
  ["#6cb6ff1a", "#6cb6ff66"], // open door
  ["#ff5d6c", "#ffc2c8"], // locked door
  ["#3fa66a88", "#6fdc9a88"], // concealment
  ["#0000", "#a48bff"], // link
];
const NPC_SIZE = 8;

/**
 * Reads a list in which each line is a tag, an id, the number of coordinates, and those.
 * @param {Float64Array} [list]
 */
function* lines(list = new Float64Array()) {
  for (let at = 0; at < list.length; at += 3 + list[at + 2]) {
    yield { tag: list[at], id: list[at + 1], points: list.subarray(at + 3, at + 3 + list[at + 2]) };
  }
}

/**
 * @param {Float64Array} points
 * @param {number} corners of each piece
 * @param {boolean} isClosed
 */
function trace(points, corners = points.length / 2, isClosed = true) {
  const path = new Path2D();
  for (let i = 0; i < points.length / 2; i++) {
    i % corners ? path.lineTo(points[2 * i], points[2 * i + 1]) : path.moveTo(points[2 * i], points[2 * i + 1]);
    const first = 2 * (i + 1 - corners); // closePath takes time in proportion to the whole path
    if (isClosed && (i + 1) % corners === 0) path.lineTo(points[first], points[first + 1]);
  }
  return path;
}

export class View {
  /** The latest of everything that was sent. @type {import("./runner.js").Reply} */
  scene = {};
  /** @type {Record<string, boolean>} */
  layers = {};
  #ground = new Path2D();
  #walls = new Path2D();
  #fog = document.createElement("canvas");
  #pixel = 1;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.camera = new Camera(canvas);
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  /** @param {import("./runner.js").Reply} reply */
  take(reply) {
    if (reply.bounds) [this.scene, this.camera.bounds] = [{}, reply.bounds];
    Object.assign(this.scene, reply);
    if (reply.triangles) [this.#ground, this.#walls] = [trace(reply.triangles, 3), trace(reply.walls, 2, false)];
    if (!reply.fog) return;
    const [width, height] = reply.fog_place;
    Object.assign(this.#fog, { width, height });
    this.#fog
      .getContext("2d")
      ?.putImageData(new ImageData(new Uint8ClampedArray(reply.fog.buffer), width, height), 0, 0);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {number | undefined} the crate's number
   */
  crateAt(x, y) {
    this.pen.resetTransform();
    return [...lines(this.scene.shapes)].find(
      ({ tag, points }) => tag === CRATE && this.pen.isPointInPath(trace(points), x, y),
    )?.id;
  }

  draw() {
    const { canvas, pen, scene, layers } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const { scale, x, y } = this.camera.transform;
    this.#pixel = 1 / scale;
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.transform(scale, 0, 0, scale, x, y);
    pen.lineJoin = pen.lineCap = "round";

    // The mesh is shrunk by a body's radius, which a thick border gives back.
    const inset = 2 * (scene.inset?.[0] ?? 0) * scale;
    if (inset) this.#stroke(this.#walls, GROUND, inset);
    this.#fill(this.#ground, GROUND);
    if (layers.fog && scene.fog) this.#drawFog();
    pen.globalCompositeOperation = "destination-over";
    this.#stroke(this.#walls, "#7f8fd6", inset + 3);
    this.#stroke(this.#walls, "#7f8fd622", inset + 11);
    pen.globalCompositeOperation = "source-over";
    if (layers.mesh) this.#stroke(this.#ground, "#46e3c64d", 1);
    if (scene.chances) this.#drawChances();
    if (layers.cones) this.#drawCones();
    for (const { tag, points } of lines(scene.shapes)) {
      const path = trace(points);
      this.#fill(path, SHAPES[tag][0]);
      this.#stroke(path, SHAPES[tag][1], 1.5);
    }
    for (const { tag, points } of lines(layers.paths ? scene.paths : undefined)) {
      this.#stroke(trace(points, undefined, false), TEAMS[(tag - 1) % TEAMS.length] + "80", 1.5);
    }
    for (let at = 0; at < (scene.npcs?.length ?? 0); at += NPC_SIZE)
      this.#drawNpc(scene.npcs.subarray(at, at + NPC_SIZE));
  }

  /** @type {(path: Path2D, color: string | CanvasGradient) => void} */
  #fill = (path, color) => {
    this.pen.fillStyle = color;
    this.pen.fill(path);
  };

  /** @type {(path: Path2D, color: string, pixels: number) => void} */
  #stroke = (path, color, pixels) => {
    this.pen.strokeStyle = color;
    this.pen.lineWidth = pixels * this.#pixel;
    this.pen.stroke(path);
  };

  // A squad's search map: the side of a cell, and then each one's place and chance.
  #drawChances() {
    const [side, ...cells] = /** @type {Float64Array} */ (this.scene.chances);
    const most = cells.reduce((most, value, i) => (i % 3 === 2 ? Math.max(most, value) : most), 0);
    for (let at = 0; at < cells.length; at += 3) {
      const [x, y, chance] = cells.slice(at, at + 3);
      this.pen.fillStyle = `rgba(255,110,190,${0.1 + 0.55 * Math.sqrt(chance / most)})`;
      this.pen.beginPath();
      this.pen.arc(x, y, 0.15 * side, 0, 2 * Math.PI);
      this.pen.fill();
    }
  }

  // A cone's id is its radius, and its first point is the eye.
  #drawCones() {
    for (const { tag, id: radius, points } of lines(this.scene.cones)) {
      const glow = this.pen.createRadialGradient(points[0], points[1], 0, points[0], points[1], radius);
      glow.addColorStop(0, `rgba(${CONES[tag]},0.6)`);
      glow.addColorStop(1, `rgba(${CONES[tag]},0.12)`);
      this.#fill(trace(points.subarray(2)), glow);
    }
  }

  #drawFog() {
    const [, , left, top, width, height] = this.scene.fog_place;
    this.pen.globalAlpha = 0.55; // so that the level still shows
    this.pen.globalCompositeOperation = "source-atop";
    this.pen.drawImage(this.#fog, left, top, width, height);
    this.pen.globalAlpha = 1;
    this.pen.globalCompositeOperation = "source-over";
  }

  /** @param {Float64Array} npc */
  #drawNpc([x, y, size, heading, team, awareness, isHidden, isSelected]) {
    const { pen } = this;
    const radius = Math.max(size, 3 * this.#pixel);
    /** @type {(scale: number, along?: number) => Path2D} */
    const disc = (scale, along = 0) => {
      const path = new Path2D();
      path.arc(
        x + along * radius * Math.cos(heading),
        y + along * radius * Math.sin(heading),
        radius * scale,
        0,
        2 * Math.PI,
      );
      return path;
    };
    pen.globalAlpha = isHidden && this.layers.fog ? 0.8 : 1;
    this.#fill(disc(1), TEAMS[(team - 1) % TEAMS.length]);
    this.#fill(disc(0.3, 0.5), "#090c18");
    pen.globalAlpha = 1;
    if (isSelected) this.#stroke(disc(1 + (5 * this.#pixel) / radius), "#ffc65c", 2);
    if (!awareness) return;
    pen.save();
    pen.translate(x, y - radius);
    pen.scale(this.#pixel, this.#pixel);
    Object.assign(pen, { font: "bold 18px system-ui", textAlign: "center", fillStyle: `rgb(${CONES[awareness]})` });
    pen.fillText(MARKS[awareness], 0, -6);
    pen.restore();
  }
}
