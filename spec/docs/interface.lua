-- Every public function, found by looking at the library itself: a list of { prefix =, class =, names =, functions = }.
local core = require "prowl.core"
local manual = require "spec.docs.manual"
local prowl = require "spec.support.whole"

-- What the manual calls an object of each native type. A Bake never reaches the user.
local RECEIVERS = { Search = "job", Preparation = "job", GridSearch = "job", GridField = "field", Bake = false }
local LUA_CLASSES = {
  { "World", "world", "world" },
  { "Npc", "npc", "world/npc" },
  { "View", "view", "reveal" },
  { "Round", "round", "hide_and_seek" },
  { "Scene", "scene", "testing" },
  { "Picture", "picture", "svg" },
  { "FogView", "view", "love/fog_view" },
}

local groups = {}

local function add_group(prefix, class, functions)
  local names = {}
  for name, value in pairs(functions) do
    if type(value) == "function" or value == true then names[#names + 1] = name end
  end
  table.sort(names)
  groups[#groups + 1] = { prefix = prefix, class = class, names = names, functions = functions }
end

for name, part in pairs(prowl) do
  if type(part) == "table" then add_group("prowl." .. name .. ".", "prowl." .. name, part) end
end
add_group("prowl.love.", "prowl.love", require "prowl.love")
add_group("prowl.testing.", "prowl.testing", require "prowl.testing")

for class, methods in pairs(core.methods) do
  if RECEIVERS[class] ~= false then add_group((RECEIVERS[class] or class:lower()) .. ":", class, methods) end
end

-- world:post is for Prowl's own files.
for _, class in ipairs(LUA_CLASSES) do
  local methods, is_internal = {}, false
  for line in manual.read("lua/prowl/" .. class[3] .. ".lua"):gmatch "([^\n]*)\n" do
    local name = line:match("^function " .. class[1] .. ":([%w_]+)")
    if name and not is_internal and name ~= "post" then methods[name] = true end
    is_internal = line:match "^%-%-%-" and (is_internal or line:match "^%-%-%-@package" or line:match "^%-%-%-@private")
  end
  add_group(class[2] .. ":", class[1], methods)
end

table.sort(groups, function(a, b) return a.class < b.class end)
return groups
