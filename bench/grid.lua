-- Grid searches beside libtcod's A*, and what edits, refusals and memory come to on a large map.
local corpus = require "spec.support.corpus"
local measure = require "bench.support.measure"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local PEER_STRIDE = 20 -- tcod_grid times every twentieth scenario

-- Rooms of 32 cells with doors between them, and rubble.
local function dungeon(side, random)
  local patterns, rows = {}, {}
  for row = 1, math.min(side, 512) do
    local cells = {}
    for column = 1, math.min(side, 512) do
      local is_wall = row % 32 == 0 or column % 32 == 0
      cells[column] = random.chance(is_wall and 0.93 or 0.01) and "@" or "."
    end
    patterns[row] = table.concat(cells):rep(math.ceil(side / 512))
  end
  for row = 1, side do
    rows[row] = patterns[(row - 1) % 512 + 1]
  end
  return rows
end

local function write(file, lines)
  local handle = assert(io.open(file, "w"))
  handle:write(table.concat(lines, "\n"), "\n")
  handle:close()
end

-- Writes a map and its scenarios as MovingAI does, with the lengths that A* finds.
local function generate(file)
  local random = seeded(1)
  local rows = dungeon(512, random)
  write(file, { "type octile", "height 512", "width 512", "map", table.concat(rows, "\n") })
  local grid, lines = assert(prowl.grid.load(file)), { "version 1" }
  while #lines <= 1000 do
    local a, b, c, d = random.integer(1, 512), random.integer(1, 512), random.integer(1, 512), random.integer(1, 512)
    local path = grid:find_cells(a, b, c, d, { method = "astar" })
    if path then
      lines[#lines + 1] = ("0 rooms 512 512 %d %d %d %d %f"):format(a - 1, b - 1, c - 1, d - 1, path:length())
    end
  end
  write(file .. ".scen", lines)
end

local function race(name, file)
  local grid, queries = assert(prowl.grid.load(file)), corpus.queries(file .. ".scen")
  local peer = measure.peer("tcod_grid", file, file .. ".scen").path_us
  for _, trial in ipairs { { method = "auto", least = 15 }, { method = "astar", least = 1 } } do
    local options, wrong = { method = trial.method }, 0
    local function find(trip) return grid:find_cells(trip[1] + 1, trip[2] + 1, trip[3] + 1, trip[4] + 1, options) end
    for _, query in ipairs(queries) do
      local path = find(query)
      if not (path and math.abs(path:length() - query[5]) <= 0.01) then wrong = wrong + 1 end
      options.into = path or options.into
    end
    local seconds = measure.best_seconds(3, function()
      for i = 1, #queries, PEER_STRIDE do
        find(queries[i])
      end
    end)
    local us = 1e6 * seconds / math.ceil(#queries / PEER_STRIDE)
    local format = "%s, %s: %.1f us a path, %.1fx libtcod (needs %d), %d of %d wrong"
    measure.expect(
      wrong == 0 and peer / us >= trial.least,
      format,
      name,
      trial.method,
      us,
      peer / us,
      trial.least,
      wrong,
      #queries
    )
  end
end

-- Times work that should not depend on the size of the map, in microseconds.
local function local_work(grid)
  local options = { into = grid:find_cells(2, 2, 2, 2) }
  local work = {
    ["an edit and a short path"] = function(i)
      grid:set_blocked(10, 10, i % 2 == 0)
      assert(grid:find_cells(5, 10, 15, 10, options))
    end,
    ["a door swung and a refusal"] = function(i)
      grid:set_blocked(24, 20, i % 2 == 0)
      assert(grid:reachable(4.5, 9.5, 24.5, 19.5) == (i % 2 == 1))
    end,
    ["a short job"] = function() assert(grid:start_search(5, 10, 15, 10):result()) end,
  }
  local figures = {}
  for name, step in pairs(work) do
    figures[name] = 1e6
      / 2000
      * measure.best_seconds(3, function()
        for i = 1, 2000 do
          step(i)
        end
      end)
  end
  return figures
end

-- Clears the first room, and walls in cell 25, 20 but for a door at 24, 20.
local function prepare_room(grid)
  for row = 1, 31 do
    for column = 1, 31 do
      grid:set_blocked(column, row, math.max(math.abs(column - 25), math.abs(row - 20)) == 1)
    end
  end
end

local function scale()
  local small, rows, large = assert(prowl.grid.from_rows(dungeon(256, seeded(2)))), dungeon(4096, seeded(2)), nil
  local making = measure.best_seconds(1, function() large = assert(prowl.grid.from_rows(rows)) end)
  assert(large)
  prepare_room(small)
  prepare_room(large)
  local first = measure.best_seconds(1, function() large:find_cells(2, 2, 3, 3) end)
  measure.report("4096 by 4096: %.0f ms from rows, %.0f ms for the first query", 1e3 * making, 1e3 * first)
  measure.expect(large:bytes() <= 24e6, "4096 by 4096: %.1f MB (24 at most)", large:bytes() / 1e6)
  local few, many = local_work(small), local_work(large)
  for _, name in ipairs { "an edit and a short path", "a door swung and a refusal", "a short job" } do
    local format = "%s: %.2f us on 4096 by 4096, %.2f us on 256 by 256 (twice that at most)"
    measure.expect(many[name] <= 2 * few[name], format, name, many[name], few[name])
  end
  local options = { partial = true }
  for _, method in ipairs { "auto", "astar" } do
    options.method = method
    local seconds = measure.best_seconds(1, function() assert(large:find_cells(2, 2, 4090, 4090, options)) end)
    measure.report("4096 by 4096, corner to corner, %s: %.0f ms", method, 1e3 * seconds)
  end
  measure.expect(large:bytes() <= 56e6, "4096 by 4096 after those: %.1f MB (56 at most)", large:bytes() / 1e6)
  local open = prowl.grid.new(4096, 4096)
  local hop = measure.best_seconds(3, function()
    for _ = 1, 1000 do
      open:find_cells(2000, 2000, 2010, 2004)
    end
  end)
  measure.expect(hop <= 0.02, "a short path on an empty 4096 by 4096: %.1f us (20 at most)", 1e3 * hop)
  local flood = measure.best_seconds(3, function() assert(small:field { 1, 1 }):step(math.huge) end)
  measure.report("a whole field on 256 by 256: %.2f ms", 1e3 * flood)
end

generate "build/rooms.map"
race("generated rooms", "build/rooms.map")
for _, map in ipairs(corpus.present and { "arena", "den312d", "AR0011SR", "brc202d", "Aurora" } or {}) do
  race(map, corpus.path("grids/" .. map .. ".map"))
end
scale()
measure.finish()
