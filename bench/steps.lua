-- Clamp-step from Lua beside native Detour, the other queries, and loading meshes of awkward shapes.
local levels = require "bench.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"

---@param level bench.Level
local function steps(level)
  local zone, queries = assert(prowl.zone.load(level.mesh)), level.queries
  local detour, dx, dz = measure.peer("detour_paths", level.mesh, level.query_file).step_ns, {}, {}
  for step = 1, 200 do
    local cosine, sine = prowl.math.direction(0.05 * (step - 1))
    dx[step], dz[step] = 0.25 * cosine, 0.25 * sine
  end
  local seconds = measure.best_seconds(3, function()
    for _, query in ipairs(queries) do
      local x, y, z, polygon = query[1], 0.0, query[2], nil
      for step = 1, 200 do
        x, y, z, polygon = zone:clamp_step(x, y, z, x + dx[step], y, z + dz[step], polygon)
      end
    end
  end)
  local ns = 1e9 * seconds / #queries / 200
  measure.expect(ns <= 3 * detour, "%s: a step takes %.0f ns, %.2fx Detour's (3 at most)", level.name, ns, ns / detour)

  -- The game moves its points between the calls, as it would work out each target for Detour. Only the calls count.
  local calls = math.huge
  seconds = measure.best_seconds(5, function()
    local positions, total = {}, 0
    for i, query in ipairs(queries) do
      positions[3 * i - 2], positions[3 * i - 1], positions[3 * i] = query[1], 0.0, query[2]
    end
    local stepper = zone:stepper():clamp(positions)
    for step = 1, 200 do
      local x, z = dx[step], dz[step]
      for i = 3, #positions, 3 do
        positions[i - 2], positions[i] = positions[i - 2] + x, positions[i] + z
      end
      local started = os.clock()
      stepper:clamp(positions)
      total = total + os.clock() - started
    end
    calls = math.min(calls, total)
  end)
  ns = 1e9 * calls / #queries / 200
  local format = "a step of a batch takes %.0f ns, %.2fx Detour's (1 at most); %.2fx with the game's own loop"
  measure.expect(ns <= detour, format, ns, ns / detour, 1e9 * seconds / #queries / 200 / detour)

  for _, method in ipairs { "contains", "wall_distance", "raycast" } do
    local ask, takes_two = zone[method], method == "raycast"
    seconds = measure.best_seconds(5, function()
      for _, q in ipairs(queries) do
        ask(zone, q[1], 0, q[2], takes_two and q[3] or nil, takes_two and 0 or nil, takes_two and q[4] or nil)
      end
    end)
    measure.report("%s takes %.0f ns", method, 1e9 * seconds / #queries)
  end
end

-- Each gives face number i of n, by its own corners.
---@type { [1]: string, [2]: fun(i: integer, n: integer): number[][] }[]
local AWKWARD = {
  { "a strip", function(i) return { { i, 0 }, { i + 1, 0 }, { i + 1, 1 }, { i, 1 } } end },
  { "stacked floors", function(i) return { { 0, i, 0 }, { 9, i, 0 }, { 9, i, 9 }, { 0, i, 9 } } end },
  { "long slivers", function(i) return { { i, 0 }, { i + 0.5, 0 }, { i + 1e5, 1e5 } } end },
  {
    "a fan",
    function(i, n)
      local direction = prowl.math.direction
      return { { 0, 0 }, { direction(6 * i / n) }, { direction(6 * (i + 1) / n) } }
    end,
  },
}

---@param face_of fun(i: integer, n: integer): number[][]
---@param count integer
---@return number seconds
local function loading(face_of, count)
  local vertices, faces = {}, {}
  for i = 1, count do
    faces[i] = {}
    for corner, point in ipairs(face_of(i, count)) do
      vertices[#vertices + 1] = point
      faces[i][corner] = #vertices
    end
  end
  return measure.best_seconds(2, function() assert(prowl.zone.new { vertices = vertices, faces = faces }) end)
end

for _, level in ipairs { levels.town(250), levels.corpus "ironharvest" } do
  steps(level)
end
for _, case in ipairs(AWKWARD) do
  local few, many = loading(case[2], 15000), loading(case[2], 150000)
  local format = "%s of 150,000 loose faces: %.2f s to load, %.1fx a tenth as many (25 at most)"
  measure.expect(many <= 25 * few, format, case[1], many, many / few)
end
measure.finish()
