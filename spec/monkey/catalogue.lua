-- Every public function and method, found by walking the library, and what kind of object each value is.
local core = require "prowl.core"
local prowl = require "spec.support.whole"
local sorted_keys = require("spec.monkey.values").sorted_keys

local catalogue = { entries = {}, by_name = {}, by_kind = {} }

-- prowl.zone.bake alone holds a Bake, and a world its Perception; the picture's are marked @package.
local PRIVATE = { Bake = true, Perception = true }
for name in ("__index add is_covered locate pixel trace write"):gmatch "%S+" do
  PRIVATE["Picture:" .. name] = true
end
-- Baking is an optional module.
for name in ("prowl.zone.bake Zone:add_geometry Zone:get_geometry Zone:update_geometry"):gmatch "%S+" do
  PRIVATE[name] = not pcall(require, "prowl_bake")
end

local function add_all(prefix, functions, kind)
  for _, key in ipairs(sorted_keys(functions)) do
    local entry = { name = prefix .. key, call = functions[key], kind = kind }
    if type(entry.call) == "function" and not PRIVATE[entry.name] then
      catalogue.entries[#catalogue.entries + 1], catalogue.by_name[entry.name] = entry, entry
      if kind then
        catalogue.by_kind[kind] = catalogue.by_kind[kind] or {}
        table.insert(catalogue.by_kind[kind], entry)
      end
    end
  end
end

add_all("prowl.", prowl)
for _, section in ipairs(sorted_keys(prowl)) do
  if type(prowl[section]) == "table" then add_all("prowl." .. section .. ".", prowl[section]) end
end
for _, kind in ipairs(sorted_keys(core.methods)) do
  if not PRIVATE[kind] then add_all(kind .. ":", core.methods[kind], kind) end
end

-- The classes that are written in Lua show their methods only through an instance.
local kinds = { [getmetatable(prowl.behaviour.wait(1))] = "Behaviour" }
do
  local zone = prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 2, height = 2 } } }
  local world = prowl.world.new { zone = zone }
  local instances = {
    World = world,
    NPC = world:spawn { position = { 1, 1 }, radius = 0.1, speed = 1 },
    View = prowl.reveal.new(world, 1),
    Round = prowl.hide_and_seek.new(world),
    Picture = prowl.svg.new { zone = zone },
    Level = prowl.level.load "data/cellar.ldtk",
  }
  local floor = { vertices = { { 0, 0, 0 }, { 0, 0, 6 }, { 6, 0, 6 }, { 6, 0, 0 } }, faces = { { 1, 2, 3, 4 } } }
  local baked = prowl.zone.bake(floor)
  instances.Geometry = baked and baked:add_geometry(floor)
  for _, kind in ipairs(sorted_keys(instances)) do
    kinds[getmetatable(instances[kind])] = kind
    add_all(kind .. ":", getmetatable(instances[kind]).__index, kind)
  end
end

-- "Zone", "NPC" and so on; nil for what is not Prowl's.
function catalogue.kind_of(value)
  local meta = getmetatable(value)
  if type(meta) == "string" then return meta:match "^prowl%.(%a+)$" end
  return kinds[meta]
end

return catalogue
