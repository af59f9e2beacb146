local garbage = require "spec.support.garbage"
local levels = require "spec.support.levels"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local testing = require "prowl.testing"

describe("zone:find_cover", function()
  it("gives a walkable way to a hidden spot, about as near as sampling finds", function()
    local scene = testing.scene(levels.house)
    local zone, found = scene.zone, 0
    for seed = 1, 30 do
      local from, threats = { zone:random_point { seed = seed } }, {}
      for i = 1, 2 do
        threats[i] = { zone:random_point { near = from, radius = 5, seed = seed * 3 + i } }
      end
      local fog = seed % 2 == 0 and scene.fog or nil
      local function is_seen(point)
        if fog then return fog:line_of_sight(threats[1], point) or fog:line_of_sight(threats[2], point) end
        return zone:can_walk(threats[1], point) or zone:can_walk(threats[2], point)
      end
      local path = assert(zone:find_cover(from, threats, { range = 15, spacing = 0.4, fog = fog }))
      assert.same(from, { path:point(1) })
      assert.is_false(is_seen { path:point(#path) })
      for i = 2, #path do
        assert.is_true(zone:can_walk({ path:point(i - 1) }, path:point(i)))
      end
      local nearest = math.huge
      for sample = 1, 600 do
        local point = { zone:random_point { seed = sample } }
        if math.abs(point[1] - from[1]) + math.abs(point[2] - from[2]) < nearest and not is_seen(point) then
          nearest = math.min(nearest, zone:find_path(from, point):length())
        end
      end
      found = found + (path:length() <= nearest + 2 and 1 or 0)
    end
    assert.is_true(found >= 28)
  end)

  it("takes a longer way that keeps out of sight", function()
    local scene = testing.scene [[
      #########################
      #..........T............#
      #.......................#
      #.a#...............#....#
      #..#################..b.#
      #.......................#
      #########################
    ]]
    local options = { fog = scene.fog, taken = { { 2, 4 }, { 8, 5 }, { 14, 5 } }, apart = 5, spacing = 0.5 }
    local path = assert(scene.zone:find_cover(2.5, 3.9, { scene:point "T" }, options))
    assert.is_true(path:point(#path) > 18)
    for distance = 2, path:length(), 0.25 do
      assert.is_false(scene.fog:line_of_sight(scene:point "T", path:at(distance)))
    end
  end)

  it("gets through a door narrower than its spacing, unless the body or an obstacle forbids", function()
    local scene = testing.scene(levels.rooms)
    local zone, threats = scene.zone, { scene:point "g" }
    for range = 14, 30, 2 do
      local path = assert(zone:find_cover(scene:point "a", threats, { range = range, spacing = 1.3 }))
      assert.is_true(path:point(#path) > 10)
    end
    assert.same({ nil, "no_cover" }, { zone:find_cover(scene:point "a", threats, { range = 5 }) })
    assert.same({ nil, "no_cover" }, { zone:find_cover(3, 3, threats, { clearance = 0.4, fog = scene.fog }) })
    zone:add_obstacle { x = 10, y = 6, width = 1, height = 1 }
    assert.same({ nil, "no_cover" }, { zone:find_cover(scene:point "a", threats, { fog = scene.fog }) })
  end)

  it("tells floors apart", function()
    local zone = assert(prowl.zone.load "data/keep.obj")
    local path = assert(zone:find_cover(42.5, 3, 8, { { 42.5, 0, 9 } }, { range = 10 }))
    assert.equal(0, path:length())
  end)

  it("reuses a path, and refuses misuse", function()
    local zone, threats = testing.scene(levels.rooms).zone, { { 4, 4 } }
    local options = { into = zone:find_cover(2, 2, threats) }
    assert.equal(0, garbage(function() zone:find_cover(2, 2, threats, options) end, 5))
    assert.same({ nil, "start_off_mesh" }, { zone:find_cover(99, 99, threats) })
    assert.is_nil(zone:find_cover(2, 2, threats, { range = 1e-15, spacing = 1e15, distance = 1e15 }))
    raises("'threats' must be", function() zone:find_cover(2, 2, { 4, 4 }) end)
    raises("'apart' must be", function() zone:find_cover(2, 2, threats, { taken = threats }) end)
    raises("'fog' must be a Fog", function() zone:find_cover(2, 2, threats, { fog = zone }) end)
  end)
end)
