local helpers = require "spec.path.helpers"
local maze = require "spec.path.maze"
local seeded = require "spec.support.random"

local function length(zone, trip, options)
  local path, reason = zone:find_path(trip[1], trip[2], options)
  return path and path:length() or reason
end

local function assert_same_length(expected, got)
  if type(expected) == "string" or type(got) == "string" then return assert.equal(expected, got) end
  assert(math.abs(expected - got) < 1e-7, expected .. " is not " .. got)
end

describe("paths in a zone that changes", function()
  for seed = 8, 7 + (tonumber(os.getenv "PROWL_SEEDS") or 4) do
    it("are those of a zone that has never searched, with any index or none, seed " .. seed, function()
      local random = seeded(seed)
      local level = maze.new(random, 14, 0.15, seed % 2 == 0)
      local options = { clearance = seed % 4 < 2 and 0 or 0.12 }
      local zones = { helpers.zone_of(level), helpers.zone_of(level):prepare(options), helpers.zone_of(level) }
      local crates, trips = {}, {}
      for i = 1, 25 do
        trips[i] = { { zones[1]:random_point() }, { zones[1]:random_point() } }
      end
      local field = zones[1]:field(trips[1][1], options)
      for round = 1, 10 do
        local id, fresh = random.integer(1, 6), helpers.zone_of(level)
        local crate =
          { x = random.number(0, 13), y = random.number(0, 13), width = random.number(0.3, 3), height = 0.8 }
        crates[id] = random.chance(0.8) and crate or nil
        for _, zone in ipairs(zones) do
          if zone:get(id) then zone:get(id):remove() end
          if crates[id] then zone:add_obstacle(crate, { id = id }) end
        end
        for other = 1, 6 do
          if crates[other] then fresh:add_obstacle(crates[other]) end
        end
        if round % 3 == 1 then assert.is_true((zones[3]:prepare(options):is_prepared(options))) end
        for _, trip in ipairs(trips) do
          local expected = length(fresh, trip, options)
          for _, zone in ipairs(zones) do
            assert_same_length(expected, length(zone, trip, options))
          end
          local from_goal = length(fresh, { trips[1][1], trip[2] }, options)
          if field and type(from_goal) == "number" then assert_same_length(from_goal, field:distance(trip[2])) end
        end
      end
    end)
  end

  it("come from an index that the background renews #threads", function()
    local zone = helpers.rectangles { { 0, 0, 20, 10 } }
    local crate = zone:prepare({ background = true }):add_obstacle { x = 9, y = 2, width = 2, height = 6 }
    for x = 4, 16 do
      crate:move_to(x, 5)
      local expected = maze.distance({ 0, 0 }, { x - 1, 3 }) + 2 + maze.distance({ x + 1, 3 }, { 20, 0 })
      assert.near(expected, zone:find_path(0, 5, 20, 5):length(), 1e-9)
      assert.is_true((zone:sync():is_prepared()))
      assert.near(expected, zone:find_path(0, 5, 20, 5):length(), 1e-9)
    end
  end)

  it("are found by a job that the zone changes under at every step", function()
    local level = maze.new(seeded(3), 30, 0.15, true)
    local zone = helpers.zone_of(level)
    local crate, to = zone:add_obstacle { x = 10, y = 10, width = 3, height = 3 }, { zone:nearest(29, 29) }
    local job, steps = zone:start_search({ 0.5, 0.5 }, to, { partial = true }), 0
    repeat
      steps = steps + 1
      crate:move_to(10 + steps % 5, 11 + steps % 7)
    until job:step(1)
    assert.is_true(steps > 10 and steps < 60, steps) -- in no one step, and in far fewer than its budgets would pay for
    assert.same(zone:find_path({ 0.5, 0.5 }, to, { partial = true }):coordinates(), job:result():coordinates())
  end)

  it("are found a little at a time over weighted ground, though a crate moves at every step", function()
    local zone, options =
      helpers.zone_of(maze.new(seeded(3), 30, 0.15, true)), { costs = { road = 0.5 }, partial = true }
    zone:add_area("road", { x = 5, y = 12, width = 20, height = 2 })
    local crate, to = zone:add_obstacle { x = 27, y = 1, width = 1, height = 1 }, { zone:nearest(29, 29) }
    local job, steps = zone:start_search({ 0.5, 0.5 }, to, options), 0
    repeat
      steps = steps + 1
      crate:move_to(27.5, 1.5 + steps % 2)
    until job:step(100)
    assert.is_true(steps > 10, steps)
    assert.same(zone:find_path({ 0.5, 0.5 }, to, options):coordinates(), job:result():coordinates())
  end)

  it("go on in a copy of weighted ground, whatever happens meanwhile where they have got to", function()
    local zone, options = helpers.rectangles { { 0, 0, 60, 60 } }, { costs = { road = 0.5 } }
    local random = seeded(1)
    for _ = 1, 60 do
      zone:add_obstacle { x = random.number(2, 57), y = random.number(2, 57), width = 1, height = 1 }
    end
    zone:add_area("road", { x = 5, y = 28, width = 50, height = 2 })
    local expected = zone:find_path(1, 1, 59, 59, options):coordinates()
    local job, steps = zone:start_search(1, 1, 59, 59, options), 0
    repeat
      steps = steps + 1
      zone:add_obstacle({ x = 0, y = 0, width = 60, height = 5 + steps % 50 }):remove() -- renumbers the mesh
    until job:step(50)
    assert.is_true(steps > 10, steps)
    assert.same(expected, job:result():coordinates())
  end)

  it("keep out of a forbidden area exactly", function()
    local zone = helpers.rectangles { { 0, 0, 100, 100 } }
    local options = { costs = { water = false } }
    assert.equal(2, #zone:prepare(options):find_path(40, 50, 60, 50, options))
    zone:add_area("water", { x = 45, y = 48, width = 10, height = 12 })
    helpers.assert_points({ { 40, 50 }, { 45, 48 }, { 55, 48 }, { 60, 50 } }, zone:find_path(40, 50, 60, 50, options))
    assert.equal(2, #zone:find_path(40, 50, 60, 50))
  end)
end)
