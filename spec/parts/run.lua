-- run.lua NAMES PART...: in a build of those parts, each works, and a call into any other names it.
local core = require "prowl.core"
local prowl = require "prowl"

local has = {}
for i = 2, #arg do
  has[arg[i]] = true
end

for line in io.lines(arg[1]) do
  local owner, name = line:match "(%w+)%.(.*)"
  local functions = owner == "Zone" and core.methods.Zone or prowl[owner]
  assert(type(functions[name]) == "function" or owner == "Zone" and not has.nav, line .. " is missing")
end

local zone, grid
local function try(needs, use)
  local ok, result, message = pcall(use)
  for part in needs:gmatch "%a+" do
    if not has[part] then
      message = tostring(ok and message or result)
      return assert(not (ok and result) and message:find("part '" .. part .. "'"), part .. ": " .. message)
    end
  end
  assert(ok and result, message or result)
end

try("nav", function()
  zone = prowl.zone.load "spec/fixtures/formats/saved-1.json"
  zone = zone and prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 9, height = 9 } } }
  return zone:find_path(1, 1, 4, 5):length() == 5
end)
try("grid", function()
  grid = prowl.grid.new(4, 4)
  return grid:find_cells(1, 1, 4, 1):length() == 3
end)
if zone then
  try("grid", function() return prowl.zone.from_grid(grid) end)
  try("import", function() return prowl.zone.load "data/keep.obj" end)
  try("sense", function() return zone:can_see(1, 1, 2, 2) end)
  try("crowd", function() return prowl.crowd.new(zone):add { position = { 1, 1 }, radius = 1, speed = 1 } end)
  try("fog", function() return prowl.fog.new { zone = zone } end)
  try("crowd sense", function()
    local world = prowl.world.new { zone = zone }
    local npc =
      world:spawn { position = { 1, 1 }, radius = 0.5, speed = 9, behaviour = prowl.behaviour.move_to { 8, 8 } }
    world:update(0.1)
    world:update(1)
    return assert(world:restore(world:encode())) and npc:position() > 2
  end)
end
print("Works with " .. table.concat(arg, " ", 2))
