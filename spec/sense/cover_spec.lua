local boxes = require "spec.sense.boxes"
local corpus = require "spec.support.corpus"
local garbage = require "spec.support.garbage"
local levels = require "spec.support.levels"
local oracle = require "spec.sense.oracle"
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
      local fog, body = seed % 2 == 0 and scene.fog or nil, { radius = zone:info().inset }
      local function is_seen(point)
        return zone:can_see(threats[1], point, body) or zone:can_see(threats[2], point, body)
      end
      local path =
        assert(zone:find_cover(from, threats, { range = 15, spacing = seed % 3 == 0 and 0.4 or nil, fog = fog }))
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
      assert.is_false(scene.zone:can_see(scene:point "T", path:at(distance)))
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

  it("finds the nearest cover on a map of any size, however small the cover is", function()
    for _, size in ipairs { 40, 1000, 100000 } do
      local way = assert(boxes.field(size, size, { boxes.rectangle(12, 9, 14, 11) }):find_cover(10, 12, { { 4, 10 } }))
      assert.is_true(way:length() < 4.5, size .. ": " .. way:length())
    end
    local zone = boxes.field(1000, 1000, { boxes.rectangle(300, 420, 301, 421) }, 0.3)
    assert.near(502, assert(zone:find_cover(10, 12, { { 4, 10 } })):length(), 2)
    zone:add_concealment { x = 100, y = 12, radius = 1 }
    assert.near(90, assert(zone:find_cover(10, 12, { { 4, 100 } })):length(), 1)
  end)

  it("hides the whole body, standing or crouched", function()
    local threats = { { 5, 0, 5 } }
    assert.is_nil(boxes.bake({ boxes.FLOOR, { 10, 0, 4, 10.6, 0.6, 6 } }):find_cover(12, 0, 8, threats))
    local zone = boxes.bake { boxes.FLOOR, { 10, 0, 4, 10.6, 1.5, 6 } }
    assert.is_nil(zone:find_cover(12, 0, 8, threats))
    local way = assert(zone:find_cover(12, 0, 8, threats, { height = 1 }))
    assert.is_true(way:length() < 3)
    assert.equal(0, zone:exposure(threats[1], { way:point(#way) }, { eye_height = 1.6, height = 1, radius = 0.3 }))
    assert.is_nil(zone:find_cover(12, 0, 8, threats, { height = 1, eye_height = 9 }))
    local post = boxes.field(20, 10, { boxes.rectangle(10, 4.95, 10.1, 5.05) })
    assert.is_truthy(post:find_cover(12, 8, { { 5, 5 } }))
    assert.is_nil(post:find_cover(12, 8, { { 5, 5 } }, { radius = 0.3 }))
  end)

  it("gives no spot on Recast's nav_test that a ray finds exposed", function()
    if not corpus.present then return pending "PROWL_CORPUS is not set" end
    local level = oracle.read_obj(corpus.path "levels/recast-nav_test.obj")
    local zone, found = assert(prowl.zone.bake(level, boxes.AGENT)), 0
    local judge = oracle.judge(level)
    for seed = 1, 120 do
      local from = { zone:random_point { seed = seed } }
      local threat = { zone:random_point { seed = -seed, near = from, radius = 10 } }
      local way = zone:find_cover(from, { threat })
      found = found + (way and 1 or 0)
      if way then assert.is_false(judge({ threat[1], threat[2] + 1.6, threat[3] }, { way:point(#way) })) end
    end
    assert.is_true(found > 90)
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
