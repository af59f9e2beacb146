-- What NPCs cost: beside DetourCrowd, by the ten thousand, in a battle; and how well they hide and seek.
-- `npcs.lua PART` runs one of peer, senses, baked, many, battle and rounds.
local corpus = require "spec.support.corpus"
local garbage = require "spec.support.garbage"
local levels = require "bench.support.levels"
local maps = require "spec.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"
local rounds = require "spec.support.rounds"

local B = prowl.behaviour
local DT, ROUNDS = 1 / 30, 100
local DEFAULTS = { radius = 0.4, speed = 3.5, sight = { radius = 8, angle = math.rad(100) } }
local PATROL = B.patrol { points = "beat" }
local GUARD = B.priority { B.chase { range = 8 }, B.search { range = 8 }, B.investigate(), PATROL }

local function advance(world, updates)
  for _ = 1, updates do
    world:update(DT)
  end
end

local function milliseconds(world, updates)
  return 1e3 / updates * measure.best_seconds(1, function() advance(world, updates) end)
end

-- A thousand patrol between the ends of the peer's trips, from the first update on.
local function beside_detour(level, detour, crate_count, least)
  local zone = assert(prowl.zone.load(level.mesh))
  local fog = crate_count > 0 and prowl.fog.new { zone = zone } or nil
  local world, crates, total, worst = prowl.world.new { zone = zone, fog = fog, defaults = DEFAULTS }, {}, 0, 0
  for i = 0, 999 do
    local q = level.queries[math.floor(i * #level.queries / 1000) + 1]
    local beat = { { q[3], 0, q[4] }, { q[1], 0, q[2] } }
    world:spawn { position = beat[2], team = i % 2 + 1, memory = { beat = beat }, behaviour = PATROL }
  end
  world:on("spotted", function() end)
  for i = 1, crate_count do
    local position = { zone:random_point { seed = i } }
    crates[i] = zone:add_obstacle({ x = 0, z = 0, width = 1.5, height = 1.5 }, { position = position })
  end
  for _ = 1, 150 do
    local took = 1e3
      * measure.best_seconds(1, function()
        for _, crate in ipairs(crates) do
          local x, y, z = crate:position()
          crate:move_to(x + 0.02, y, z)
        end
        world:update(DT)
      end)
    total, worst = total + took, math.max(worst, took)
  end
  local name, mean = level.name .. (fog and ", with a fog and moving crates" or ""), total / 150
  measure.expect(detour / mean >= least, "%s: %.2f ms, %.1fx DetourCrowd (needs %g)", name, mean, detour / mean, least)
  measure.expect(worst <= 2 * detour, "%s: the worst update takes %.1f of its (at most 2)", name, worst / detour)
end

-- Each has a beat of its own, in a town of as many houses. Every `rivals`th is on the other team.
local function town(count, behaviour, rivals, threads)
  local side = math.floor(math.sqrt(count * 110))
  local ground = { x = 0, y = 0, width = side, height = side }
  local zone = prowl.zone.from_shapes { walkable = { ground }, obstacles = levels.town_obstacles(side), radius = 0.4 }
  local world = prowl.world.new { zone = assert(zone), defaults = DEFAULTS, threads = threads }
  for i = 1, count do
    local beat = { { world.zone:random_point { seed = i } } }
    for corner = 2, 4 do
      beat[corner] = { world.zone:random_point { near = beat[1], radius = 25, seed = i * 4 + corner + count } }
    end
    local team = i % rivals == 0 and 2 or 1
    world:spawn { position = beat[1], team = team, memory = { beat = beat }, behaviour = behaviour }
  end
  advance(world, 90)
  return world
end

local parts = {}

function parts.peer()
  for _, level in ipairs { levels.town(250), levels.corpus "ironharvest" } do
    local detour = measure.peer("detour_crowd", level.mesh, level.query_file, 1000, 10).update_ms
    beside_detour(level, detour, 0, 2.5)
    beside_detour(level, detour, 10, 1.2)
  end
end

function parts.senses()
  local world = town(1000, PATROL, 2)
  local function spent()
    local senses, crowd = world:stats(), world.crowd:stats()
    return senses.look.seconds + senses.learn.seconds, crowd.neighbours.seconds + crowd.steering.seconds
  end
  local senses, steering = spent()
  advance(world, 1000)
  local more_senses, more_steering = spent()
  senses, steering = more_senses - senses, more_steering - steering
  measure.expect(senses < steering, "1,000 patrollers: senses %.2f ms, steering %.2f ms", senses, steering)
  world = town(300, GUARD, 10)
  advance(world, 2000)
  local bytes = garbage(function() world:update(DT) end, 1000) / 1000
  measure.expect(bytes < 8, "300 guards: %.1f bytes allocated an update", bytes)
end

-- Sight is by rays here, and a fog has a line to trace to every cell of every floor.
function parts.baked()
  for _, name in ipairs(corpus.present and { "undulating", "nav_test" } or {}) do
    local file = corpus.path("levels/recast-" .. name .. ".obj")
    local zone, times = assert(prowl.zone.bake(file, { radius = 0.4, height = 1.8 })), {}
    for trial, fog in ipairs { false, prowl.fog.new { zone = zone } } do
      local world = prowl.world.new { zone = zone, fog = fog or nil, defaults = DEFAULTS }
      for i = 1, 200 do
        local start = { zone:random_point { seed = i } }
        local beat = { { zone:random_point { seed = -i, near = start, radius = 25 } }, start }
        world:spawn { position = start, team = i % 2 + 1, memory = { beat = beat }, behaviour = PATROL }
      end
      times[trial] = milliseconds(world, 150)
    end
    measure.report("200 patrollers on %s: %.2f ms, and %.2f ms with a fog", name, times[1], times[2])
  end
end

function parts.many()
  local plain
  for _, case in ipairs { { "on one thread", 1 }, { "on two threads", 2 }, { "with a focus", 1, 50 } } do
    local world = town(10000, GUARD, 50, case[2])
    if case[3] then world:set_focus(assert(world:get(1)), case[3]) end
    local took = 1e3 / 60 * measure.best_wall_seconds(2, function() advance(world, 60) end)
    plain = plain or took
    measure.report("10,000 guards %s: %.1f ms by the clock (%.2fx)", case[1], took, plain / took)
  end
end

-- Two armies meet in the open, and each fighter asks a test of the game's at every update.
function parts.battle()
  local zone = assert(prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 100, height = 60 } } })
  local world = prowl.world.new { zone = zone, defaults = { radius = 0.4, speed = 3, sight = { radius = 8 } } }
  local routed = B.when(function(npc) return npc.memory.is_hurt end, B.flee())
  local fighter = B.priority { routed, B.chase(), B.patrol { points = "beat" } }
  for i = 0, 599 do
    local x, y = 40 - math.floor(i / 60) * 1.2, 12 + math.floor(i / 2) % 30 * 1.2
    local from, to = { i % 2 == 0 and x or 100 - x, y }, { i % 2 == 0 and 90 or 10, y }
    world:spawn { position = from, team = i % 2 + 1, memory = { beat = { to } }, behaviour = fighter }
  end
  advance(world, 120)
  measure.report("600 fighters at close quarters: %.1f ms", milliseconds(world, 120))
end

function parts.rounds()
  for _, name in ipairs { "house", "ruins" } do
    local map, roam = maps[name], B.wander { radius = 50, wait = 0 }
    local hiding, sought = rounds.average(map, ROUNDS)
    local wandering = rounds.average(map, ROUNDS, roam)
    local _, stumbled_on = rounds.average(map, ROUNDS, nil, B.priority { B.chase(), B.search { duration = 3 }, roam })
    local line = name .. ", %d rounds: %s %.1f s, against %.1f s when wandering (%.2fx)"
    measure.expect(hiding >= 2 * wandering, line, ROUNDS, "hide lasts", hiding, wandering, hiding / wandering)
    measure.expect(sought <= stumbled_on / 2, line, ROUNDS, "seek finds in", sought, stumbled_on, sought / stumbled_on)
  end
end

for _, name in ipairs(arg[1] and { arg[1] } or { "peer", "senses", "baked", "many", "battle", "rounds" }) do
  parts[name]()
end
measure.finish()
