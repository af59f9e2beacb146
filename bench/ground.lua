-- What it costs to dig, and to stream pieces in and out, however large the world is and however long it has run.
local levels = require "bench.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local RADIUS = 0.3

---A cave of solid and open blocks of four cells, with some single cells changed.
---@param side integer
---@return string[] rows
local function cave(side)
  local random, blocks, rows = seeded(side), {}, {}
  for y = 0, side - 1 do
    local row = {}
    for x = 0, side - 1 do
      local key = math.floor(y / 4) * side + math.floor(x / 4)
      blocks[key] = blocks[key] or (random.number() < 0.35 and "#" or ".")
      row[x + 1] = random.number() < 0.03 and "#" or blocks[key]
    end
    rows[y + 1] = table.concat(row)
  end
  return rows
end

---Solid cells that have an open one on their left.
---@param rows string[]
---@param count integer
---@return prowl.Shape[]
local function faces(rows, count)
  local random, tiles = seeded(count), {}
  while #tiles < count do
    local x, y = math.floor(random.number(1, #rows)), math.floor(random.number(0, #rows))
    if rows[y + 1]:sub(x, x + 1) == ".#" then tiles[#tiles + 1] = { x = x, y = y, width = 1, height = 1 } end
  end
  return tiles
end

---@param side integer
---@return number dig seconds
---@return number build seconds
---@return number first seconds for the zone's first dig
local function digging(side)
  local rows = cave(side)
  local grid, tiles = prowl.grid.from_rows(rows), faces(rows, 100)
  local started = os.clock()
  local zone = assert(prowl.zone.from_grid(grid, { radius = RADIUS }))
  local build = os.clock() - started
  local first = measure.best_seconds(1, function() zone:add_ground(tiles[1]):remove() end)
  local best = math.huge
  for _ = 1, 5 do
    local dug = {}
    best = math.min(
      best,
      measure.best_seconds(1, function()
        for i, tile in ipairs(tiles) do
          dug[i] = zone:add_ground(tile)
        end
      end)
    )
    for _, ground in ipairs(dug) do
      ground:remove()
    end
  end
  return best / #tiles, build, first
end

---Opens single cells in the walls of a grid of rooms, which a zone follows.
---@param radius number
local function following(radius)
  local rows, random = {}, seeded(1)
  for y = 0, 1023 do
    rows[y + 1] = (y % 8 == 0 and "####.###" or y % 8 == 4 and "........" or "#......."):rep(128)
  end
  local grid, best = assert(prowl.grid.from_rows(rows)), math.huge
  local started = os.clock()
  local zone = assert(prowl.zone.from_grid(grid, { radius = radius, follow = true }))
  local build = os.clock() - started
  local function dig()
    grid:set_blocked(8 * random.integer(1, 126) + 1, 8 * random.integer(1, 126) + random.integer(2, 4), false)
    zone:contains(1, 1)
  end
  local first = measure.best_seconds(1, dig)
  for _ = 1, 5 do
    best = math.min(best, measure.best_seconds(1, function()
      for _ = 1, 100 do
        dig()
      end
    end) / 100)
  end
  local format = "through a followed grid at radius %g: %.0f us, 1/%.0f of building (needs 1/1000); the first %.1f ms"
  measure.expect(best < build / 1000, format, radius, 1e6 * best, build / best, 1e3 * first)
end

local function dig_costs()
  local small = digging(64)
  local large, build, first = digging(1024)
  local format = "a dig takes %.0f us on 1,024 x 1,024, %.2fx that on 64 x 64 (2 at most)"
  measure.expect(large <= 2 * small, format, 1e6 * large, large / small)
  measure.expect(large < build / 1000, "that is 1/%.0f of building the zone (needs 1/1000)", build / large)
  measure.report("the first dig, which copies the mesh, takes %.0f ms", 1e3 * first)
  following(0)
  following(RADIUS)
end

---Digs circles on one spot, until they lie about 50 deep.
local function heaps()
  local flat = prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 30, height = 30 } }, radius = RADIUS }
  local vertices = { { 0, 0, 0 }, { 30, 0, 0 }, { 30, 0, 30 }, { 0, 0, 30 } }
  for _, zone in ipairs { flat, prowl.zone.new { vertices = vertices, faces = { { 1, 2, 3, 4 } }, inset = RADIUS } } do
    local random = seeded(1)
    local seconds = measure.best_seconds(1, function()
      for _ = 1, 100 do
        assert(zone:add_ground { x = random.number(29, 35), y = random.number(12, 18), radius = random.number(1, 4) })
      end
    end)
    measure.report("100 circles heaped in %dD take %.1f ms a dig", zone:info().dimensions, 10 * seconds)
  end
end

---@param side number
---@return prowl.Zone
local function town(side)
  local walkable = { { x = 0, y = 0, width = side, height = side } }
  return assert(
    prowl.zone.from_shapes { walkable = walkable, obstacles = levels.town_obstacles(side), radius = RADIUS }
  )
end

---A floor with crates on it, baked.
---@param side number
---@return prowl.Zone
local function yard(side)
  local random, vertices, quads = seeded(side), {}, {}
  local function box(x, z, width, depth, bottom, top)
    local at = #vertices
    for corner = 0, 7 do
      local east, south = corner % 2, math.floor(corner / 2) % 2
      vertices[at + corner + 1] = { x + east * width, corner < 4 and bottom or top, z + south * depth }
    end
    for _, quad in ipairs { { 5, 7, 8, 6 }, { 1, 5, 6, 2 }, { 3, 4, 8, 7 }, { 1, 3, 7, 5 }, { 2, 6, 8, 4 } } do
      quads[#quads + 1] = { at + quad[1], at + quad[2], at + quad[3], at + quad[4] }
    end
  end
  box(0, 0, side, side, -0.2, 0)
  for _ = 1, side * side / 40 do
    box(random.number(0, side - 3), random.number(0, side - 3), random.number(1, 3), random.number(1, 3), 0, 1.5)
  end
  return assert(prowl.zone.bake({ vertices = vertices, faces = quads }, { radius = RADIUS }))
end

---@param zone prowl.Zone
---@param x number
---@param y number
---@return number[]
local function offset_in(zone, x, y) return zone:info().dimensions == 2 and { x, y } or { x, 0, y } end

---Fills a square of four by four, so that most pieces have two neighbours when they come.
---@param name string
---@param piece prowl.Zone
---@param side number
local function attach_cost(name, piece, side)
  local saved, best = piece:encode(), math.huge
  local load = measure.best_seconds(5, function() assert(prowl.zone.decode(saved)) end)
  for _ = 1, 3 do
    local zone, pieces, offsets = assert(prowl.zone.decode(saved)), {}, {}
    for i = 1, 15 do
      pieces[i], offsets[i] = assert(prowl.zone.decode(saved)), offset_in(zone, i % 4 * side, math.floor(i / 4) * side)
    end
    best = math.min(best, measure.best_seconds(1, function()
      for i = 1, 15 do
        assert(zone:attach(pieces[i], { offset = offsets[i] }))
      end
    end) / 15)
  end
  local format = "attaching %s of %d polygons takes %.2f ms, %.2fx loading it (2 at most)"
  measure.expect(best <= 2 * load, format, name, piece:info().polygons, 1e3 * best, best / load)
end

---@param zone prowl.Zone
---@param queries number[][]
---@param dx number
---@return number seconds, number length
local function search(zone, queries, dx)
  local length = 0
  local seconds = measure.best_seconds(7, function()
    length = 0
    for _, q in ipairs(queries) do
      local from, to = { q[1] + dx, q[2] }, { q[3] + dx, q[4] }
      local path = zone:find_path(from, to)
      length = length + (path and path:length() or 0) + (zone:can_see(from, to) and 1 or 0)
    end
  end)
  return seconds, length
end

---@param zone prowl.Zone
---@return number[][]
local function queries_in(zone)
  local queries = {}
  for i = 1, 300 do
    local x, y = zone:random_point { seed = i }
    queries[i] = { x, y, zone:random_point { seed = -i } }
  end
  return queries
end

---Runs a hundredth of the steps, and then the rest, and compares the zone after each.
---@param name string
---@param zone prowl.Zone
---@param steps integer
---@param step fun(i: integer): number gives how far the ground that is asked about has moved
local function endurance(name, zone, steps, step)
  local queries, dx = queries_in(zone), 0
  local function run(first, last)
    for i = first, last do
      dx = step(i)
    end
    local seconds, length = search(zone, queries, dx)
    collectgarbage()
    return seconds, length, zone:info().bytes + 1024 * collectgarbage "count"
  end
  local early_seconds, early_length, early_bytes = run(1, steps / 100)
  local seconds, length, bytes = run(steps / 100 + 1, steps)
  local format = "after %s: %.2fx the memory (1.1 at most) and %.2fx the time for queries (1.25 at most)"
  local holds = bytes <= 1.1 * early_bytes and seconds <= 1.25 * early_seconds
  measure.expect(holds, format, name, bytes / early_bytes, seconds / early_seconds)
  local drift = math.abs(length - early_length) / #queries
  measure.expect(drift < 1e-6, "lengths %.0f km away differ by %.1e (1e-6 at most)", dx / 1000, drift)
end

local function streaming()
  local side, placed = 32, {}
  local piece, zone = town(side), town(side)
  endurance("10,000 pieces", zone, 10000, function(i)
    placed[i] = assert(zone:attach(piece, { offset = { i * side, 0 } }))
    if i > 3 then placed[i - 3] = placed[i - 3]:remove() end
    return (i - 1) * side
  end)
end

local function mining()
  local rows = cave(64)
  local zone, tiles = assert(prowl.zone.from_grid(prowl.grid.from_rows(rows), { radius = RADIUS })), faces(rows, 1000)
  local dug = {}
  endurance("100,000 digs and fills", zone, 100000, function(i)
    if dug[i % 20] then dug[i % 20]:remove() end
    dug[i % 20] = zone:add_ground(tiles[i % #tiles + 1])
    return 0
  end)
end

local function attach_costs()
  attach_cost("a small town", town(32), 32)
  attach_cost("a town", town(128), 128)
  attach_cost("a cave", assert(prowl.zone.from_grid(prowl.grid.from_rows(cave(32)), { radius = RADIUS })), 32)
  attach_cost("a cave without an inset", assert(prowl.zone.from_grid(prowl.grid.from_rows(cave(32)))), 32)
  attach_cost("a baked yard", yard(64), 64)
end

-- An argument picks one: lua bench/ground.lua dig
local JOBS = { dig = dig_costs, heap = heaps, attach = attach_costs, stream = streaming, mine = mining }
for _, name in ipairs(arg[1] and arg or { "dig", "heap", "attach", "stream", "mine" }) do
  JOBS[name]()
end
measure.finish()
