-- Crowds beside native DetourCrowd; then how their cost grows with their size, with threads, and at rest.
local levels = require "bench.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local SETTINGS = { radius = 0.4, speed = 3.5, acceleration = 8, clearance = 0 }
local RATE = 30

---@param crowd prowl.Crowd
---@param updates integer
local function advance(crowd, updates)
  for _ = 1, updates do
    crowd:update(1 / RATE)
  end
end

---Pairs closer than 80% of the sum of their radii, as detour_crowd counts them.
---@param crowd prowl.Crowd
---@return number
local function deep_overlaps(crowd)
  local count, near = 0, {}
  for agent in crowd:each() do
    count = count + #crowd:near(agent, 1.6 * SETTINGS.radius, near) - 1
  end
  return count / 2
end

---@param level bench.Level
local function compare(level)
  local detour = measure.peer("detour_crowd", level.mesh, level.query_file, 1000, 10)
  local crowd = prowl.crowd.new(assert(prowl.zone.load(level.mesh)), { defaults = SETTINGS })
  for i = 0, 999 do
    local q = level.queries[math.floor(i * #level.queries / 1000) + 1]
    assert(crowd:add { position = { q[1], 0, q[2] } }).data = { q[3], 0, q[4] }
  end
  local seconds = measure.best_seconds(1, function()
    for agent in crowd:each() do
      agent:move_to(agent.data)
    end
  end)
  local slowest, overlaps, arrived = 0, 0, 0
  for update = 1, 150 * RATE do
    local took = measure.best_seconds(1, function() advance(crowd, 1) end)
    if update <= 10 * RATE then
      seconds, slowest = seconds + took, math.max(slowest, took)
    end
    if update % RATE == 0 then overlaps = overlaps + deep_overlaps(crowd) / 150 end
  end
  for agent in crowd:each() do
    local x, _, z = agent:position()
    if (x - agent.data[1]) ^ 2 + (z - agent.data[3]) ^ 2 < 4 then arrived = arrived + 1 end
  end
  local ms = 1e3 * seconds / (10 * RATE)
  local line = "%s, 1,000 agents: %.3f ms an update with planning, %.1fx DetourCrowd's %.2f ms (needs 8)"
  measure.expect(detour.update_ms / ms >= 8, line, level.name, ms, detour.update_ms / ms, detour.update_ms)
  measure.expect(slowest < 1 / 240, "the slowest update after ordering them all: %.2f ms (4.17 at most)", 1e3 * slowest)
  line = "after 150 s: %d have arrived (needs 995), with %.1f deep overlaps on average (5 at most)"
  measure.expect(arrived >= 995 and overlaps <= 5, line, arrived, overlaps)
end

---A town with 25 square metres for each agent. Trips are equally long in a town of any size, so that the traffic is
---equally dense. The crowd is saved once all are under way.
---@param count integer
---@return prowl.Zone, string bytes
local function rush_hour(count)
  local side = math.floor(math.sqrt(25 * count))
  local walkable = { { x = 0, y = 0, width = side, height = side } }
  local zone = assert(prowl.zone.from_shapes { walkable = walkable, obstacles = levels.town_obstacles(side) })
  local crowd, random = prowl.crowd.new(zone:prepare(), { defaults = SETTINGS }), seeded(count)
  while #crowd < count do
    local x, y = zone:random_point()
    local across, along = prowl.math.direction(random.number(0, 2 * math.pi))
    local goal = { x + 40 * across, y + 40 * along }
    if zone:reachable(x, y, goal) then assert(crowd:add { position = { x, y } }):move_to(goal) end
  end
  advance(crowd, RATE)
  return zone, crowd:encode()
end

---@param zone prowl.Zone
---@param bytes string
---@param threads integer
---@param repeats integer
---@return number milliseconds for one update, on average
local function time_rush(zone, bytes, threads, repeats)
  local seconds, updates = 0, 6 * RATE
  local time = threads == 1 and measure.best_seconds or measure.best_wall_seconds
  for _ = 1, repeats do
    local crowd = assert(prowl.crowd.decode(bytes, { zone = zone, threads = threads }))
    seconds = seconds + time(1, function() advance(crowd, updates) end)
  end
  return 1e3 * seconds / (repeats * updates)
end

---@param zone prowl.Zone
---@param bytes string
---@param walkers integer how many keep walking
---@return number milliseconds
local function time_rest(zone, bytes, walkers)
  local crowd = assert(prowl.crowd.decode(bytes, { zone = zone }))
  for agent in crowd:each() do
    if agent:id() > walkers then agent:stop() end
  end
  advance(crowd, 2 * RATE)
  return 1e3 * measure.best_seconds(3, function() advance(crowd, RATE) end) / RATE
end

---@param count integer
---@return number milliseconds
local function time_heap(count)
  local zone = assert(prowl.zone.from_shapes { walkable = { { x = -99, y = -99, width = 198, height = 198 } } })
  local crowd = prowl.crowd.new(zone, { defaults = SETTINGS })
  for _ = 1, count do
    crowd:add { position = { 0, 0 } }
  end
  return 1e3 * measure.best_seconds(1, function() advance(crowd, RATE) end) / RATE
end

compare(levels.town(250))
local ironharvest = levels.corpus "ironharvest"
if ironharvest then compare(ironharvest) end

local small_zone, small_bytes = rush_hour(1000)
local zone, bytes = rush_hour(10000)
-- The sizes take turns, with samples of about equal length, so that a noisy machine favours neither.
local small, large, shared = math.huge, math.huge, math.huge
for _ = 1, 5 do
  small = math.min(small, time_rush(small_zone, small_bytes, 1, 10))
  large = math.min(large, time_rush(zone, bytes, 1, 1))
  shared = math.min(shared, time_rush(zone, bytes, 2, 1))
end
measure.expect(
  large <= 12 * small,
  "10,000 agents: %.2f ms, %.1fx the cost of 1,000 (12 at most)",
  large,
  large / small
)
measure.expect(large >= 1.6 * shared, "on two threads: %.2f ms, %.2fx as fast (needs 1.6)", shared, large / shared)

local still, few = time_rest(zone, bytes, 0), time_rest(zone, bytes, 100)
measure.expect(still <= large / 1000, "all at rest: %.4f ms (a thousandth of walking at most)", still)
measure.expect(few <= large / 10, "all but 100 at rest: %.3f ms (a tenth of walking at most)", few)

local heap, larger_heap = time_heap(1000), time_heap(5000)
local line = "5,000 on one spot: %.2f ms, %.1fx the cost of 1,000 (7 at most)"
measure.expect(larger_heap <= 7 * heap, line, larger_heap, larger_heap / heap)
measure.finish()
