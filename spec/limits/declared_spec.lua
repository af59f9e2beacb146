local child = require "spec.limits.child"

-- The interpreter and the libraries take about half of this.
local MEGABYTES = 24

local function gltf(accessor, primitives)
  return ([=[
    local primitive = '{"attributes":{"POSITION":0}}'
    return prowl.zone.decode('{"asset":{"version":"2.0"},"buffers":[{"uri":"data:;base64,AAAAAAAAAAAAAAAA"}],'
      .. '"bufferViews":[{"buffer":0,"byteLength":12},{"buffer":0,"byteLength":2000000000}],'
      .. '"accessors":[{"type":"VEC3","componentType":5126,%s}],'
      .. '"meshes":[{"primitives":[' .. table.concat(make.copies(%d, primitive), ",") .. "]}]}")]=]):format(
    accessor,
    primitives or 1
  )
end

local function saved_zone(old, new)
  return ([[return prowl.zone.decode((make.fixture("formats/saved-1.json"):gsub(%q, %q)))]]):format(old, new)
end

local function tiled_layer(fields)
  return ([[return prowl.zone.from_tiled(make.tiled(4096, 4096, { { type = "tilelayer", %s } }))]]):format(fields)
end

local SPARSE = '"sparse":{"count":15000000,"indices":{"bufferView":0,"componentType":5125},"values":{"bufferView":0}}'

describe("a small file that declares a huge size allocates nothing #unix", function()
  child.cases(it, "refused", MEGABYTES, {
    { "OBJ", [[return prowl.zone.decode "v 0 0 0\nf 1 1 16000000"]], "names vertex 16000000, but the file has 1" },
    { "a glTF accessor", gltf '"bufferView":0,"count":15000000', "15000000 items run past the end" },
    { "a glTF view", gltf '"bufferView":1,"count":15000000', "runs past the end of its buffer" },
    { "a sparse glTF accessor", gltf('"count":15000000,' .. SPARSE), "sparse: its 15000000 items run past" },
    { "a glTF accessor of zeros", gltf '"count":15000000', "'count' of 15000000 is past the limit" },
    { "a modest glTF accessor of zeros, used often", gltf('"count":60000', 250), "'count' of 60000 is past the limit" },
    { "a GLB", [[return prowl.zone.decode(make.huge_at(make.fixture "formats/ell.glb", 8))]], "the GLB is cut short" },
    { "a GLB's chunk", [[return prowl.zone.decode(make.huge_at(make.fixture "formats/ell.glb", 12))]], "runs past" },
    {
      "three.js format 3",
      [[return prowl.zone.decode '{"metadata":{"vertices":2e9,"faces":2e9},"vertices":[0,0,0],"faces":[0,0,0,2e9]}']],
      "there is no vertex 2000000000 among 1",
    },
    {
      "three.js instances",
      [[return prowl.zone.decode '{"object":{"type":"InstancedMesh","count":2e9,"instanceMatrix":{"array":[1]}}}']],
      "'instanceMatrix' must be 16 numbers",
    },
    {
      "a Detour set's tiles",
      [[return prowl.zone.decode(make.huge_at(make.fixture "formats/tiles-32.bin", 8))]],
      "of 2147483647: the file is cut short",
    },
    {
      "a Detour tile's size",
      [[return prowl.zone.decode(make.huge_at(make.fixture "formats/tiles-32.bin", 44))]],
      "the file is cut short",
    },
    {
      "a Detour tile's polygons",
      [[return prowl.zone.decode(make.huge_at(make.fixture "formats/tiles-32.bin", 72))]],
      "its counts do not match",
    },
    {
      "a saved zone's runs",
      saved_zone('"triangle_kinds":%[', '"triangle_kinds":[2e9,1,'),
      "'triangle_kinds' must be",
    },
    { "a saved zone's members", saved_zone('"order":0', '"order":1000000'), "'order' is missing or wrong" },
    {
      "MovingAI",
      [[return prowl.grid.decode "type octile\nheight 16000\nwidth 16000\nmap\n..\n"]],
      "16000",
    },
    { "a Tiled layer", tiled_layer "width = 4096, height = 4096, data = { 1 }", "it has 1 tiles, not 4096 by 4096" },
    {
      "a compressed Tiled layer",
      tiled_layer [[width = 4096, height = 4096, compression = "zlib", data = "eJxjZGBgAAAACAAC"]],
      "does not unpack to 67108864 bytes",
    },
    {
      "a Tiled chunk",
      tiled_layer "chunks = { { x = 0, y = 0, width = 4096, height = 4096, data = {} } }",
      "it has 0 tiles, not 4096 by 4096",
    },
    {
      "an LDtk layer",
      [[return prowl.grid.from_ldtk(make.ldtk(8000, { __identifier = "Walls", __type = "IntGrid", __gridSize = 1,
        __cWid = 8000, __cHei = 8000, intGridCsv = { 1 } }))]],
      "it has 1 values, not 8000 by 8000",
    },
    {
      "a saved fog's sides",
      [[local save = prowl.fog.new({ width = 1, height = 1 }):encode()
        local sides = make.varint(4096):rep(2)
        return prowl.fog.decode(make.seal(save:sub(1, 9) .. sides .. save:sub(12, -9)))]],
      "the saved fog is damaged in its settings",
    },
    {
      "a saved world",
      [[local world = prowl.world.new { zone = make.field(10) }
        return world:restore(make.seal "PRWW\2\0\0\0\7\255\255\255\255\7\0")]],
      "the saved world is damaged",
    },
  })

  child.cases(it, "done", MEGABYTES, {
    {
      "any count in a saved fog",
      [[return make.inflate_each_byte(make.fixture "fog-1.bin", prowl.fog.decode)]],
      "most refused, 0 for memory",
    },
    {
      "any count in a saved crowd",
      [[local crowd = prowl.crowd.new(make.field(10))
        crowd:add({ position = { 1, 1 }, radius = 0.5, speed = 1 }):move_to(9, 9)
        crowd:update(0.1)
        return make.inflate_each_byte(crowd:encode(), function(bytes) return crowd:restore(bytes) end)]],
      "most refused, 0 for memory",
    },
    {
      "any count in a saved index",
      [[local head, index, tail = make.fixture("formats/indexed-2.json"):match '^(.*"index":")(.-)(".*)$'
        local inputs = require "spec.fuzz.inputs"
        return make.inflate_each_byte(inputs.from_base64(index), function(bytes)
          return prowl.zone.decode(head .. inputs.to_base64(bytes) .. tail)
        end)]],
      "most refused, 0 for memory",
    },
  })
end)
