local helpers = require "spec.path.helpers"
local maze = require "spec.path.maze"
local seeded = require "spec.support.random"

local function cost_of(path, costs)
  local points, sum = maze.waypoints(path), 0
  for i = 2, #points do
    local link = path:link(i - 1)
    sum = sum + (link and costs[link] or maze.distance(points[i - 1], points[i]))
  end
  return sum
end

describe("paths with links", function()
  for seed = 1, tonumber(os.getenv "PROWL_SEEDS") or 10 do
    it("cost what the oracle's do, seed " .. seed, function()
      local random = seeded(seed)
      local level = maze.new(random, 8, 0.38, seed % 2 == 0)
      local zone, points, links, costs = helpers.zone_of(level), maze.points(level, random, 14), {}, {}
      for _ = 1, random.integer(1, 6) do
        local link = { from = random.pick(points), to = random.pick(points), both_ways = random.chance(0.5) }
        link.cost = maze.distance(link.from, link.to) * random.pick { 0, 0.3, 1, 2 } + 0.125
        local handle = assert(zone:add_link(link))
        if random.chance(0.8) then
          links[#links + 1], costs[handle] = link, link.cost
        else
          handle:set_enabled(false)
        end
      end
      local cheapest = maze.oracle(level, points, links)
      for _ = 1, 2 do
        for _, to in ipairs(points) do
          local field = assert(zone:field(to))
          for _, from in ipairs(points) do
            local path, expected = zone:find_path(from, to), cheapest(from, to)
            assert((path ~= nil) == (expected < math.huge) and zone:reachable(from, to) == (path ~= nil))
            assert((zone:find_path(from, to, { method = "funnel" }) ~= nil) == (path ~= nil))
            assert(not path or math.abs(cost_of(path, costs) - expected) < 1e-3, "not the cheapest")
            assert(not path or math.abs(field:distance(from) - expected) < 1e-3, "the field differs")
          end
        end
        zone:prepare()
      end
    end)
  end

  it("cost what a field's do among more teleporters than a search lists", function()
    local random = seeded(3)
    local level = maze.new(random, 30, 0.2, true)
    local zone, costs = helpers.zone_of(level), {}
    local function point() return { zone:random_point { seed = random.integer(1, 1e6) } } end
    for round = 1, 4 do
      for _ = 1, 60 do
        local link = { from = point(), to = point(), cost = random.number(0, 6), both_ways = random.chance(0.5) }
        costs[assert(zone:add_link(link))] = link.cost
      end
      if round == 2 then zone:prepare() end
      local to = point()
      local field = assert(zone:field(to))
      for _ = 1, 40 do
        local from = point()
        local path = zone:find_path(from, to)
        assert.near(field:distance(from) or -1, path and cost_of(path, costs) or -1, 1e-6)
      end
    end
  end)

  it("take a cheap teleporter that lies away from the goal, unless its kind is dear or forbidden", function()
    local zone = helpers.rectangles { { 0, 0, 100, 10 } }
    local link = zone:add_link { from = { 5, 5 }, to = { 95, 5 }, cost = 2, kind = "teleporter", both_ways = false }
    local path = assert(zone:prepare():find_path(20, 5, 90, 5))
    helpers.assert_points({ { 20, 5 }, { 5, 5 }, { 95, 5 }, { 90, 5 } }, path)
    assert.same({ nil, link }, { path:link(1), path:link(2), path:link(3) })
    assert.equal(2, #zone:find_path(90, 5, 20, 5))
    assert.equal(2, #zone:find_path(20, 5, 90, 5, { costs = { teleporter = false } }))
    assert.equal(2, #zone:find_path(20, 5, 90, 5, { costs = { teleporter = 30 } }))
    local field = assert(zone:field { 90, 5 })
    assert.equal(link, field:link(20, 5))
    assert.same({ -1, 0 }, { field:direction(20, 5) })
    assert.same({ 1, 0 }, { field:direction(5, 5) })
    link:remove()
    assert.is_nil(path:link(2))
    assert.equal(70, field:distance(20, 5))
  end)

  it("weigh links against dear ground", function()
    local zone = helpers.rectangles { { 0, 0, 100, 10 } }
    zone:add_area("mud", { x = 40, y = 0, width = 20, height = 10 })
    local link = zone:add_link { from = { 38, 9 }, to = { 62, 9 }, cost = 40 }
    assert.equal(2, #zone:find_path(10, 5, 90, 5, { costs = { mud = 1.5 } }))
    local path = assert(zone:find_path(10, 5, 90, 5, { costs = { mud = 3 } }))
    helpers.assert_points({ { 10, 5 }, { 38, 9 }, { 62, 9 }, { 90, 5 } }, path)
    assert.equal(link, path:link(2))
  end)

  it("count a ladder's height, and so take the ramp when that is shorter", function()
    local zone = helpers.two_floors()
    local ladder = zone:add_link { from = { 9, 0, 1 }, to = { 9, 3, 1 } }
    local path = assert(zone:find_path(8, 0, 1, 8, 3, 1))
    assert.equal(ladder, path:link(2))
    assert.same({ 2, 5 }, { path:length(), path:surface_length() })
    assert.near(5, zone:field({ 8, 3, 1 }):distance(8, 0, 1), 1e-9)
    -- Seen from above, the way by the ladder is the shorter.
    assert.is_nil(zone:find_path(9.5, 0, 1.5, 9, 3, 9):link(2))
  end)

  it("drop one way between floors, and go as near as links allow", function()
    local zone = helpers.two_floors()
    zone:add_link { from = { 1, 3, 1 }, to = { 1, 0, 1 }, cost = 1, both_ways = false }
    helpers.assert_points({ { 2, 3, 1 }, { 1, 3, 1 }, { 1, 0, 1 }, { 1, 0, 3 } }, zone:find_path(2, 3, 1, 1, 0, 3))
    assert.is_true(zone:find_path(1, 0, 3, 2, 3, 1):length() > 20)

    local islands = helpers.rectangles { { 0, 0, 2, 2 }, { 4, 0, 6, 2 }, { 8, 0, 10, 2 } }
    islands:add_link { from = { 1, 1 }, to = { 5, 1 } }
    local path = assert(islands:find_path(0.5, 1, 9, 1, { partial = true }))
    assert.near(6, path:point(#path), 1e-3)
  end)
end)
