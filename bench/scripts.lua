-- What 1,000 scripts cost as they start, and after a restore.
local measure = require "bench.support.measure"
local prowl = require "prowl"

local COUNT, ROUNDS, UPDATES, INSTANT = 1000, 5, 300, 1e-5

local function sentry(npc)
  for laps = 1, math.huge do
    npc:wait_until(function() return npc:time() > 50 + laps end)
    npc:move_to(npc:random_point(3))
  end
end

local function courier(npc)
  while true do
    for _, point in ipairs(npc.memory.beat) do
      npc:move_to(point)
      npc:wait(1)
    end
  end
end

local function milliseconds(work, ...)
  local start = os.clock()
  work(...)
  return (os.clock() - start) * 1e3
end

-- So little time passes that no script ends its wait, and all that differs is what the restore put off.
local function idle(world)
  for _ = 1, UPDATES do
    world:update(INSTANT)
  end
end

local function time(name, behaviour)
  local zone = assert(prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 300, height = 300 } } })
  local defaults = { radius = 0.4, speed = 3, sight = false }
  local world = prowl.world.new { zone = zone, defaults = defaults, behaviours = { it = behaviour } }
  for i = 1, COUNT do
    local x, y = 5 + i % 32 * 9, 5 + math.floor(i / 32) * 9
    world:spawn { position = { x, y }, behaviour = "it", memory = { beat = { { x + 3, y }, { x, y + 4 }, { x, y } } } }
  end
  collectgarbage()
  local start, lists = milliseconds(world.update, world, 0.1), { {}, {}, {}, {} }
  for _ = 1, 100 do
    world:update(0.1)
  end
  for round = 1, ROUNDS do
    local restoring = milliseconds(world.restore, world, world:encode())
    local first, after, usual =
      milliseconds(world.update, world, INSTANT), milliseconds(idle, world), milliseconds(idle, world)
    lists[1][round], lists[2][round], lists[3][round], lists[4][round] =
      restoring, first, after - usual, usual / UPDATES
  end
  for i, list in ipairs(lists) do
    table.sort(list)
    lists[i] = list[math.ceil(ROUNDS / 2)]
  end
  local words = "%s: start %.0f ms; restore %.0f, first update %.0f, put off %.0f; a usual update %.1f"
  measure.report(words, name, start, lists[1], lists[2], lists[3], lists[4])
end

time("1000 scripts in wait_until", prowl.behaviour.script(sentry))
time("1000 scripts on a round", prowl.behaviour.script(courier))
measure.finish()
