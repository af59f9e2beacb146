local helpers = require "spec.path.helpers"
local maze = require "spec.path.maze"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local SEEDS = tonumber(os.getenv "PROWL_SEEDS") or 1

local function square(x, y, side) return { x = x, y = y, width = side, height = side } end

-- Each gives a function that makes the same zone again, about 24 units wide.
local KINDS = {}

KINDS[1] = function(random) -- a maze, where many ways tie
  local level = maze.new(random, 24, 0.25, false)
  return function() return helpers.zone_of(level) end
end

KINDS[2] = function(random) -- rooms, with walls without thickness and doorways
  local walls = {}
  for a = 4, 20, 4 do
    for b = 0, 20, 4 do
      local gap = b + random.integer(0, 3)
      for _, span in ipairs { { b, gap }, { gap + 1, b + 4 } } do
        if span[1] < span[2] then
          walls[#walls + 1], walls[#walls + 2] = { a, span[1], a, span[2] }, { span[1], a, span[2], a }
        end
      end
    end
  end
  return function() return assert(prowl.zone.from_shapes { walkable = { square(0, 0, 24) }, walls = walls }) end
end

KINDS[3] = function(random) -- an open field of pillars
  local pillars = {}
  for i = 1, 50 do
    pillars[i] = square(random.number(1, 22), random.number(1, 22), random.number(0.2, 1))
  end
  return function() return assert(prowl.zone.from_shapes { walkable = { square(0, 0, 24) }, obstacles = pillars }) end
end

KINDS[4] = function(random) -- long thin triangles between fences, far from the origin
  local fences = {}
  for i = 1, 40 do
    local x, y = 1e5 + random.number(0, 12), i * 0.58
    fences[i] = { x, y, x + random.number(6, 12), y + random.number(0, 0.3), x, y + 0.02 }
  end
  return function() return assert(prowl.zone.from_shapes { walkable = { square(1e5, 0, 24) }, obstacles = fences }) end
end

-- All that a game can see of a search: its points to the last bit, and the step at which it ends.
local function outcome(zone, from, to, options)
  local job, words = zone:start_search(from, to, options), { 0 }
  while not job:step(40) do
    words[1] = words[1] + 1
  end
  local path, reason = job:result()
  for i, coordinate in ipairs(path and path:coordinates() or {}) do
    words[i + 1] = ("%.17g"):format(coordinate)
  end
  return reason or table.concat(words, " ")
end

describe("how far a zone has sped itself up", function()
  for number = 1, #KINDS * SEEDS do
    it("shows in no result, level " .. number, function()
      local random = seeded(number)
      local make = KINDS[(number - 1) % #KINDS + 1](random)
      local body = { clearance = random.chance(0.3) and 0.1 or 0 }
      local options = { clearance = body.clearance, partial = true, costs = { road = 0.4, mud = 2 } }
      local zones = { make(), make():prepare(body), make() }
      local function point() return { zones[1]:random_point { seed = random.integer(1, 1e6) } } end
      local poses, links, areas, preparing = {}, {}, {}, zones[3]:start_prepare(body)
      local function furnish(zone)
        for id, pose in ipairs(poses) do
          local crate = zone:get(id) or zone:add_obstacle(square(0, 0, 1.2), { id = id })
          crate:move_to(pose[1], pose[2], pose[3])
        end
        for i, link in ipairs(links) do
          if not zone:get("link " .. i) then zone:add_link(link) end
        end
        for i, area in ipairs(areas) do
          if not zone:get("area " .. i) then zone:add_area(i == 1 and "road" or "mud", area, { id = "area " .. i }) end
        end
        zone:find_paths({}, options) -- cuts the whole clearance
        return zone
      end
      for round = 1, 10 do
        for _, pose in ipairs(poses) do
          pose[1] = pose[1] + random.pick { 0, 0.02, -0.3 }
        end
        if round > 1 then
          poses[#poses + 1] = point()
          poses[#poses][3] = random.pick { 0, 0.5 }
        end
        if round == 6 or round == 8 then
          links[#links + 1] = { from = point(), to = point(), cost = random.number(1, 20), id = "link " .. #links + 1 }
        end
        if round == 7 or round == 10 then
          local corner = point()
          areas[#areas + 1] = { x = corner[1], y = corner[2], width = random.number(1, 7), height = 2 }
        end
        preparing:step(3000)
        local fresh = furnish(make())
        for _, zone in ipairs(zones) do
          furnish(zone)
        end
        for _ = 1, 20 do
          local from, to = point(), point()
          local expected = outcome(fresh, from, to, options)
          for _, zone in ipairs(zones) do
            local found = outcome(zone, from, to, options)
            assert(found == expected, ("round %d: %s is not %s"):format(round, found, expected))
          end
        end
      end
    end)
  end
end)

describe("the way that a search goes about it", function()
  -- A zone's first search looks from its goal and caches tangents. One that has found its ground open goes by cones.
  for seed = 1, 2 * SEEDS do
    it("shows in no result, where corners and ends are all in line, seed " .. seed, function()
      local random = seeded(seed)
      local level = maze.new(random, 22, seed % 4 == 0 and 0.12 or 0.04, false)
      local links, areas = {}, {}
      local function point() return { random.integer(0, 44) / 2, random.integer(0, 44) / 2 } end
      for i = 1, seed % 3 do
        links[i] = { from = point(), to = point(), cost = random.integer(1, 20) }
      end
      for i = 1, seed % 2 * random.integer(1, 4) do
        local corner = point()
        areas[i] = { x = corner[1], y = corner[2], width = random.integer(1, 8), height = random.integer(1, 3) }
      end
      local function make(is_prepared)
        local zone = helpers.zone_of(level)
        for i, link in ipairs(links) do
          if i == 2 and is_prepared then zone:prepare() end -- so that one link is newer than the index
          zone:add_link(link)
        end
        for i, area in ipairs(areas) do
          zone:add_area(i % 2 == seed % 4 % 3 and "road" or "mud", area)
        end
        return is_prepared and zone:prepare() or zone
      end
      local used, prepared, options = make(), make(true), { costs = { road = 0.5, mud = 3 } }
      for trip = 1, 60 do
        local from, to = point(), point()
        if trip % 2 == 0 then to = { from[1] + random.integer(-4, 4), from[2] + random.integer(-4, 4) } end
        local expected = outcome(make(), from, to, options)
        assert.equal(expected, outcome(used, from, to, options))
        assert.equal(expected, outcome(prepared, from, to, options))
      end
    end)
  end
end)

describe("a clearance that is cut only where searches need it", function()
  for seed = 1, 2 * SEEDS do
    it("gives the paths of one that is whole, seed " .. seed, function()
      local random = seeded(seed)
      local level = maze.new(random, 36, seed % 2 == 0 and 0.2 or 0.36, true)
      local whole, options = helpers.zone_of(level), { clearance = 0.27 }
      whole:find_paths({}, options)
      for _ = 1, 12 do
        local zone, from = helpers.zone_of(level), { whole:random_point { seed = random.integer(1, 1e6) } }
        for _ = 1, 4 do
          local to = { from[1] + random.number(-4, 4), from[2] + random.number(-4, 4) }
          options.partial = random.chance(0.7)
          assert.equal(whole:reachable(from, to, options), zone:reachable(from, to, options))
          local expected, path = { whole:find_path(from, to, options) }, { zone:find_path(from, to, options) }
          assert.same(expected[2] or expected[1]:coordinates(), path[2] or path[1]:coordinates())
        end
      end
    end)
  end

  it("is not cut far for a goal that is walled in, or in a wall", function()
    local blocks = { { x = 8, y = 8, width = 4, height = 4, holes = { { 9, 9, 11, 9, 11, 11, 9, 11 } } } }
    for i = 0, 899 do
      blocks[i + 2] = square(20 + i % 30 * 6, math.floor(i / 30) * 6 + 3, 2)
    end
    local zone = assert(prowl.zone.from_shapes { walkable = { square(0, 0, 200) }, obstacles = blocks })
    local options = { clearance = 0.3, partial = true }
    assert.is_false(zone:reachable(4, 10, 10, 10, options))
    assert.is_true(zone:find_path(4, 10, 9.5, 10, options):is_partial())
    assert.near(3.7, zone:find_path(4, 10, 8.4, 10, options):length(), 0.01)
    assert.is_true(zone:stats().clearance.count < zone:info().polygons)
  end)
end)

describe("the funnel", function()
  it("is never a fifth too long, even among long thin triangles", function()
    local zone = KINDS[4](seeded(1))()
    for seed = 1, 300 do
      local from, to = { zone:random_point { seed = seed } }, { zone:random_point { seed = -seed } }
      local shortest = zone:find_path(from, to)
      assert(not shortest or zone:find_path(from, to, { method = "funnel" }):length() < 1.2 * shortest:length())
    end
  end)
end)

describe("a zone that is never prepared", function()
  local function play(zone, count)
    for _ = 1, count do
      zone:find_path({ zone:random_point() }, { zone:random_point() })
    end
  end

  it("builds nothing for a few searches, and its whole index for many", function()
    local zone = KINDS[1](seeded(1))()
    play(zone, 3)
    assert.equal(0, zone:stats().indexing.count)
    for _ = 1, 100 do
      if not zone:is_prepared() then play(zone, 100) end
    end
    assert.is_true((zone:is_prepared()))
    assert.is_true(zone:stats().indexing.count > 0 and zone:stats().search.count > 100)
  end)

  it("stays small on open ground, where every corner sees every other", function()
    local pillars, random = {}, seeded(2)
    for i = 1, 700 do
      pillars[i] = square(random.number(0, 999), random.number(0, 999), 0.5)
    end
    local zone = assert(prowl.zone.from_shapes { walkable = { square(0, 0, 1000) }, obstacles = pillars })
    play(zone, 300)
    assert.same({ false, 1 }, { zone:prepare():is_prepared() })
    assert.is_true(zone:info().bytes < 8e6, zone:info().bytes)
  end)
end)
