local helpers = require "spec.path.helpers"
local maze = require "spec.path.maze"
local raises = require "spec.support.raises"
local seeded = require "spec.support.random"

describe("zone:field", function()
  for seed = 1, 6 do
    it("has the oracle's distance to the nearest goal, and leads there, seed " .. seed, function()
      local random = seeded(seed)
      local level = maze.new(random, 9, 0.25, seed % 2 == 0)
      local points = maze.points(level, random, 30)
      local shortest, goals = maze.oracle(level, points), { points[1], points[2], points[3] }
      local field = assert(helpers.zone_of(level):field(goals))
      for _, point in ipairs(points) do
        local expected = math.min(shortest(goals[1], point), shortest(goals[2], point), shortest(goals[3], point))
        if expected == math.huge then
          assert.same({ nil, "unreachable" }, { field:distance(point) })
        elseif expected == 0 then
          assert.same({ 0, 0, 0 }, { field:distance(point), field:direction(point) })
        else
          local x, y = field:direction(point)
          assert.near(expected, field:distance(point), 1e-9)
          assert.near(expected - 0.01, field:distance(point[1] + x / 100, point[2] + y / 100), 1e-4)
        end
      end
    end)
  end

  it("tells floors apart, and points along the ground", function()
    local field = assert(helpers.two_floors():field { 5, 3, 5 })
    assert.near(2, field:distance(3, 3, 5), 1e-9)
    assert.near(6 + 2 * math.sqrt(34), field:distance(5, 0, 5), 1e-9)
    assert.same({ 1, 0, 0 }, { field:direction(5, 0, 2) })
  end)

  it("says when a point or every goal is off the mesh", function()
    local zone = helpers.rectangles { { 0, 0, 4, 4 } }
    assert.same({ nil, "goal_off_mesh" }, { zone:field { { 9, 9 } } })
    assert.same({ nil, "off_mesh" }, { zone:field({ { 9, 9 }, { 1, 1 } }):direction(9, 9) })
    raises("'goals' must hold at least one point", function() zone:field {} end)
    raises("'goals[2]' must be a point of 2 coordinates", function() zone:field { { 1, 1 }, { 1 } } end)
  end)
end)
