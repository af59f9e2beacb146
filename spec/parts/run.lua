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
  assert(type(functions[name]) == "function" or owner == "Zone" and not has.paths, line .. " is missing")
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

-- An L of two 3 by 9 arms, with a link between their ends.
local SAVED = [[{ "format": "prowl.zone", "version": 2, "frame": "xy", "vertices": [0,0, 9,0, 9,3, 3,3, 3,9, 0,9],
  "triangles": [0,1,2, 0,2,3, 0,3,4, 0,4,5],
  "links": [{ "id": 1, "order": 0, "from": [8,1], "to": [1,8], "cost": 1 }] }]]

if has.paths then
  zone = assert(prowl.zone.decode(SAVED))
  for _ = 1, 500 do
    assert(zone:find_path(0, 7, 7, 0):length() == 10)
  end
  assert(zone:find_path(8, 0, 1, 9):link(2) == zone:get(1))
  zone:get(1):remove()
  assert(not zone:find_path(8, 0, 1, 9):link(2))
  assert(select(2, zone:clamp_step(5, 2, 5, 5)) <= 3 and zone:contains(zone:random_point()))
  try("nav", function() return zone:find_path(1, 7, 7, 1, { clearance = 0.5 }) end)
  try("nav", function() return zone:clamp_step(1, 1, 2, 2, nil, 0.5) end)
  try("nav", function() return zone:prepare() end)
  assert(prowl.zone.load "spec/fixtures/formats/indexed-2.json")
  try("nav", function() return zone:find_path(1, 7, 7, 1, { costs = { water = false } }) end)
  try("nav", function() return zone:add_obstacle { x = 8, y = 1, radius = 1 } end)
  try("nav", function() return prowl.zone.decode(zone:encode()) end)
  try("nav", function() return prowl.zone.load "spec/fixtures/formats/saved-1.json" end)
  try("nav", function() return prowl.zone.load "spec/fixtures/formats/saved-2.json" end)
end
try("nav", function()
  zone = prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 9, height = 9 } } }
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
