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

// The first match is the level. The other files are taken for those that it names, such as tilesets and buffers.
/** @type {[RegExp, string][]} */
const READERS = [
  [/\.(tmx|tmj)$/i, "prowl.zone.from_tiled(FILE)"],
  [/\.ldtk$/i, "prowl.zone.from_ldtk(FILE)"],
  [
    /\.(obj|glb|gltf)$/i,
    "prowl.zone.load(FILE) -- a navmesh\nif not zone then zone, problem = prowl.zone.bake(FILE) end -- or a level's geometry",
  ],
  [/\.(json|lua)$/i, "prowl.zone.load(FILE)\nif not zone then zone, problem = prowl.zone.from_tiled(FILE) end"],
  [/\.(map|txt|csv)$/i, "prowl.zone.from_grid(assert(prowl.grid.load(FILE)))"],
  [/./, "prowl.zone.load(FILE)"],
];

/** @param {string[]} names of at least one file */
export function programFor(names) {
  const [pattern, reader] = /** @type {[RegExp, string]} */ (
    READERS.find(([pattern]) => names.some((name) => pattern.test(name)))
  );
  const title = /** @type {string} */ (names.find((name) => pattern.test(name)));
  const source = level.replace("prowl.zone.load(FILE)", reader).replace('"level.obj"', () => JSON.stringify(title));
  return { title, source };
}
