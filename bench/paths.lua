-- Paths from Lua beside native Detour, each from two points to a list of corners.
local levels = require "bench.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"
local seeded = require "spec.support.random"

---@param zone prowl.Zone
---@param queries number[][]
---@param method string
---@return number microseconds, number least_excess, number most_excess
local function time_paths(zone, queries, method)
  local options, least, most = { method = method }, math.huge, -math.huge
  for _, q in ipairs(queries) do
    options.into = assert(zone:find_path(q[1], 0, q[2], q[3], 0, q[4], options))
    local excess = options.into:length() / q[5] - 1
    least, most = math.min(least, excess), math.max(most, excess)
  end
  local seconds = measure.best_seconds(3, function()
    for _, q in ipairs(queries) do
      zone:find_path(q[1], 0, q[2], q[3], 0, q[4], options)
    end
  end)
  return 1e6 * seconds / #queries, least, most
end

---@param level bench.Level
---@return number microseconds Detour's time for a path
local function compare(level)
  local zone = assert(prowl.zone.load(level.mesh))
  local detour = measure.peer("detour_paths", level.mesh, level.query_file)
  local summary = "%s: %d triangles; Detour takes %.1f us, and its paths are %.2f%% too long, at worst %.1f%%"
  measure.report(
    summary,
    level.name,
    zone:info().polygons,
    detour.path_us,
    detour.mean_excess_pct,
    detour.worst_excess_pct
  )
  for _, trial in ipairs { { "funnel", 1 }, { "shortest", 0.5 }, { "prepared", 3 } } do
    local label, target = trial[1], trial[2]
    if label == "prepared" then
      local seconds = measure.best_seconds(1, function() zone:prepare() end)
      local megabytes = zone:info().bytes / 1e6
      measure.expect(seconds <= 10 and megabytes <= 80, "prepare: %.2f s and %.0f MB (10 s, 80 MB)", seconds, megabytes)
    end
    local us, least, most = time_paths(zone, level.queries, label == "funnel" and label or "shortest")
    local is_right = least >= -1e-4 and (label == "funnel" or most <= 1e-4)
    local line = "%s: %.1f us, %.1fx Detour (needs %g), at worst %.2f%% too long"
    measure.expect(
      is_right and detour.path_us / us >= target,
      line,
      label,
      us,
      detour.path_us / us,
      target,
      100 * math.abs(most)
    )
  end
  return detour.path_us
end

---@param level bench.Level
---@param detour_us number on the bare level
local function among_crates(level, detour_us)
  local zone, random, queries = assert(prowl.zone.load(level.mesh)), seeded(1), {}
  for _ = 1, 50 do
    local x, _, z = zone:random_point()
    zone:add_obstacle({ x = 0, y = 0, width = 1.5, height = 1.5 }):move_to(x, 0, z, random.number(0, math.pi))
  end
  for _, q in ipairs(level.queries) do
    if zone:reachable(q[1], 0, q[2], q[3], 0, q[4]) then queries[#queries + 1] = q end
  end
  for _, label in ipairs { "shortest", "prepared" } do
    if label == "prepared" then zone:prepare() end
    local us = time_paths(zone, queries, "shortest")
    measure.expect(
      detour_us >= us,
      "%s among 50 crates: %.1f us, %.1fx bare Detour (needs 1)",
      label,
      us,
      detour_us / us
    )
  end
end

---@param level bench.Level
local function in_a_batch(level)
  local zone, trips, seconds = assert(prowl.zone.load(level.mesh)), {}, {}
  for i = 1, 4000 do
    local q = level.queries[i % #level.queries + 1]
    trips[i] = { from = { q[1], 0, q[2] }, to = { q[3], 0, q[4] } }
  end
  local found = zone:find_paths(trips)
  for threads = 1, 2 do
    seconds[threads] = measure.best_wall_seconds(
      3,
      function() zone:find_paths(trips, { threads = threads, into = found }) end
    )
  end
  local gain = seconds[1] / seconds[2]
  measure.expect(gain >= 1.6, "a batch of %d on two threads: %.2fx one (needs 1.6)", #trips, gain)
end

for _, level in ipairs { levels.town(250), levels.corpus "ironharvest" } do
  among_crates(level, compare(level))
  in_a_batch(level)
end
local aurora = levels.corpus "aurora"
if aurora then compare(aurora) end
measure.finish()
