-- What it costs to change a zone, and to serve bodies of many sizes.
local levels = require "bench.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local CRATE = { x = 0, y = 0, width = 1.5, height = 1.5 }

---Nudges a crate about at many places.
---@param zone prowl.Zone
---@param after? fun(x: number, y: number, z: number) what to do after each move
---@return number seconds for one move
local function move_seconds(zone, after)
  local crate, spots = zone:add_obstacle(CRATE), {}
  for i = 1, 100 do
    spots[i] = { zone:random_point { seed = i } }
  end
  local seconds = measure.best_seconds(3, function()
    for _, spot in ipairs(spots) do
      for nudge = 1, 10 do
        crate:move_to(spot[1] + 0.1 * nudge, spot[2], spot[3], 0.1 * nudge)
        if after then after(spot[1], spot[2], spot[3]) end
      end
    end
  end)
  crate:remove()
  return seconds / 1000
end

---@param large bench.Level
---@param small bench.Level about a tenth of its size
local function one_crate(large, small)
  local load = measure.best_seconds(3, function() assert(prowl.zone.load(large.mesh)) end)
  local zone = assert(prowl.zone.load(large.mesh))
  local move, small_move = move_seconds(zone), move_seconds(assert(prowl.zone.load(small.mesh)))
  local format = "%s: moving a crate takes %.0f us, %.3f%% of loading (1 at most)"
  measure.expect(move <= load / 100, format, large.name, 1e6 * move, 100 * move / load)
  measure.expect(move <= 2 * small_move, "that is %.2fx the cost on %s (2 at most)", move / small_move, small.name)

  local function step(x, y, z) zone:clamp_step(x, y, z, x, y, z, nil, 0.4) end
  measure.report("a move that also renews that clearance takes %.0f us", 1e6 * move_seconds(zone, step))
end

---The calls that could hold up a frame, each on a zone that has just been loaded.
---@param level bench.Level
local function first_calls(level)
  local load = measure.best_seconds(2, function() assert(prowl.zone.load(level.mesh)) end)
  local x, z = level.queries[1][1], level.queries[1][2]
  for _, case in ipairs {
    { "step with a clearance", function(zone) zone:clamp_step(x, 0, z, x + 1, 0, z, nil, 1 / 3) end },
    { "area", function(zone) zone:add_area("road", { x = x, z = z, width = 30, height = 4 }) end },
    { "map-wide random point", function(zone) zone:random_point { near = { x, 0, z }, radius = 1e4 } end },
  } do
    local zone = assert(prowl.zone.load(level.mesh))
    local first, again =
      measure.best_seconds(1, function() case[2](zone) end), measure.best_seconds(5, function() case[2](zone) end)
    local format = "%s: the first %s takes %.1f ms, %.0f%% of loading (20 at most), and the next %.0f us"
    measure.expect(first <= load / 5, format, level.name, case[1], 1e3 * first, 100 * first / load, 1e6 * again)
  end
end

---@param level bench.Level
local function fifty_crates(level)
  local zone, options = assert(prowl.zone.load(level.mesh)):prepare(), {}
  for i = 1, 50 do
    zone:add_obstacle(CRATE, { position = { zone:random_point { seed = i } }, angle = i })
  end
  local detour = measure.peer("detour_paths", level.mesh, level.query_file).path_us
  local function search()
    for _, q in ipairs(level.queries) do
      options.into = zone:find_path(q[1], 0, q[2], q[3], 0, q[4], options) or options.into
    end
  end
  local us = 1e6 * measure.best_seconds(3, search) / #level.queries
  local format = "%s with 50 crates added after prepare: paths are %.1fx as fast as Detour's on the bare map (needs 1)"
  measure.expect(us <= detour, format, level.name, detour / us)
end

---@param level bench.Level
local function many_radii(level)
  ---@param count integer
  ---@return number seconds, number bytes
  local function serve(count)
    local zone = assert(prowl.zone.load(level.mesh))
    local seconds = measure.best_seconds(1, function()
      for i = 1, 1000 do
        local q = level.queries[i]
        zone:reachable(q[1], 0, q[2], q[3], 0, q[4], { clearance = 0.25 * 4 ^ ((i % count + 0.5) / count) })
      end
    end)
    return seconds, zone:info().bytes
  end
  local dozen, dozen_bytes = serve(12)
  local thousand, bytes = serve(1000)
  local format = "%s: 1,000 radii take %.2f s, %.2fx the time and %.2fx the memory of a dozen (1.5 at most)"
  measure.expect(
    thousand <= 1.5 * dozen and bytes <= 1.5 * dozen_bytes,
    format,
    level.name,
    thousand,
    thousand / dozen,
    bytes / dozen_bytes
  )
end

---@param buildings integer
---@return number seconds
local function open_field(buildings)
  local side, random = 12 * math.sqrt(buildings), seeded(buildings)
  local vertices = { { 0, 0, 0 }, { side, 0, 0 }, { side, 0, side }, { 0, 0, side } }
  local zone = assert(prowl.zone.new { vertices = vertices, faces = { { 1, 2, 3, 4 } } })
  for _ = 1, buildings do
    zone:add_obstacle { x = random.number(0, side), y = random.number(0, side), width = 4, height = 3 }
  end
  return move_seconds(zone)
end

local town, aurora, iron_harvest = levels.town(250), levels.corpus "aurora", levels.corpus "ironharvest"
one_crate(levels.town(790), town)
fifty_crates(town)
many_radii(town)
if aurora and iron_harvest then
  first_calls(aurora)
  one_crate(aurora, iron_harvest)
  fifty_crates(iron_harvest)
end
local few, many = open_field(300), open_field(3000)
local format = "an open field with 3,000 buildings: a move takes %.0f us, %.2fx the cost with 300 (2 at most)"
measure.expect(many <= 2 * few, format, 1e6 * many, many / few)
measure.finish()
