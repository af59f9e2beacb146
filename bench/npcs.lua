-- What NPCs cost in Lua beside the crowd and the fog that carry them, and how well they hide and seek.
local garbage = require "spec.support.garbage"
local maps = require "spec.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"
local rounds = require "spec.support.rounds"

local B = prowl.behaviour
local COUNT, DT, UPDATES, ROUNDS = 500, 1 / 60, 600, 100

local function town(side)
  local draw, houses = require "spec.support.random"(1), {}
  for x = 4, side - 10, 12 do
    for y = 4, side - 10, 12 do
      houses[#houses + 1] = { x = x, y = y, width = draw.number(3, 9), height = draw.number(3, 9) }
    end
  end
  local ground = { x = 0, y = 0, width = side, height = side }
  return assert(prowl.zone.from_shapes { walkable = { ground }, obstacles = houses, radius = 0.4 })
end

-- Each NPC has a beat of its own. Every `rivals`th is on the other team.
local function populate(zone, rivals, behaviour)
  local fog = prowl.fog.new { zone = zone, cell_size = 0.5 }
  local defaults = { radius = 0.4, speed = 3, sight = { radius = 8, angle = math.rad(100) } }
  local world = prowl.world.new { zone = zone, fog = fog, seed = 1, defaults = defaults }
  for i = 1, COUNT do
    local beat = { { zone:random_point { seed = i } } }
    for corner = 2, 4 do
      beat[corner] = { zone:random_point { near = beat[1], radius = 25, seed = i * 4 + corner + COUNT } }
    end
    local team = i % rivals == 0 and 2 or 1
    world:spawn { position = beat[1], team = team, memory = { beat = beat }, behaviour = behaviour }
  end
  world:on("spotted", function() end)
  for _ = 1, UPDATES do
    world:update(DT)
  end
  return world
end

-- Stands in for a crowd or a fog, and adds the time that its updates take to `clock.seconds`.
local function timed(native, clock)
  return {
    update = function(_, dt)
      local start = os.clock()
      native:update(dt)
      clock.seconds = clock.seconds + os.clock() - start
    end,
    events = function() return native:events() end,
    sightings = function(_, list) return native:sightings(list) end,
    state_at = function(_, point, team) return native:state_at(point, team) end,
  }
end

-- Everything but the two updates counts as Lua's, including the native queries that behaviours make.
local function costs(world)
  local clock, crowd, fog = { seconds = 0 }, world.crowd, world.fog
  world.crowd, world.fog = timed(crowd, clock), timed(fog, clock)
  local total = measure.best_seconds(1, function()
    for _ = 1, UPDATES do
      world:update(DT)
    end
  end)
  world.crowd, world.fog = crowd, fog
  return (total - clock.seconds) / UPDATES * 1e6, clock.seconds / UPDATES * 1e6
end

local function compare(name, zone)
  local patrol = B.patrol { points = "beat", wait = 1 }
  local line = "%s, %d %s: Lua %.0f us an update, crowd and fog %.0f us (%.2fx)"
  local world = populate(zone, 2, patrol)
  local lua, native = costs(world)
  measure.expect(lua <= 2 * native, line, name, COUNT, "patrolling in two hostile teams", lua, native, lua / native)
  local bytes = garbage(function() world:update(DT) end, 5 * UPDATES) / (5 * UPDATES)
  measure.expect(bytes < 8, "%s: %.1f bytes allocated an update", name, bytes)
  lua, native = costs(populate(zone, 50, B.priority { B.chase { range = 8 }, B.search { range = 8 }, patrol }))
  measure.report(line, name, COUNT, "who also chase and search", lua, native, lua / native)
end

compare("town", town(200))
local corpus = require("bench.support.levels").corpus "ironharvest"
if corpus then compare(corpus.name, assert(prowl.zone.load(corpus.mesh))) end

for _, name in ipairs(arg[1] == "cost" and {} or { "house", "ruins" }) do
  local map, roam = maps[name], B.wander { radius = 50, wait = 0 }
  local hiding, sought = rounds.average(map, ROUNDS)
  local wandering = rounds.average(map, ROUNDS, roam)
  local _, stumbled_on = rounds.average(map, ROUNDS, nil, B.priority { B.chase(), B.search { duration = 3 }, roam })
  local line = name .. ", %d rounds: %s %.1f s, against %.1f s when wandering (%.2fx)"
  measure.expect(hiding >= 2 * wandering, line, ROUNDS, "hide lasts", hiding, wandering, hiding / wandering)
  measure.expect(sought <= stumbled_on / 2, line, ROUNDS, "seek finds in", sought, stumbled_on, sought / stumbled_on)
end
measure.finish()
