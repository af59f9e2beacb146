local garbage = require "spec.support.garbage"
local helpers = require "spec.path.helpers"
local raises = require "spec.support.raises"
local assert_points = helpers.assert_points

-- An L, and an island to the east of it.
local function level() return helpers.rectangles { { 0, 0, 4, 1 }, { 3, 1, 4, 4 }, { 6, 2, 8, 4 } } end

describe("zone:find_path", function()
  it("says why there is no path", function()
    local zone = level()
    assert.same({ nil, "start_off_mesh" }, { zone:find_path(1, 3, 1, 0.5) })
    assert.same({ nil, "goal_off_mesh" }, { zone:find_path(1, 0.5, 1, 3) })
    assert.same({ nil, "unreachable" }, { zone:find_path(1, 0.5, 7, 3) })
  end)

  it("snaps its ends as far as it is told to", function()
    local zone = level()
    assert.is_not_nil(zone:find_path(1, 1.001, 2, 0.5))
    assert.same({ nil, "start_off_mesh" }, { zone:find_path(1, 1.001, 2, 0.5, { snap = 0 }) })
    local path = assert(zone:find_path(1, 1.5, 2, -0.5, { snap = 0.6 }))
    assert.near(math.sqrt(2), path:length(), 1e-4)
    assert.is_false(path:is_partial())
    assert.is_true(zone:reachable(1, 50, 2, 0.5, { snap = math.huge }))
  end)

  it("goes as near as it can with partial", function()
    local zone = level()
    for _, goal in ipairs { { 7, 3 }, { 5, 3 }, { 500, 3 } } do
      local path = assert(zone:find_path({ 1, 0.5 }, goal, { partial = true }))
      local x, y = path:point(#path)
      assert.near(4, x, 1e-4)
      assert.near(3, y, 1e-4)
      assert.is_true(path:is_partial())
      assert.is_false(zone:reachable({ 1, 0.5 }, goal, { partial = true }))
    end
    assert.is_false(zone:find_path(1, 0.5, 3.5, 3, { partial = true }):is_partial())
  end)

  it("fills the Path that it is given, and leaves it whole when there is no way", function()
    local zone = level()
    local path = assert(zone:find_path(1, 0.5, 7, 3, { partial = true }))
    assert.equal(path, zone:find_path(1, 0.5, 2, 0.5, { into = path }))
    assert.is_nil(zone:find_path(1, 0.5, 7, 3, { into = path }))
    assert_points({ { 1, 0.5 }, { 2, 0.5 } }, path)
    assert.is_false(path:is_partial())
  end)

  it("takes points in any mix of forms", function()
    local zone = level()
    local walker = { position = function() return 3.5, 3 end }
    local expected = { { 1, 0.5 }, { 3, 1 }, { 3.5, 3 } }
    assert_points(expected, zone:find_path({ x = 1, y = 0.5 }, 3.5, 3))
    assert_points(expected, zone:find_path(1, 0.5, { 3.5, 3 }))
    assert_points(expected, zone:find_path({ 1, 0.5 }, walker))
  end)

  it("refuses misuse", function()
    local zone = level()
    raises("zone:find_path: 'to' must be a 2D point", function() zone:find_path(1, 1) end)
    raises("'options' must be a table of options, got 2", function() zone:find_path(1, 0, 1, 2, 2, 2) end)
    raises("coordinate 2 is not one, got NaN", function() zone:find_path(1, 0 / 0, 1, 1) end)
    raises("unknown option 'clearence'", function() zone:find_path(1, 1, 1, 1, { clearence = 1 }) end)
    raises('\'method\' must be "shortest" or "funnel"', function() zone:find_path(1, 1, 1, 1, { method = "fast" }) end)
    raises("'into' must be a Path, got Zone", function() zone:find_path(1, 1, 1, 1, { into = zone }) end)
    raises("call methods with ':'", function() zone.find_path(1, 1, 1, 1) end)
  end)

  it("makes no garbage with into, nor does reading the path", function()
    local zone, list = level(), {}
    local options = { into = zone:find_path(1, 0.5, 3.5, 3) }
    local field = zone:field { 3.5, 3 }
    local function frame(call)
      options.method = call % 2 == 0 and "funnel" or "shortest"
      local path = zone:find_path(1, 0.5, 3.5, 3, options)
      zone:find_path(1, 0.5, 7, 3, options)
      zone:reachable(1, 0.5, 7, 3)
      path:coordinates(list)
      path:at(path:length() / #path)
      field:direction(path:point(1))
    end
    assert.equal(0, garbage(frame))
    zone:prepare()
    assert.equal(0, garbage(frame))
  end)
end)

describe("a Path", function()
  it("is read by point, by distance or as one list", function()
    local path = assert(level():find_path(0, 1, 3, 4))
    assert.same({ 3, 1 }, { path:point(2) })
    assert.same({ 1.5, 1 }, { path:at(1.5) })
    assert.same({ 3, 2 }, { path:at(4) })
    assert.same({ 0, 1 }, { path:at(-1) })
    assert.same({ 3, 4 }, { path:at(99) })
    assert.same({ 0, 1, 3, 1, 3, 4 }, path:coordinates { 9, 9, 9, 9, 9, 9, 9, 9 })
    assert.is_nil(path:link(1))
    assert.equal("Path(3 points, length 6)", tostring(path))
    raises("'i' must be a whole number from 1 to 3, got 4", function() path:point(4) end)
  end)
end)
