-- How well NPCs work together, and what it costs. `squads.lua [search|flank|slots|cost] [seeds]` runs one part.
-- Searches and flanks were tuned on offices and dungeons, from seed 10001, and not on these generators or seeds.
-- The cost was profiled in the town that it is measured in; each seed places the garrison in it anew.
local garbage = require "spec.support.garbage"
local measure = require "bench.support.measure"
local prowl = require "prowl"
local scenes = require "spec.squad.scenes"
local slot_trial = require "spec.squad.slot_trial"

local B = prowl.behaviour
local KINDS, SEEDS = { "caves", "village" }, tonumber(arg[2]) or 200
local LONGEST_SEARCH = 180
local parts = {}

-- Those who search apart have the same map and the same skill, but each a map of its own.
function parts.search()
  for _, kind in ipairs(KINDS) do
    local means, misses = {}, {}
    for _, way in ipairs { "together", "apart", "alone" } do
      means[way], misses[way] = 0, 0
      for seed = 1, SEEDS do
        local seconds = scenes.search(scenes.levels[kind](seed), seed, way, LONGEST_SEARCH)
        means[way], misses[way] =
          means[way] + seconds / SEEDS, misses[way] + (seconds >= LONGEST_SEARCH - 0.1 and 1 or 0)
      end
    end
    local line = "%s, %d seeds: four find the hider in %.1f s together (%d misses), %.1f s %s (%d): %.0f%%"
    for _, other in ipairs { { "apart", "with a map each" }, { "alone", "with no map" } } do
      local share = means.together / means[other[1]]
      measure.expect(
        share <= 0.6,
        line,
        kind,
        SEEDS,
        means.together,
        misses.together,
        means[other[1]],
        other[2],
        misses[other[1]],
        100 * share
      )
    end
  end
end

function parts.flank()
  for _, kind in ipairs(KINDS) do
    for count = 2, 3 do
      local allowed, apart = 0, 0
      for seed = 1, SEEDS do
        local allows, degrees = scenes.flank(scenes.levels[kind](seed), seed, count)
        allowed, apart = allowed + (allows and 1 or 0), apart + (allows and degrees >= 60 and 1 or 0)
      end
      local line = "%s, %d seeds: %d flankers arrive 60 degrees apart in %d of the %d scenes that allow it (%.1f%%)"
      measure.expect(apart >= 0.9 * allowed, line, kind, SEEDS, count, apart, allowed, 100 * apart / allowed)
    end
  end
end

function parts.slots()
  for _, kind in ipairs(KINDS) do
    local clashes, uses = 0, 0
    for seed = 1, SEEDS do
      local clashed, used = slot_trial(scenes.levels[kind](seed), seed)
      clashes, uses = clashes + clashed, uses + used
    end
    measure.expect(clashes == 0, "%s, %d seeds: a slot was held twice in %d of %d uses", kind, SEEDS, clashes, uses)
  end
end

local COUNT, SQUAD, DT, SIDE = 200, 8, 1 / 60, 160

-- Every NPC has a route, and every squad its quarters. Gives the world and an intruder, who is at first ignored.
local function town(seed, behaviour, is_garrison)
  local ground = { x = 0, y = 0, width = SIDE, height = SIDE }
  local obstacles = require("bench.support.levels").town_obstacles(SIDE)
  local zone = assert(prowl.zone.from_shapes { walkable = { ground }, obstacles = obstacles, radius = 0.4 })
  local defaults = { radius = 0.4, speed = 3, sight = { radius = 8, angle = math.rad(100) } }
  local world, draws, home = prowl.world.new { zone = zone, seed = seed, defaults = defaults }, 0, nil
  local function place(near, radius)
    draws = draws + 1
    return { zone:random_point { near = near, radius = radius, seed = 100000 * seed + draws } }
  end
  local middle = { zone:nearest(SIDE / 2, SIDE / 2) }
  world:on("script_error", function(_, message) error(message) end)
  for i = 0, COUNT - 1 do
    local squad = is_garrison and "squad " .. math.floor(i / SQUAD) or nil
    if i % SQUAD == 0 then
      home = place(middle, SIDE)
      if squad then world:set_squad(squad, { news = "shout" }) end
      for tag in ("bed bed bed bed table table post exit bell"):gmatch "%S+" do
        local object = { tags = tag, position = place(home, 12) }
        if tag == "bell" then
          object.duration, object.message, object.range = 1, "alarm", 30
        end
        if squad then world:add_object(object) end
      end
    end
    local route = { place(home, 20), place(home, 20), place(home, 20), place(home, 20) }
    world:spawn { position = route[1], memory = { route = route }, behaviour = behaviour, squad = squad }
  end
  local way = B.patrol { points = { home, place(middle, SIDE), place(middle, SIDE) } }
  return world, world:spawn { position = assert(home), team = 2, speed = 4, behaviour = way, ignored = true }
end

-- A day passes in two minutes, so both shifts eat, sleep and change. An intruder is at large for 15 s of it.
local function day(world, intruder)
  world:set_clock(3, 24 / 120)
  local start = os.clock()
  for update = 1, 120 / DT do
    if update == 40 / DT or update == 55 / DT then intruder:set { ignored = update == 55 / DT } end
    world:update(DT)
  end
  return (os.clock() - start) * DT / 120 * 1e6
end

function parts.cost()
  local patrol, plain, garrison = B.patrol { points = "route", wait = 1.5, pace = 0.5 }, 0, 0
  local seeds = tonumber(arg[2]) or 12
  for seed = 1, seeds do
    plain = plain + day(town(seed, patrol)) / seeds
    garrison = garrison + day(town(seed, assert(prowl.mod.load "examples/mods/garrison.lua"), true)) / seeds
  end
  local line =
    "%d NPCs of the garrison mod, over %d days with an alarm: %.0f us an update, against %.0f us patrolling (%.2fx)"
  measure.expect(garrison <= 2 * plain, line, COUNT, seeds, garrison, plain, garrison / plain)
  local world = town(1, assert(prowl.mod.load "examples/mods/garrison.lua"), true)
  world:set_clock(3, 24 / 60)
  local bytes = garbage(function() world:update(DT) end, 120 / DT) * DT / 120
  measure.expect(bytes < 8, "the garrison allocates %.1f bytes an update", bytes)
end

for _, name in ipairs(arg[1] and { arg[1] } or { "search", "flank", "slots", "cost" }) do
  parts[name]()
end
measure.finish()
