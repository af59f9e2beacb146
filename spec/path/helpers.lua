-- What the path specs share.
local assert = require "luassert"
local maze = require "spec.path.maze"
local prowl = require "prowl"
local helpers = {}

-- A zone of rectangles, each { x1, y1, x2, y2 }, that loading joins where they touch.
function helpers.rectangles(list)
  local vertices, faces = {}, {}
  for i, r in ipairs(list) do
    for _, corner in ipairs { { r[1], r[2] }, { r[3], r[2] }, { r[3], r[4] }, { r[1], r[4] } } do
      vertices[#vertices + 1] = corner
    end
    faces[i] = { 4 * i - 3, 4 * i - 2, 4 * i - 1, 4 * i }
  end
  return assert(prowl.zone.new { vertices = vertices, faces = faces })
end

function helpers.zone_of(level) return assert(prowl.zone.new { vertices = level.vertices, faces = level.faces }) end

-- Two floors of one footprint, at heights 0 and 3, and a ramp that doubles back beside them.
function helpers.two_floors()
  local vertices, faces = {}, {}
  local function slab(x1, z1, x2, z2, low, high)
    local n = #vertices
    vertices[n + 1], vertices[n + 2] = { x1, low, z1 }, { x2, low, z1 }
    vertices[n + 3], vertices[n + 4] = { x2, high, z2 }, { x1, high, z2 }
    faces[#faces + 1] = { n + 1, n + 2, n + 3, n + 4 }
  end
  slab(0, 0, 10, 10, 0, 0)
  slab(0, 0, 10, 10, 3, 3)
  slab(10, 0, 12, 2, 0, 0)
  slab(10, 2, 12, 8, 0, 3)
  slab(10, 8, 12, 10, 3, 3)
  return assert(prowl.zone.new { vertices = vertices, faces = faces })
end

function helpers.assert_points(expected, path)
  local points = maze.waypoints(path)
  assert.equal(#expected, #points)
  for i, point in ipairs(expected) do
    for axis, coordinate in ipairs(point) do
      assert.near(coordinate, points[i][axis], 1e-9)
    end
  end
end

return helpers
