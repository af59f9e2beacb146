local helpers = require "spec.path.helpers"
local maze = require "spec.path.maze"
local prowl = require "prowl"
local assert_points, rectangles = helpers.assert_points, helpers.rectangles

local function outline(points)
  local face = {}
  for i = 1, #points do
    face[i] = i
  end
  return assert(prowl.zone.new { vertices = points, faces = { face } })
end

local function strip(profile)
  local vertices, faces = {}, {}
  for i, point in ipairs(profile) do
    vertices[2 * i - 1], vertices[2 * i] = { point[1], point[2], 0 }, { point[1], point[2], 2 }
    if i > 1 then faces[i - 1] = { 2 * i - 3, 2 * i - 1, 2 * i, 2 * i - 2 } end
  end
  return assert(prowl.zone.new { vertices = vertices, faces = faces })
end

for _, way in ipairs { "shortest", "prepared", "funnel" } do
  local function find(zone, from, to)
    if way == "prepared" then zone:prepare() end
    return assert(zone:find_path(from, to, { method = way == "funnel" and "funnel" or "shortest" }))
  end

  describe("a " .. way .. " path", function()
    it("is straight across unwelded vertices", function()
      local zone = rectangles { { 0, 0, 1, 1 }, { 1.000005, 0, 2, 1 } }
      assert_points({ { 0.5, 0.5 }, { 1.5, 0.2 } }, find(zone, { 0.5, 0.5 }, { 1.5, 0.2 }))
    end)

    it("goes round a ring of any winding", function()
      for _, flips in ipairs { { false, false }, { true, true }, { true, false } } do
        local vertices, faces = {}, {}
        for i = 0, 7 do
          local x, y = prowl.math.direction(i * math.pi / 4)
          local a, b = 2 * i + 1, 2 * ((i + 1) % 8) + 1
          vertices[a], vertices[a + 1] = { 5 * x, 5 * y }, { 10 * x, 10 * y }
          faces[i + 1] = flips[i % 2 + 1] and { b, b + 1, a + 1, a } or { a, a + 1, b + 1, b }
        end
        local path = find(assert(prowl.zone.new { vertices = vertices, faces = faces }), { 7.5, 0 }, { -7.5, 0 })
        assert.equal(5, #path)
        assert.near(18.278, path:length(), 1e-3)
      end
    end)

    it("passes a T-junction", function()
      local zone = rectangles { { 0, 0, 4, 4 }, { 4, 0, 8, 1 } }
      assert_points({ { 3, 3 }, { 4, 1 }, { 7, 0.5 } }, find(zone, { 3, 3 }, { 7, 0.5 }))
    end)

    it("starts and ends on vertices", function()
      local zone =
        outline { { 262, 0 }, { 262, 182 }, { 0, 182 }, { 0, 47 }, { 43, 47 }, { 43, 122 }, { 172, 122 }, { 172, 0 } }
      local path = find(zone, { 0, 47 }, { 262, 0 })
      assert_points({ { 0, 47 }, { 43, 122 }, { 172, 122 }, { 262, 0 } }, path)
      assert.near(367.057, path:length(), 1e-3)
    end)

    it("takes the ramp between stacked floors", function()
      local zone = helpers.two_floors()
      local path = find(zone, { 5, 0, 5 }, { 5, 3, 5 })
      assert_points({ { 5, 0, 5 }, { 10, 0, 2 }, { 10, 3, 8 }, { 5, 3, 5 } }, path)
      assert.is_false(zone:can_walk(5, 0, 5, 5, 3, 5))
    end)

    it("turns at the first portal, both ways", function()
      local zone = rectangles { { 0, 0, 4, 1 }, { 3, 1, 4, 4 } }
      assert_points({ { 2.5, 0.9 }, { 3, 1 }, { 3.1, 3 } }, find(zone, { 2.5, 0.9 }, { 3.1, 3 }))
      assert_points({ { 3.1, 3 }, { 3, 1 }, { 2.5, 0.9 } }, find(zone, { 3.1, 3 }, { 2.5, 0.9 }))
    end)

    it("has no points at collinear portals", function()
      local zone = rectangles { { 0, 0, 1, 1 }, { 1, 0, 2, 1 }, { 2, 0, 3, 1 }, { 3, 0, 4, 1 }, { 4, 0, 5, 1 } }
      assert_points({ { 0, 0 }, { 5, 0 } }, find(zone, { 0, 0 }, { 5, 0 }))
      assert_points({ { 1, 0.5 }, { 5, 0.5 } }, find(zone, { 1, 0.5 }, { 5, 0.5 }))
    end)

    it("has a point wherever the slope changes, and nowhere else", function()
      local path = find(strip { { 0, 0 }, { 2, 0 }, { 3, 1 }, { 4, 2 }, { 6, 2 } }, { 1, 0, 1 }, { 5, 2, 1 })
      assert_points({ { 1, 0, 1 }, { 2, 0, 1 }, { 4, 2, 1 }, { 5, 2, 1 } }, path)
      assert.near(4, path:length(), 1e-9)
      assert.near(4.828, path:surface_length(), 1e-3)
    end)

    it("climbs a vertical step where it stands", function()
      local path = find(strip { { 0, 0 }, { 2, 0 }, { 2, 0.2 }, { 4, 0.2 } }, { 1, 0, 1 }, { 3, 0.2, 1 })
      assert_points({ { 1, 0, 1 }, { 2, 0, 1 }, { 2, 0.2, 1 }, { 3, 0.2, 1 } }, path)
    end)

    it(
      "has two points when it goes nowhere",
      function() assert_points({ { 1, 1 }, { 1, 1 } }, find(rectangles { { 0, 0, 4, 4 } }, { 1, 1 }, { 1, 1 })) end
    )

    it("uses the piece that joins its ends, where two touch", function()
      local zone = rectangles { { 0, 0, 1, 1 }, { 1, 1, 2, 2 } }
      assert_points({ { 1, 1 }, { 0.5, 0.2 } }, find(zone, { 1, 1 }, { 0.5, 0.2 }))
      assert_points({ { 1.5, 1.2 }, { 1, 1 } }, find(zone, { 1.5, 1.2 }, { 1, 1 }))
      assert.is_false(zone:reachable(0.5, 0.5, 1.5, 1.5))
    end)

    it("is the same far from the origin", function()
      local far = 500000
      local zone = rectangles { { far, far, far + 4, far + 1 }, { far + 3, far + 1, far + 4, far + 4 } }
      local from, to = { far + 2.5, far + 0.9 }, { far + 3.1, far + 3 }
      assert_points({ from, { far + 3, far + 1 }, to }, find(zone, from, to))
    end)
  end)
end

describe("the shortest path", function()
  it("takes the right corridor, however the floor is cut", function()
    for _, cuts in ipairs {
      { { 0, 0, 100, 48 }, { 0, 60, 100, 100 }, { 0, 48, 45, 60 }, { 55, 48, 100, 60 } },
      { { 0, 0, 45, 100 }, { 55, 0, 100, 100 }, { 45, 0, 55, 48 }, { 45, 60, 55, 100 } },
      { { 0, 0, 55, 48 }, { 55, 0, 100, 60 }, { 45, 60, 100, 100 }, { 0, 48, 45, 100 } },
    } do
      local zone = rectangles(cuts)
      for _ = 1, 2 do
        local path = assert(zone:find_path(40, 50, 60, 50))
        assert_points({ { 40, 50 }, { 45, 48 }, { 55, 48 }, { 60, 50 } }, path)
        assert.near(20.770, path:length(), 1e-3)
        zone:prepare()
      end
    end
  end)

  it("runs the whole of a strip of 300,000 triangles, turning at every corner", function()
    local vertices, faces, last = {}, {}, 150000
    for x = 0, last do
      local y = x % 2 * 2
      vertices[2 * x + 1], vertices[2 * x + 2] = { x, y }, { x, y + 1 }
      if x > 0 then faces[x] = { 2 * x - 1, 2 * x + 1, 2 * x + 2, 2 * x } end
    end
    local zone = assert(prowl.zone.new { vertices = vertices, faces = faces, weld = 0 })
    assert.equal(300000, zone:info().polygons)
    for _, method in ipairs { "shortest", "funnel" } do
      local path = assert(zone:find_path(0, 1, last, 1, { method = method }))
      assert.equal(last + 1, #path)
      assert.near(last * maze.distance({ 0, 0 }, { 1, 1 }), path:length(), 1e-4)
    end
  end)
end)
