-- Paths from Lua beside native Detour, each from two points to a list of corners. `paths.lua NAME` picks a level.
-- Unless a case says so nothing is prepared, so these are the speeds that a game gets without asking.
local levels = require "bench.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"

local WORST_CALL = 12 -- in Detour's queries
local MOST_MEGABYTES = 40

---Asks every query once, each with the goal of the one `shift` after it.
---@param zone prowl.Zone
---@param queries number[][]
---@param options table
---@param shift? integer
---@param before? fun(number: integer)
---@return number mean in microseconds
---@return number worst in microseconds
---@return number excess the most by which a length differs from the level's own, as a share
local function ask(zone, queries, options, shift, before)
  local total, worst, excess = 0, 0, 0
  for i, q in ipairs(queries) do
    local other, start = queries[(i + (shift or 0) - 1) % #queries + 1], os.clock()
    if before then before(i) end
    local path = zone:find_path(q[1], 0, q[2], other[3], 0, other[4], options)
    local seconds = os.clock() - start
    total, worst, options.into = total + seconds, math.max(worst, seconds), path or options.into
    excess = math.max(excess, path and math.abs(path:length() / q[5] - 1) or math.huge)
  end
  return 1e6 * total / #queries, 1e6 * worst, excess
end

---@param zone prowl.Zone
---@param queries number[][]
---@return number microseconds without the time that reading the clock takes
local function time_settled(zone, queries)
  local options = { into = zone:find_path(queries[1][1], 0, queries[1][2], queries[1][3], 0, queries[1][4]) }
  local seconds = measure.best_seconds(3, function()
    for _, q in ipairs(queries) do
      zone:find_path(q[1], 0, q[2], q[3], 0, q[4], options)
    end
  end)
  return 1e6 * seconds / #queries
end

---@param label string
---@param us number
---@param detour number
---@param least? number
local function speed(label, us, detour, least)
  local line = ("%s: %.1f us, %.2fx Detour"):format(label, us, detour / us)
  if least then
    measure.expect(detour / us >= least, "%s (needs %g)", line, least)
  else
    measure.report("%s", line)
  end
end

---@param worst number
---@param detour number
---@param most? number
local function worst_call(worst, detour, most)
  local line = ("its worst call: %.0f us, %.0f of Detour's queries"):format(worst, worst / detour)
  if most then
    measure.expect(worst <= most * detour, "%s (at most %d)", line, most)
  else
    measure.report("%s", line)
  end
end

---Ground of another cost, or links, all over a prepared level. Detour's time is for plain ground.
---@param level bench.Level
---@param detour number
local function scatter_areas(level, detour)
  local zone, queries = assert(prowl.zone.load(level.mesh)), {}
  for i = 1, 100 do
    queries[i] = level.queries[math.ceil(i * #level.queries / 100)]
  end
  for i = 1, 50 do
    local x, _, z = zone:random_point { seed = i }
    zone:add_area("mud", { x = x - 5, z = z - 4, width = 10, height = 8 })
  end
  speed("with 50 patches of mud", (ask(zone:prepare(), queries, { costs = { mud = 3 } })), detour)

  zone = assert(prowl.zone.load(level.mesh))
  for i = 1, 10 do
    local x, _, z = zone:random_point { seed = i }
    local width, height = i % 2 == 0 and 80 or 4, i % 2 == 0 and 4 or 80
    zone:add_area("road", { x = x - width / 2, z = z - height / 2, width = width, height = height })
  end
  speed("with ten long roads", (ask(zone:prepare(), queries, { costs = { road = 0.5 } })), detour)

  zone = assert(prowl.zone.load(level.mesh))
  for i = 1, 100 do
    zone:add_link { from = { zone:random_point { seed = i } }, to = { zone:random_point { seed = -i } }, cost = 1 }
  end
  speed("with 100 teleporters", (ask(zone:prepare(), queries, {})), detour)
end

---@param level bench.Level
---@param least table<string, number?> the targets
local function compare(level, least)
  local zone, queries = assert(prowl.zone.load(level.mesh)), level.queries
  local peer = measure.peer("detour_paths", level.mesh, level.query_file)
  local detour, summary = peer.path_us, "%s: %d triangles; Detour takes %.1f us, and is at worst %.1f%% too long"
  measure.report(summary, level.name, zone:info().polygons, detour, peer.worst_excess_pct)

  local us, worst, excess = ask(zone, queries, {})
  speed("first pass", us, detour, least.first)
  worst_call(worst, detour, least.worst)
  local passes = 1
  while select(2, zone:is_prepared()) < 1 and passes < 20 do
    ask(zone, queries, {}, passes)
    passes = passes + 1
  end
  speed(("after %d passes"):format(passes), time_settled(zone, queries), detour, least.settled)
  excess = math.max(excess, (select(3, ask(zone, queries, {}))))
  local megabytes = zone:info().bytes / 1e6
  measure.expect(excess <= 1e-4 and megabytes <= MOST_MEGABYTES, "off by %.0e at most, in %.0f MB", excess, megabytes)

  local funnel = { ask(zone, queries, { method = "funnel" }) }
  speed(("by funnel, at worst %.1f%% too long"):format(100 * funnel[3]), funnel[1], detour)

  local crates = {}
  for i = 1, 50 do
    local position = { zone:random_point { seed = i } }
    crates[i] = assert(zone:add_obstacle({ x = 0, z = 0, width = 1.5, height = 1.5 }, { position = position }))
  end
  us, worst = ask(zone, queries, {}, 0, function(i)
    local x, y, z = crates[i % 50 + 1]:position()
    crates[i % 50 + 1]:move_to(x + (i % 1000 < 500 and 0.05 or -0.05), y, z)
  end)
  speed("among 50 crates, of which one moves each time", us, detour, least.moving)
  worst_call(worst, detour, least.worst)

  local x, _, z = zone:random_point { seed = 0 }
  zone:add_area("road", { x = x - 10, z = z - 2, width = 20, height = 4 })
  speed("with a patch of cheap road", (ask(zone, queries, { costs = { road = 0.5 } })), detour, 1)
  scatter_areas(level, detour)
end

---@param level bench.Level
local function prepare_and_batch(level)
  local zone, trips, seconds = assert(prowl.zone.load(level.mesh)), {}, {}
  local preparing = measure.best_seconds(1, function() zone:prepare() end)
  local megabytes = zone:info().bytes / 1e6
  measure.expect(preparing <= 10 and megabytes <= 80, "prepare: %.2f s and %.0f MB (10 s, 80 MB)", preparing, megabytes)
  for i = 1, 20000 do
    local q = level.queries[i % #level.queries + 1]
    trips[i] = { from = { q[1], 0, q[2] }, to = { q[3], 0, q[4] } }
  end
  zone:add_obstacle { x = 0, z = 0, width = 1.5, height = 1.5 }
  local found = zone:find_paths(trips)
  for threads = 1, 2 do
    local options = { threads = threads, into = found }
    seconds[threads] = measure.best_wall_seconds(3, function() zone:find_paths(trips, options) end)
  end
  local gain = seconds[1] / seconds[2]
  measure.expect(gain >= 1.6, "a batch of %d on two threads: %.2fx one (needs 1.6)", #trips, gain)
end

---@param name string
---@return boolean
local function is_picked(name) return arg[1] == nil or arg[1] == name end

for _, name in ipairs { "town", "maze", "rooms", "field", "slivers" } do
  local settled = name ~= "field" and 10 or nil -- open ground gets no index
  if is_picked(name) then compare(levels[name](250), { first = 0.7, settled = settled, moving = 1 }) end
end
for _, name in ipairs { "ironharvest", "aurora" } do
  local level = is_picked(name) and levels.corpus(name)
  if level then
    compare(level, { first = 0.7, settled = 10, moving = name == "aurora" and 2 or 1, worst = WORST_CALL })
    prepare_and_batch(level)
  end
end
measure.finish()
