-- A scout crosses the keep while guards patrol it, and the fog reveals and loses them.
-- Usage: lua examples/demo.lua PICTURE.svg
local prowl = require "prowl"
local B = prowl.behaviour

local START, GOAL = { 2, 0, 2 }, { 40, 3, 25 }
local CELL, STEP, SCOUT_TEAM = 0.5, 1 / 30, 1
local BEATS = {
  { id = "courtyard guard", color = "#d1495b", points = { { 22, 0, 20 }, { 22, 0, 6 }, { 13, 0, 6 }, { 13, 0, 19 } } },
  { id = "hall guard", color = "#e08e0b", points = { { 36, 0, 8 }, { 27, 0, 8 }, { 29, 0, 20 } } },
  { id = "gallery guard", color = "#8e44ad", points = { { 42.5, 3, 3 }, { 42.5, 3, 27 } } },
}

local zone = assert(prowl.zone.load "data/keep.obj"):prepare()
local route = assert(zone:find_path(START, GOAL))
local info = zone:info()
print(("The keep has %d triangles and %.0f square metres on two storeys."):format(info.polygons, info.area))
print(("The shortest way up has %d points and is %.1f m long."):format(#route, route:length()))

local fog = prowl.fog.new { zone = zone, cell_size = CELL }
local world = prowl.world.new { zone = zone, fog = fog, seed = 7, defaults = { radius = 0.4, speed = 2 } }
local scout =
  assert(world:spawn { id = "scout", position = START, team = SCOUT_TEAM, speed = 3, sight = { radius = 10 } })
for _, beat in ipairs(BEATS) do
  local patrol = B.patrol { points = beat.points, wait = 1 }
  beat.npc = assert(world:spawn { id = beat.id, position = beat.points[1], team = 2, behaviour = patrol })
end

local sightings, has_arrived = {}, false

---@param npc prowl.Npc
---@param happening string
local function announce(npc, happening)
  print(("%5.1f s  the %s %s at %.1f, %.1f, %.1f"):format(world:time(), npc:id(), happening, npc:position()))
end

world:on("revealed", function(npc, team)
  if team ~= SCOUT_TEAM then return end
  announce(npc, "is revealed")
  sightings[#sightings + 1] = { npc:position() }
end)
world:on("concealed", function(npc, team)
  if team == SCOUT_TEAM then announce(npc, "is lost in the fog") end
end)
world:on("arrived", function(npc)
  if npc == scout then announce(npc, "arrives") end
  has_arrived = has_arrived or npc == scout
end)

scout.agent:move_to(GOAL)
while not has_arrived do
  world:update(STEP)
  assert(world:time() < 120, "the scout never arrived")
end
print(("The scout has explored %.0f%% of the fog."):format(100 * fog:explored_fraction(SCOUT_TEAM)))

local picture = prowl.svg.new({ zone = zone, title = "The keep, as the scout knows it" }):zone()
picture:fog(fog, { team = SCOUT_TEAM, floor = fog:floor_at(scout) })
for _, beat in ipairs(BEATS) do
  for i, point in ipairs(beat.points) do
    picture:path(assert(zone:find_path(point, beat.points[i % #beat.points + 1])), { stroke = beat.color, width = 2 })
  end
  picture:marker(beat.npc, { fill = beat.color, size = 14 }):key(beat.color, beat.id)
end
for _, place in ipairs(sightings) do
  picture:marker(place, { fill = "#ffe45e" })
end
picture:path(route, { stroke = "#0b6efd", width = 3.5 }):marker(scout, { fill = "#0b6efd", size = 14 })
picture:key("#0b6efd", "scout"):key("#ffe45e", "a guard was revealed here")

local file = arg[1] or "demo.svg"
assert(picture:save(file))
print("Drew " .. file)
