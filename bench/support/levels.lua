-- Levels for the benchmarks: generated ones, and the corpus's where PROWL_CORPUS names it.
-- Each is a flat OBJ navmesh (y up) and a file of queries, so that the peers can read it too.
local corpus = require "spec.support.corpus"
local prowl = require "prowl"
local seeded = require "spec.support.random"
local levels = {}

---@class bench.Level
---@field name string
---@field mesh string the OBJ file
---@field query_file string lines of start x, start z, goal x, goal z and shortest length
---@field queries number[][]

---@param x number
---@param y number
---@param width number
---@param depth number
---@param angle number
---@return number[]
local function turned_box(x, y, width, depth, angle)
  local cosine, sine = prowl.math.direction(angle)
  local outline = {}
  for _, corner in ipairs { { -1, -1 }, { 1, -1 }, { 1, 1 }, { -1, 1 } } do
    local along, across = corner[1] * width / 2, corner[2] * depth / 2
    outline[#outline + 1] = x + along * cosine - across * sine
    outline[#outline + 1] = y + along * sine + across * cosine
  end
  return outline
end

---A square of houses, long fences and rocks, scattered at any angle.
---@param side number
---@return prowl.Shape[] obstacles
function levels.town_obstacles(side)
  local random, obstacles = seeded(side), {}
  for i = 1, math.floor(side * side / 110) do
    local x, y, angle = random.number(0, side), random.number(0, side), random.number(0, math.pi)
    local kind = random.number()
    local width = kind < 0.1 and random.number(12, 24) or kind < 0.6 and random.number(4, 9) or random.number(1, 3)
    obstacles[i] = turned_box(x, y, width, kind < 0.1 and 0.6 or width * random.number(0.5, 1), angle)
  end
  return obstacles
end

---Writes each triangle clockwise in x and z, which is face up when y is up.
---@param zone prowl.Zone
---@param path string
local function write_mesh(zone, path)
  local file, numbers, count = assert(io.open(path, "w")), {}, 0
  local flat = zone:triangles()
  for first = 1, #flat, 6 do
    local face = {}
    for corner = 1, 3 do
      local line = ("v %.4f 0 %.4f\n"):format(flat[first + 6 - 2 * corner], flat[first + 7 - 2 * corner])
      if not numbers[line] then
        count = count + 1
        numbers[line] = count
        file:write(line)
      end
      face[corner] = numbers[line]
    end
    file:write("f ", table.concat(face, " "), "\n")
  end
  file:close()
end

---@param zone prowl.Zone
---@param path string
local function write_queries(zone, path)
  local file, count = assert(io.open(path, "w")), 0
  while count < 1000 do
    local x1, _, z1 = zone:random_point()
    local x2, _, z2 = zone:random_point()
    local found = zone:find_path(x1, 0, z1, x2, 0, z2)
    if found then
      count = count + 1
      file:write(("%.6f %.6f %.6f %.6f %.6f\n"):format(x1, z1, x2, z2, found:length()))
    end
  end
  file:close()
end

---@param name string
---@param base string the files' path without their ending
---@return bench.Level
local function level_at(name, base)
  return {
    name = name,
    mesh = base .. ".obj",
    query_file = base .. ".paths",
    queries = corpus.queries(base .. ".paths"),
  }
end

---Writes a square level under build/. Its lengths are Prowl's own.
---@param name string
---@param side integer in metres
---@param obstacles prowl.Shape[]
---@return bench.Level
local function generate(name, side, obstacles)
  local base = ("build/%s-%d"):format(name, side)
  local walkable = { { x = 0, y = 0, width = side, height = side } }
  write_mesh(assert(prowl.zone.from_shapes { walkable = walkable, obstacles = obstacles }), base .. ".obj")
  write_queries(assert(prowl.zone.load(base .. ".obj")), base .. ".paths")
  return level_at(name .. " " .. side, base)
end

---@param side integer in metres, here and below
---@return bench.Level
function levels.town(side) return generate("town", side, levels.town_obstacles(side)) end

---Square cells, some of whose walls have a doorway.
---@param side integer
---@param cell integer
---@param has_doorway fun(random: table, is_first_wall: boolean): boolean
---@return prowl.Shape[]
local function cell_walls(side, cell, has_doorway)
  local random, walls = seeded(side), {}
  for a = 0, side - cell, cell do
    for b = 0, side - cell, cell do
      local first = random.integer(1, 2)
      for wall = 1, 2 do
        local gap, width = random.number(0.4, cell - 3), has_doorway(random, wall == first) and 3 or 0
        for _, span in ipairs(width > 0 and { { 0, gap }, { gap + width, cell + 0.4 } } or { { 0, cell + 0.4 } }) do
          local length = span[2] - span[1]
          walls[#walls + 1] = wall == 1 and { x = a + span[1], y = b, width = length, height = 0.4 }
            or { x = a, y = b + span[1], width = 0.4, height = length }
        end
      end
    end
  end
  return walls
end

---@param side integer
---@return bench.Level
function levels.maze(side)
  return generate(
    "maze",
    side,
    cell_walls(side, 5, function(random, is_first) return is_first or random.chance(0.1) end)
  )
end

---@param side integer
---@return bench.Level
function levels.rooms(side)
  return generate("rooms", side, cell_walls(side, 10, function(random) return random.chance(0.8) end))
end

---Open ground with thin pillars, where most corners see most others.
---@param side integer
---@return bench.Level
function levels.field(side)
  local random, pillars = seeded(side), {}
  for i = 1, math.floor(side * side / 100) do
    pillars[i] = turned_box(random.number(0, side), random.number(0, side), 0.6, 0.6, random.number(0, math.pi))
  end
  return generate("field", side, pillars)
end

---Long fences close together, which leave long thin triangles.
---@param side integer
---@return bench.Level
function levels.slivers(side)
  local random, fences = seeded(side), {}
  for i = 1, 2 * side do
    fences[i] =
      turned_box(random.number(0, side), i / 2, random.number(0.1, 0.4) * side, 0.1, random.number(-0.004, 0.004))
  end
  return generate("slivers", side, fences)
end

---@param name string "ironharvest" or "aurora"
---@return bench.Level? level nil without the corpus
function levels.corpus(name) return corpus.present and level_at(name, corpus.path("paths/" .. name)) or nil end

return levels
