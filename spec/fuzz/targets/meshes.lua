-- Mesh files: OBJ, JSON meshes, glTF, GLB and Detour. An input's length picks the options.
local exercise = require "spec.fuzz.exercise"
local importer = assert(require("prowl.import").find())
local inputs = require "spec.fuzz.inputs"
local prowl = require "prowl"

local FIXTURES = "spec/fixtures/formats/"
local BESIDE = { ["ell buffer.bin"] = inputs.read_all(FIXTURES .. "*buffer.bin")[1] }
local OPTIONS = {
  { files = BESIDE },
  { files = BESIDE, force = true },
  { files = BESIDE, force = true, step = 0.6, inset = 0.2 },
  { files = BESIDE, force = true, dimensions = 2, weld = 0.3 },
  { files = BESIDE, force = true, scale = 0.01, weld = 0 },
}

local STAIRS = [[
o prowl[y_up,inset=0.1,seams]
v 0 0 0
v 4 0 0
v 4 0 4
v 0 0 4
v 4 1 0
v 4 1 4
v 8 1 4
v 8 1 0
v 4 1 2
v 0 3 0
v 0 3 4
v 2 0 1
usemtl area:deep%20water
f 1 4 3 2 12
f 2 3 6 5
g upper
f 5 9 6 7 8
f -3 -2 6/1/1 \
 5//2
]]

return {
  run = function(bytes)
    local options = OPTIONS[#bytes % #OPTIONS + 1]
    options.node = bytes:match "^%s*#(%a+)" or bytes:match '"pick":"([%a ]*)"' or bytes:match "nav mesh"
    exercise.loaded(importer.zone.nodes(bytes, { files = BESIDE }))
    exercise.zone(prowl.zone.decode(bytes, options))
  end,
  seeds = function()
    local seeds = inputs.read_all(FIXTURES .. "ell.* " .. FIXTURES .. "tiles-*")
    for _, seed in ipairs {
      STAIRS,
      "#upper\n" .. STAIRS,
      "\255\254" .. STAIRS:gsub(".", "%0\0"),
      '{"pick":"ell",' .. inputs.read_all(FIXTURES .. "ell.gltf")[1]:sub(2),
      '{"pick":"ell",' .. inputs.read_all(FIXTURES .. "ell.object.json")[1]:sub(2),
      '{"vertices":[[0,0],[4,0],[4,4],[0,4],[8,0],[8,1],[4,1]],"faces":[[0,1,2,3],[1,4,5,6]]}',
    } do
      seeds[#seeds + 1] = seed
    end
    return seeds
  end,
  words = inputs.words(
    [[accessors bufferViews buffers bufferView byteOffset byteLength byteStride componentType count normalized sparse
      indices values meshes primitives attributes POSITION mode nodes children mesh matrix translation rotation scale
      scene scenes extensionsRequired extensions uri name vertices faces positions triangles polygons cells groups
      vertexIds geometries geometry object instanceMatrix interleavedBuffers arrayBuffers itemSize stride offset index
      drawRange x y z extras skin skins joints inverseBindMatrices JOINTS_0 WEIGHTS_0 EXT_meshopt_compression filter]],
    [[5120 5121 5122 5123 5125 5126 null true [] {} \u0000 \ud800 MSET TESM VAND DNAV TSET glTF JSON BIN usemtl area:
      prowl[ z_up xy xz seams inset= InstancedMesh Float32Array data: base64, KHR_mesh_quantization %2E ../]]
  ),
}
