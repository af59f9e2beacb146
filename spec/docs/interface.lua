-- Every public function, found by looking at the library itself: a list of { prefix =, class =, names =, functions = }.
local core = require "prowl.core"
local manual = require "spec.docs.manual"
local prowl = require "spec.support.whole"
local types = require "spec.docs.types"

-- What the manual calls an object of a native type, where that is not its name. False ones never reach the user.
local RECEIVERS = {
  Search = "job",
  Preparation = "job",
  GridSearch = "job",
  GridField = "field",
  Bake = false,
  Perception = false,
  SearchMap = false,
}
-- The class, what the manual calls an object of it, and its file.
local LUA_CLASSES = {
  { "View", "view", "reveal" },
  { "Round", "round", "hide_and_seek" },
  { "Scene", "scene", "testing" },
  { "Picture", "picture", "svg" },
  { "FogView", "view", "love/fog_view" },
  { "Level", "level", "import/level" },
  { "Geometry", "geometry", "import/geometry" },
}

local groups = {}

-- A function marked @package or @private is for Prowl's own files.
local function add_group(prefix, class, functions)
  local names = {}
  for name, value in pairs(functions) do
    local is_function = type(value) == "function" or value == true
    if is_function and not (types.of(class, name, value) or {}).is_internal then names[#names + 1] = name end
  end
  table.sort(names)
  groups[#groups + 1] = { prefix = prefix, class = class, names = names, functions = functions }
end

for name, part in pairs(prowl) do
  if type(part) == "table" then add_group("prowl." .. name .. ".", "prowl." .. name, part) end
end
add_group("prowl.love.", "prowl.love", require "prowl.love")
add_group("prowl.testing.", "prowl.testing", require "prowl.testing")
add_group("world:", "World", prowl.world.methods)
add_group("npc:", "Npc", require("prowl.world.npc").methods)

for class, methods in pairs(core.methods) do
  if RECEIVERS[class] ~= false then add_group((RECEIVERS[class] or class:lower()) .. ":", class, methods) end
end

for _, class in ipairs(LUA_CLASSES) do
  local methods = {}
  for name in manual.read("lua/prowl/" .. class[3] .. ".lua"):gmatch("\nfunction " .. class[1] .. ":([%w_]+)") do
    methods[name] = true
  end
  add_group(class[2] .. ":", class[1], methods)
end

table.sort(groups, function(a, b) return a.class < b.class end)
return groups
