// The examples, and the program that is written for a level that the user opens.
import crowd from "../examples/crowd.lua";
import garrison from "../examples/garrison.lua";
import heist from "../examples/heist.lua";
import level from "../examples/level.lua";

export const LEVEL = "level";

/** @type {Record<string, { title: string, source: string }>} */
export const EXAMPLES = {
  heist: { title: "The heist", source: heist },
  garrison: { title: "A squad's search", source: garrison },
  crowd: { title: "Rush hour", source: crowd },
};

/** @param {string} zone Lua that gives one */
const worldOn = (zone) => (/** @type {string} */ lines) => lines.replace("prowl.zone.load(FILE)", zone);
const populated = () => "local level = assert(prowl.level.load(FILE, { fog = true }))\n";
// The lines of the program that open the level.
const OPENING = /^local zone = [^]*?^local level = .*\n/m;

// The first match is the level. The other files are taken for those that it names, such as tilesets and buffers.
/** @type {[RegExp, (lines: string) => string][]} */
const READERS = [
  [/\.(tmx|tmj|ldtk|glb|gltf)$/i, populated],
  [/\.obj$/i, worldOn("\n  prowl.zone.load(FILE) or prowl.zone.bake(FILE)\n")],
  [/\.(json|lua)$/i, worldOn("\n  prowl.zone.load(FILE) or prowl.zone.from_tiled(FILE)\n")],
  [/\.(map|txt|csv)$/i, worldOn("prowl.zone.from_grid(assert(prowl.grid.load(FILE)))")],
  [/./, (lines) => lines],
];

/** @param {string[]} names of at least one file */
export function programFor(names) {
  const [pattern, opening] = /** @type {(typeof READERS)[0]} */ (
    READERS.find(([pattern]) => names.some((name) => pattern.test(name)))
  );
  const title = /** @type {string} */ (names.find((name) => pattern.test(name)));
  return { title, source: level.replace(OPENING, opening).replace('"level.obj"', () => JSON.stringify(title)) };
}
