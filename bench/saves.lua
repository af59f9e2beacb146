-- What saving and restoring a world cost, in updates of that world.
local levels = require "bench.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"

local B = prowl.behaviour
local DT, MOST_UPDATES, ROUNDS, UPDATES_BETWEEN = 1 / 60, 10, 5, 180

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

local function guard(beat)
  return B.priority { B.chase { range = 8 }, B.search { range = 8 }, B.patrol { points = beat, wait = 1 } }
end

local function courier(beat)
  return B.script(function(npc)
    while true do
      for _, point in ipairs(beat or npc.memory.beat) do
        npc:move_to(point)
        npc.memory.delivered = (npc.memory.delivered or 0) + 1
        npc:wait(1)
      end
    end
  end)
end

---@class bench.SaveTrial
---@field name string
---@field count integer
---@field shared? prowl.Behaviour
---@field own? fun(beat: prowl.Point[]): prowl.Behaviour makes one for each NPC instead
---@field has_fog? boolean
---@field level? bench.Level on which two teams walk between the ends of its queries; by default a town

---@param trial bench.SaveTrial
---@return prowl.World
local function new_world(trial)
  local zone = trial.level and assert(prowl.zone.load(trial.level.mesh)) or town(math.sqrt(trial.count) * 9)
  return prowl.world.new {
    zone = zone,
    fog = trial.has_fog and prowl.fog.new { zone = zone, cell_size = 0.5 } or nil,
    defaults = { radius = 0.4, speed = trial.level and 3.5 or 3, sight = { radius = 8, angle = math.rad(100) } },
    behaviours = { it = trial.shared },
  }
end

local function beat_of(trial, zone, i)
  local q = trial.level and trial.level.queries[math.floor((i - 1) * #trial.level.queries / trial.count) + 1]
  if q then return { { q[1], 0, q[2] }, { q[3], 0, q[4] } } end
  local beat = { { zone:random_point { seed = i } } }
  for corner = 2, 4 do
    beat[corner] = { zone:random_point { near = beat[1], radius = 25, seed = i * 4 + corner + trial.count } }
  end
  return beat
end

local function populate(world, trial)
  for i = 1, trial.count do
    local beat = beat_of(trial, world.zone, i)
    world:spawn {
      position = beat[1],
      team = i % (trial.level and 2 or 50) == 0 and 2 or 1,
      memory = trial.shared and { beat = beat },
      behaviour = trial.own and trial.own(beat) or "it",
    }
  end
  return world
end

local function seconds_of(work, ...)
  local start = os.clock()
  local result = work(...)
  return os.clock() - start, result
end

-- Gives the time of all the updates, and of the worst.
local function play(world)
  local total, worst = 0, 0
  for _ = 1, UPDATES_BETWEEN do
    local seconds = seconds_of(world.update, world, DT)
    total, worst = total + seconds, math.max(worst, seconds)
  end
  return total, worst
end

local function median(list)
  table.sort(list)
  return list[math.ceil(#list / 2)]
end

-- Each round saves, plays on, goes back to the save and plays the same again. Then a fresh world takes the save.
-- What is put off until after a restore is the difference between the two plays. The collector runs throughout.
local function time(trial)
  local world, bytes = populate(new_world(trial), trial), ""
  for _ = 1, 100 do
    world:update(0.1)
  end
  local update, usual_worst, saving, restoring, fresh, put_off, worst = {}, {}, {}, {}, {}, {}, {}
  for round = 1, ROUNDS do
    saving[round], bytes = seconds_of(world.encode, world)
    local before, after
    before, usual_worst[round] = play(world)
    restoring[round] = seconds_of(function() assert(world:restore(bytes)) end)
    after, worst[round] = play(world)
    local other = new_world(trial)
    if trial.own == courier then populate(other, trial) end -- no save holds a function
    fresh[round] = seconds_of(function() assert(other:restore(bytes)) end)
    update[round], put_off[round] = before / UPDATES_BETWEEN, after - before
  end
  local unit = median(update)
  local function figure(list) return ("%.1f ms (%.1f updates)"):format(median(list) * 1e3, median(list) / unit) end
  measure.expect(
    math.max(median(saving), median(restoring), median(fresh)) <= MOST_UPDATES * unit,
    "%d %s: update %.2f ms, save %s, restore %s, into a fresh world %s, %.0f KB",
    trial.count,
    trial.name,
    unit * 1e3,
    figure(saving),
    figure(restoring),
    figure(fresh),
    #bytes / 1024
  )
  measure.report(
    "the 3 s after a restore cost %s more; their worst update is %.1f ms, against %.1f",
    figure(put_off),
    median(worst) * 1e3,
    median(usual_worst) * 1e3
  )
end

local level, patrol = levels.corpus "ironharvest" or levels.town(250), B.patrol { points = "beat" }
time { name = "patrollers on " .. level.name, count = 1000, shared = patrol, level = level }
for _, count in ipairs { 250, 1000 } do
  time { name = "guards", count = count, shared = guard "beat" }
  time { name = "guards with a fog", count = count, shared = guard "beat", has_fog = true }
  time { name = "guards, each with its own behaviour", count = count, own = guard }
  time { name = "scripts", count = count, shared = courier() }
  time { name = "scripts, each its own closure", count = count, own = courier }
end
measure.finish()
