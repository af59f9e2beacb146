-- Meshes for the zone's specs, and slow, obvious answers to hold its queries to.
local assert = require "luassert"
local prowl = require "prowl"
local meshes = {}

meshes.unpack = table.unpack or unpack -- luacheck: ignore 143 113

-- A zone from faces that each list their own points, so that nothing is shared until it is welded.
function meshes.loose(faces, options)
  local mesh = { vertices = {}, faces = {} }
  for i, face in ipairs(faces) do
    mesh.faces[i] = {}
    for corner, point in ipairs(face) do
      mesh.vertices[#mesh.vertices + 1] = point
      mesh.faces[i][corner] = #mesh.vertices
    end
  end
  for key, value in pairs(options or {}) do
    mesh[key] = value
  end
  return assert(prowl.zone.new(mesh))
end

function meshes.square(x1, y1, x2, y2) return { { x1, y1 }, { x2, y1 }, { x2, y2 }, { x1, y2 } } end

-- With y up. It rises from `low` at x1 to `high` at x2.
function meshes.slab(x1, z1, x2, z2, low, high)
  high = high or low
  return { { x1, low, z1 }, { x2, high, z1 }, { x2, high, z2 }, { x1, low, z2 } }
end

function meshes.floor(width, depth, options) return meshes.loose({ meshes.square(0, 0, width, depth) }, options) end

-- Floors at heights 0 and 3 over (0,0)-(10,10). A ramp leaves the lower, turns on a landing and meets the upper.
function meshes.storeys()
  local slab = meshes.slab
  return meshes.loose {
    slab(0, 0, 10, 10, 0),
    slab(0, 0, 10, 10, 3),
    slab(10, 0, 14, 3, 0, 1.5),
    slab(14, 0, 17, 10, 1.5),
    slab(10, 7, 14, 10, 3, 1.5),
  }
end

-- A box at any angle, as a flat list.
function meshes.crate(random, side, largest)
  local x, y = random.number(0, side), random.number(0, side)
  local width, depth = random.number(0.1, largest / 2), random.number(0.1, largest / 2)
  local cosine, sine = prowl.math.direction(random.number(0, 7))
  local outline = {}
  for i, corner in ipairs(meshes.square(-width, -depth, width, depth)) do
    outline[2 * i - 1] = x + corner[1] * cosine - corner[2] * sine
    outline[2 * i] = y + corner[1] * sine + corner[2] * cosine
  end
  return outline
end

-- The plan of a square of side 30, with boxes and walls without thickness.
function meshes.yard(random, boxes, walls)
  local plan = { walkable = { meshes.square(0, 0, 30, 30) }, obstacles = {}, walls = {} }
  for i = 1, boxes do
    plan.obstacles[i] = meshes.crate(random, 30, 6)
  end
  for i = 1, walls or 0 do
    local x, y = random.number(2, 28), random.number(2, 28)
    plan.walls[i] = { x, y, x + random.number(-8, 8), y + random.number(-8, 8) }
  end
  return plan
end

local function side_of(ax, ay, bx, by, x, y) return (bx - ax) * (y - ay) - (by - ay) * (x - ax) end

local function gap(ax, ay, bx, by, x, y)
  local dx, dy = bx - ax, by - ay
  local share = math.max(0, math.min(1, ((x - ax) * dx + (y - ay) * dy) / math.max(dx * dx + dy * dy, 1e-300)))
  return math.sqrt((ax + dx * share - x) ^ 2 + (ay + dy * share - y) ^ 2)
end

-- `walls` is a 2D zone's flat list, here and below.
function meshes.wall_distance(walls, x, y)
  local least = math.huge
  for i = 1, #walls, 4 do
    least = math.min(least, gap(walls[i], walls[i + 1], walls[i + 2], walls[i + 3], x, y))
  end
  return least
end

-- The share of a segment at which it first crosses a wall, or nil.
function meshes.first_crossing(walls, x1, y1, x2, y2)
  local first
  for i = 1, #walls, 4 do
    local ax, ay, bx, by = walls[i], walls[i + 1], walls[i + 2], walls[i + 3]
    local before, after = side_of(ax, ay, bx, by, x1, y1), side_of(ax, ay, bx, by, x2, y2)
    if before * after < 0 and side_of(x1, y1, x2, y2, ax, ay) * side_of(x1, y1, x2, y2, bx, by) < 0 then
      first = math.min(first or 1, before / (before - after))
    end
  end
  return first
end

-- How near a segment comes to any wall.
function meshes.margin(walls, x1, y1, x2, y2)
  if meshes.first_crossing(walls, x1, y1, x2, y2) then return 0 end
  local least = math.min(meshes.wall_distance(walls, x1, y1), meshes.wall_distance(walls, x2, y2))
  for i = 1, #walls, 4 do
    least = math.min(least, gap(x1, y1, x2, y2, walls[i], walls[i + 1]))
  end
  return least
end

function meshes.covers(triangles, x, y)
  for i = 1, #triangles, 6 do
    local ax, ay, bx, by, cx, cy = meshes.unpack(triangles, i, i + 5)
    local least = math.min(side_of(ax, ay, bx, by, x, y), side_of(bx, by, cx, cy, x, y), side_of(cx, cy, ax, ay, x, y))
    if least >= 0 then return true end
  end
  return false
end

-- Asserts the first results of a call, to a ten-thousandth.
function meshes.assert_point(expected, ...)
  for axis, coordinate in ipairs(expected) do
    assert.near(coordinate, select(axis, ...), 1e-4)
  end
end

return meshes
