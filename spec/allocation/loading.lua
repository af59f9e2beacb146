-- Loading and building, which have no subject but their result.
local editors = assert(require("prowl.import").find()).editors
local files = require "prowl.files"
local prowl = require "prowl"
local support = require "spec.allocation.support"

local function look(_, made)
  if not made then return "" end
  if type(made) == "table" then return tostring(#made) end
  return made.find_cells and support.describe_grid(made) or made:encode()
end

local cases, add = support.cases(function() end, look)

local FORMATS = "ell.meshopt.glb ell.skinned.glb "
  .. "ell.obj ell.glb ell.packed.gltf ell.format3.json ell.interleaved.json ell.zone.json "
  .. "ell.lists.json tiles-32.bin saved-1.json"
for name in FORMATS:gmatch "%S+" do
  local bytes = assert(files.read("spec/fixtures/formats/" .. name))
  add("decode " .. name, function() return prowl.zone.decode(bytes, { force = true }) end)
end
local SCENE = assert(files.read "spec/fixtures/formats/ell.object.json")
add("decode one object of a scene", function() return prowl.zone.decode(SCENE, { node = "ell" }) end)
add("load a glTF and its buffer", function() return prowl.zone.load "spec/fixtures/formats/ell.outside.gltf" end)

local UTF16 = "\255\254" .. ("v 0 0 0\nv 0 0 1\nv 1 0 0\nusemtl area:mud\nf 1 2 3"):gsub(".", "%0\0")
add("decode UTF-16", function() return prowl.zone.decode(UTF16) end)

-- It has a T-junction, a step, a concave face and a repeated one.
local MESH = { step = 0.5, inset = 0.1, vertices = {}, faces = { { 1, 2, 3, 8, 4 }, { 9, 5, 6, 7 }, { 9, 5, 6 } } }
for x, y, z in ("000 400 404 004 800 801 401 202 400"):gmatch "(%d)(%d)(%d)" do
  table.insert(MESH.vertices, { tonumber(x), tonumber(y), tonumber(z) })
end
add("zone.new", function() return prowl.zone.new(MESH) end)

local PLAN = { radius = 0.3, walls = { { 2, 0, 2, 4 } }, walkable = support.PLAN.walkable, areas = support.PLAN.areas }
PLAN.obstacles = { { 5, 1, 8, 1, 6, 6, see_through = true, holes = { { 6, 2, 7, 2, 6, 3 } } } }
add("from_shapes", function() return prowl.zone.from_shapes(PLAN) end)
add("from_grid", function(grid) return prowl.zone.from_grid(grid) end, { make = support.grid })

add("grid.new", function() return prowl.grid.new(40, 40) end)
add("grid.from_rows", function() return prowl.grid.from_rows({ ".#,", "..." }, { costs = { [","] = 2 } }) end)
add("grid.decode", function() return prowl.grid.decode("0,1,2\n0,0,0", { costs = { [2] = 2 } }) end)

local packed = assert(files.read "spec/fixtures/tiled/packed.tmj"):match '"gzip", "data": "(.-)"'
add("compressed tiles", function() return editors.tiles(packed, 600, "gzip") end)
add("a Lua export", function() return editors.decode [[return { { a = "b\n", [1] = 2.5 }, true }]] end)
add("from_tiled", function() return prowl.grid.from_tiled "spec/fixtures/tiled/cellar.lua" end, {
  failures = { "once", "for good" }, -- Lua's are thousands, and all in plain Lua
})
add("from_ldtk", function() return prowl.zone.from_ldtk "spec/fixtures/ldtk/cellars.ldtk" end)
add("XML", function() return editors.decode [[<map a="b"><c>text</c><d/></map>]] end)

if pcall(require, "prowl_bake") then
  local level = { vertices = { { 0, 0, 0 }, { 0, 0, 4 }, { 5, 0, 4 }, { 5, 0, 0 } }, faces = { { 1, 2, 3, 4 } } }
  add("bake", function() return prowl.zone.bake(level, { radius = 0.5, cell_size = 0.25, threads = 1 }) end)
  add("bake again", function()
    local zone, message = prowl.zone.bake(level, { radius = 0.5, cell_size = 0.25 })
    if not zone then return nil, message end
    local added, failure = zone:add_geometry(level, { offset = { 4, 0, 0 } })
    return added and zone, failure
  end)
end

return cases
