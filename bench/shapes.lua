-- Building 2D zones: a large grid against Recast's bake of a small hilly level, and growth with the obstacles' number.
local corpus = require "spec.support.corpus"
local levels = require "bench.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"
local seeded = require "spec.support.random"

---@param columns integer
---@param rows integer
---@return prowl.Grid
local function scatter_rocks(columns, rows)
  local grid, random = prowl.grid.new(columns, rows), seeded(columns)
  for _ = 1, columns * rows / 800 do
    local x, y, radius = random.integer(1, columns), random.integer(1, rows), random.integer(2, 16)
    for row = math.max(1, y - radius), math.min(rows, y + radius) do
      local half = math.floor(math.sqrt(radius ^ 2 - (row - y) ^ 2))
      for column = math.max(1, x - half), math.min(columns, x + half) do
        grid:set_blocked(column, row, true)
      end
    end
  end
  return grid
end

---Hills 100 metres across.
---@param path string
---@return string path
local function write_hills(path)
  local file, side = assert(io.open(path, "w")), 50
  for row = 0, side do
    for column = 0, side do
      local height = 2 * prowl.math.direction(column / 3) * prowl.math.direction(row / 4)
      file:write(("v %d %.3f %d\n"):format(2 * column, height, 2 * row))
      local corner = row * (side + 1) + column + 1
      if row > 0 and column > 0 then
        file:write(("f %d %d %d %d\n"):format(corner, corner - side - 1, corner - side - 2, corner - 1))
      end
    end
  end
  file:close()
  return path
end

---@param name string
---@param get_grid fun(): prowl.Grid
---@param level string
local function against_recast(name, get_grid, level)
  local function milliseconds(radius)
    local zone
    local seconds = measure.best_seconds(
      3,
      function() zone = assert(prowl.zone.from_grid(get_grid(), { radius = radius })) end
    )
    return 1e3 * seconds, zone:info().polygons
  end
  local ours, triangles = milliseconds(0)
  local theirs = measure.peer("recast_bake", level).bake_ms
  local format = "%s becomes %d triangles in %.0f ms; Recast bakes %s in %.0f ms"
  measure.expect(ours < theirs, format, name, triangles, ours, level:match "[^/]*$", theirs)
  measure.report("with a radius of 0.4 cells: %.0f ms, %d triangles", milliseconds(0.4))
end

local rocks = scatter_rocks(1024, 768)
against_recast("a grid of 1024 by 768", function() return rocks end, write_hills "build/hills.obj")
if corpus.present then
  local function load() return assert(prowl.grid.load(corpus.path "grids/Aurora.map")) end
  against_recast("Aurora.map, from its file,", load, corpus.path "levels/recast-undulating.obj")
end

---@param count integer
---@param radius number
---@return prowl.Plan
local function town(count, radius)
  local side = math.ceil(math.sqrt(count * 110))
  local walkable = { { x = 0, y = 0, width = side, height = side } }
  return { walkable = walkable, obstacles = levels.town_obstacles(side), radius = radius }
end

---@param plan prowl.Plan
---@param times integer
---@return number seconds for each
local function time_builds(plan, times)
  collectgarbage()
  return measure.best_seconds(1, function()
    for _ = 1, times do
      assert(prowl.zone.from_shapes(plan))
    end
  end) / times
end

-- The two sizes take turns, over spans of about equal length, so that a busy machine slows both alike.
for _, radius in ipairs { 0, 0.4 } do
  local small, large, seconds = town(1000, radius), town(10000, radius), { math.huge, math.huge }
  for _ = 1, 4 do
    seconds = { math.min(seconds[1], time_builds(small, 10)), math.min(seconds[2], time_builds(large, 1)) }
  end
  local format = "radius %g: 1,000 obstacles take %.1f ms, and 10,000 take %.1f ms: %.1fx (at most 15x)"
  measure.expect(
    seconds[2] <= 15 * seconds[1],
    format,
    radius,
    1e3 * seconds[1],
    1e3 * seconds[2],
    seconds[2] / seconds[1]
  )
end

measure.finish()
