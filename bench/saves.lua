-- What saving and restoring a world cost, in updates of that world.
local measure = require "bench.support.measure"
local prowl = require "prowl"

local B = prowl.behaviour
local DT, MOST_UPDATES = 1 / 60, 10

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

local guard = B.priority { B.chase { range = 8 }, B.search { range = 8 }, B.patrol { points = "beat", wait = 1 } }
local courier = B.script(function(npc)
  while true do
    for _, point in ipairs(npc.memory.beat) do
      npc:move_to(point)
      npc.memory.delivered = (npc.memory.delivered or 0) + 1
      npc:wait(1)
    end
  end
end)

local function populate(count, behaviour, has_fog)
  local zone = town(math.sqrt(count) * 9)
  local world = prowl.world.new {
    zone = zone,
    fog = has_fog and prowl.fog.new { zone = zone, cell_size = 0.5 } or nil,
    defaults = { radius = 0.4, speed = 3, sight = { radius = 8, angle = math.rad(100) } },
    behaviours = { it = behaviour },
  }
  for i = 1, count do
    local beat = { { zone:random_point { seed = i } } }
    for corner = 2, 4 do
      beat[corner] = { zone:random_point { near = beat[1], radius = 25, seed = i * 4 + corner + count } }
    end
    world:spawn { position = beat[1], team = i % 50 == 0 and 2 or 1, memory = { beat = beat }, behaviour = "it" }
  end
  for _ = 1, 100 do
    world:update(0.1)
  end
  return world
end

local function time(name, count, behaviour, has_fog)
  local world, bytes = populate(count, behaviour, has_fog), ""
  local update = measure.best_seconds(1, function()
    for _ = 1, 100 do
      world:update(DT)
    end
  end) / 100
  local saving = measure.best_seconds(5, function() bytes = world:encode() end)
  local restoring = measure.best_seconds(5, function() assert(world:restore(bytes)) end)
  measure.expect(
    math.max(saving, restoring) <= MOST_UPDATES * update,
    "%d %s: update %.2f ms, save %.1f ms (%.1f updates), restore %.1f ms (%.1f), %.0f KB",
    count,
    name,
    update * 1e3,
    saving * 1e3,
    saving / update,
    restoring * 1e3,
    restoring / update,
    #bytes / 1024
  )
end

time("guards", 250, guard)
time("guards", 1000, guard)
time("guards with a fog", 1000, guard, true)
time("scripts", 250, courier)
time("scripts", 1000, courier)
measure.finish()
