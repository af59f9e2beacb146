local boxes = require "spec.sense.boxes"
local garbage = require "spec.support.garbage"
local new_random = require "spec.support.random"
local oracle = require "spec.sense.oracle"
local prowl = require "prowl"
local raises = require "spec.support.raises"

local FLOOR, rectangle = boxes.FLOOR, boxes.rectangle

-- How far a noise comes through open air alone, or nil.
local function air_distance(zone, ear, source)
  zone:set_muffling { door = 1, wall = 1, floor = 1 }
  local heard = { zone:hear(ear, source, 1000) }
  return heard[1] and heard[#heard - 1]
end

local function length_through(...)
  local points, total = { ... }, 0
  for i = 2, #points do
    total = total + oracle.distance(points[i - 1], points[i])
  end
  return total
end

-- A way through the air must be no shorter than the true one, and little longer, in both directions.
local function assert_way(zone, ...)
  local points, truth = { ... }, length_through(...)
  for _, ends in ipairs { { points[1], points[#points] }, { points[#points], points[1] } } do
    local distance = assert(air_distance(zone, ends[1], ends[2]), "not heard")
    assert.is_true(distance > 0.97 * truth and distance < 1.08 * truth, distance .. " for " .. truth)
  end
end

describe("hearing in 2D", function()
  it("fades evenly, and comes from the corner that it turns", function()
    local zone = boxes.field(20, 10, { rectangle(9, 0, 11, 8) }, 0.4)
    assert.same({ 0.75, 1, 1, 5, false }, { zone:hear(4, 5, 1, 1, 20) })
    assert.same({ nil, "unheard" }, { zone:hear(4, 5, 1, 1, 4.99) })
    local loudness, x, y, distance, is_muffled = zone:hear(15, 5, 5, 5, 24)
    assert.near(0.5, loudness, 1e-4)
    assert.near(0, oracle.distance({ x, y }, { 11, 8 }), 1e-3)
    assert.near(12, distance, 1e-3)
    assert.is_false(is_muffled)
  end)

  it("takes the shortest way round walls and obstacles, whoever listened before", function()
    for seed = 1, 12 do
      local random = new_random(seed)
      local built, added = boxes.scatter(random, 25, 30, 6), boxes.scatter(random, seed % 2 * 12, 30, 4)
      local zone, fresh, walked = boxes.field(30, 30, built), boxes.field(30, 30, built), boxes.field(30, 30, built)
      for _, shape in ipairs(added) do
        built[#built + 1] = shape
        for _, each in ipairs { zone, fresh, walked } do
          each:add_obstacle(shape)
        end
      end
      zone:set_muffling { door = 1, wall = 1 }
      local source = oracle.free_point(random, built, 30)
      for _ = 1, 25 do
        local ear = oracle.free_point(random, built, 30)
        local path, distance = walked:find_path(source, ear), select(4, zone:hear(ear, source, 1000))
        assert.equal(path == nil, distance == nil)
        if path then assert.near(path:length(), distance, 5e-3) end
        assert.equal(distance, air_distance(fresh, ear, source))
      end
    end
  end)

  it("crosses water and railings, with corners on both sides", function()
    local water = { x = 9, y = -1, width = 2, height = 12, see_through = true }
    local zone = boxes.field(20, 10, { rectangle(5, 0, 6, 7), water, rectangle(14, 3, 15, 10) }, 0.3)
    assert.is_nil(zone:find_path(2, 2, 18, 8))
    assert_way(zone, { 2, 2 }, { 5, 7 }, { 6, 7 }, { 14, 3 }, { 15, 3 }, { 18, 8 })
    zone = boxes.field(20, 10)
    zone:add_obstacle(rectangle(9.9, -1, 10.1, 11), { see_through = true })
    assert.near(1 / 3, zone:hear(9, 5, 11, 5, 3), 1e-9)
  end)

  it("is muffled by a door and by each wall, as the zone or the obstacle says", function()
    local zone = boxes.field(40, 10, { rectangle(20, 0, 21, 10), rectangle(24, 0, 25, 10) })
    local door = zone:add_obstacle(rectangle(9.9, -1, 10.1, 11))
    assert.is_nil(zone:hear(9, 5, 11, 5, 3))
    assert.near(0.995, zone:hear(9, 5, 11, 5, 1000), 1e-6)
    assert.is_true((select(5, zone:hear(9, 5, 11, 5, 1000))))
    assert.near(0.97, zone:hear(19, 5, 22, 5, 1000), 1e-6)
    assert.near(0.3, zone:hear(19, 5, 26, 5, 1000), 1e-6)
    assert.near(0.5, zone:hear(9, 5, door, 2), 1e-6, "a door's own noise is heard on both sides")
    zone:set_muffling { wall = 0.5 }
    assert.same({ door = 0.6, wall = 0.5, floor = 0.95 }, assert(prowl.zone.decode(zone:encode())):muffling())
    assert.near(0.4, zone:hear(19, 5, 22, 5, 10), 1e-6)
    door:remove()
    zone:add_obstacle(rectangle(9.9, -1, 10.1, 11), { see_through = true, muffling = 0.75 })
    assert.near(0.2, zone:hear(9, 5, 11, 5, 10), 1e-6)
  end)

  it("goes round corners and through a shut door, or by an open way where that is louder", function()
    for _, radius in ipairs { 0, 0.3 } do
      local zone = boxes.field(20, 30, { rectangle(9, 0, 11, 8), rectangle(9, 9, 11, 28) }, radius)
      local door = zone:add_door(rectangle(9, 8, 11, 9), { state = "open" })
      assert.near(0.88, zone:hear(15, 5, 5, 5, 100), 1e-3)
      door:set_state "shut"
      assert.near(0.7, zone:hear(15, 5, 5, 5, 100), 1e-3)
      zone:set_muffling { door = 0.85 }
      assert.near(
        1 - length_through({ 5, 5 }, { 9, 28 }, { 11, 28 }, { 15, 5 }) / 100,
        zone:hear(15, 5, 5, 5, 100),
        1e-3
      )
    end
  end)

  it("makes no garbage, and refuses misuse", function()
    local zone = boxes.field(20, 10, { rectangle(9, 0, 11, 8) })
    assert.equal(0, garbage(function(call) zone:hear(15, 5, 5, 5, call) end))
    assert.equal(1, (zone:hear(5, 5, 5, 5, 0)))
    assert.is_truthy(zone:hear(-1e9, 5, 10, 5, 1e15))
    raises("'range' must be", function() zone:hear(1, 1, 2, 2) end)
    raises("'wall' must be a number from 0 to 1", function() zone:set_muffling { wall = 2 } end)
  end)
end)

describe("hearing in 3D", function()
  local ROOF = { 0, 3, 0, 20, 3.2, 10 }

  -- Walls all round, up to a height.
  local function house(top, ...)
    local south, north = { -1, 0, -1, 21, top, 0 }, { -1, 0, 10, 21, top, 11 }
    return boxes.bake { FLOOR, south, north, { -1, 0, 0, 0, top, 10 }, { 20, 0, 0, 21, top, 10 }, ... }
  end

  it("belongs to the room that it is made in: at head height, on a table or on the floor", function()
    local zone = boxes.storeys { 8, 0, 4, 10.5, 0.8, 6.5 }
    assert.is_truthy(zone:hear(5, 1.6, 5, 8, 1.7, 5, 5))
    assert.is_nil(zone:hear(5, 4.6, 5, 8, 2.7, 5, 5))
    assert.is_truthy(zone:hear(6, 1.6, 5, 9.2, 0.8, 5.2, 6))
    assert.is_truthy(zone:hear(6, 0, 5, 9.2, 0.8, 5.2, 6))
    assert.is_false((select(6, zone:hear({ zone:nearest(2, 0, 2) }, { zone:nearest(5, 0, 2) }, 4))))
    assert.near(0.4, house(6, ROOF):hear(5, 4.6, 5, 5, 1.6, 5, 100), 1e-6)
  end)

  it("goes through a doorway, a window, and a gap too narrow to walk", function()
    local doorway = house(3, ROOF, { 10, 0, 0, 10.2, 3, 7 }, { 10, 0, 8, 10.2, 3, 10 }, { 10, 2.1, 7, 10.2, 3, 8 })
    assert_way(doorway, { 5, 1.6, 2 }, { 10, 1.6, 7 }, { 10.2, 1.6, 7 }, { 15, 1.6, 2 })
    local sides = { { 10, 0, 0, 10.2, 3, 7 }, { 10, 0, 8, 10.2, 3, 10 } }
    local window = house(3, ROOF, sides[1], sides[2], { 10, 2, 7, 10.2, 3, 8 }, { 10, 0, 7, 10.2, 1, 8 })
    assert_way(window, { 5, 1.6, 2 }, { 10, 1.6, 7 }, { 10.2, 1.6, 7 }, { 15, 1.6, 2 })
    local gap = house(3, ROOF, sides[1], { 10, 0, 7.5, 10.2, 3, 10 })
    assert_way(gap, { 5, 1.6, 2 }, { 10, 1.6, 7 }, { 10.2, 1.6, 7 }, { 15, 1.6, 2 })
    assert.is_nil(air_distance(house(3, ROOF, { 10, 0, 0, 10.2, 3, 10 }), { 5, 1.6, 2 }, { 15, 1.6, 2 }))
  end)

  it("goes over a wall and over a low obstacle", function()
    assert_way(house(6, { 10, 0, 0, 10.2, 2.5, 10 }), { 5, 1.6, 5 }, { 10, 2.5, 5 }, { 10.2, 2.5, 5 }, { 15, 1.6, 5 })
    local zone = house(6)
    zone:add_obstacle { x = 10, z = -1, width = 1, height = 12, bottom = 0, top = 1.2 }
    assert_way(zone, { 8, 0.1, 5 }, { 10, 1.2, 5 }, { 11, 1.2, 5 }, { 14, 0.1, 5 })
  end)

  it("goes both ways over a drop, and under a balcony", function()
    assert_way(house(8, { 0, 0, 0, 6, 3, 10 }), { 2, 3.1, 5 }, { 6, 3, 5 }, { 7, 0.1, 5 })
    assert_way(house(8, { 0, 2.8, 0, 10, 3, 10 }), { 3, 4.6, 5 }, { 10, 3, 5 }, { 10, 2.8, 5 }, { 3, 1.6, 5 })
  end)

  it("goes round the walls of a bare navmesh, level or not, and down its cliffs", function()
    local function bare(quads)
      local mesh = { vertices = {}, faces = {} }
      for i, quad in ipairs(quads) do
        local left, near, right, far, low, high = (table.unpack or unpack)(quad)
        mesh.vertices[4 * i - 3], mesh.vertices[4 * i - 2] = { left, low, near }, { left, high, far }
        mesh.vertices[4 * i - 1], mesh.vertices[4 * i] = { right, high, far }, { right, low, near }
        mesh.faces[i] = { 4 * i - 3, 4 * i - 2, 4 * i - 1, 4 * i }
      end
      return assert(prowl.zone.new(mesh))
    end
    for _, rise in ipairs { 0, 0.1 } do
      local arms = { { 0, 0, 8, 16, 0, 0 }, { 12, 0, 20, 16, 0, 0 }, { 8, 16, 12, 20, 0, rise } }
      arms[4], arms[5] = { 0, 16, 8, 20, 0, rise }, { 12, 16, 20, 20, 0, rise }
      assert_way(bare(arms), { 5, 1, 2 }, { 8, 1, 16 }, { 12, 1, 16 }, { 15, 1, 2 })
    end
    assert_way(bare { { 0, 0, 6, 10, 3, 3 }, { 6, 0, 20, 10, 0, 0 } }, { 2, 3.1, 5 }, { 6, 3, 5 }, { 7, 0.1, 5 })
  end)

  it("goes up a staircase", function()
    local parts = {
      { 0, 2.8, 0, 10, 3, 10 },
      { 10, 2.8, 0, 20, 3, 8 },
      { 16, 2.8, 8, 20, 3, 10 },
      { 10, 0, 7.8, 16, 6, 8 },
      { 0, 6, 0, 20, 6.2, 10 },
    }
    for step = 1, 12 do
      parts[#parts + 1] = { 9.5 + step / 2, 0, 8, 10 + step / 2, step / 4, 10 }
    end
    local zone = house(6, (table.unpack or unpack)(parts))
    assert_way(zone, { 5, 1.6, 2 }, { 10, 2.7, 8 }, { 16, 3.7, 8 }, { 18, 4.6, 2 })
  end)

  it("is muffled by a door in a doorway that it does not quite fill", function()
    local zone = house(3, ROOF, { 10, 0, 0, 10.2, 3, 7 }, { 10, 0, 8, 10.2, 3, 10 }, { 10, 2.1, 7, 10.2, 3, 8 })
    zone:add_door({ x = 10.05, z = 7.02, width = 0.1, height = 0.96, bottom = 0, top = 2.05 }, { state = "shut" })
    assert.near(1 - 14.2 / 0.4 / 100, zone:hear(5, 1.6, 2, 15, 1.6, 2, 100), 0.02)
  end)
end)

describe("hearing in a zone that had no ground at first", function()
  it("goes the straight way, before and after it has some", function()
    local mesh = { vertices = { { 0, 0, 0 }, { 0, 0, 9 }, { 9, 0, 9 }, { 9, 0, 0 } }, faces = { { 1, 2, 3, 4 } } }
    local zone = assert(prowl.zone.new(mesh))
    zone:set_level_enabled(false)
    assert.same({ 0.5, 1, 0, 1, 4, false }, { zone:hear({ 5, 0, 1 }, { 1, 0, 1 }, 8) })
    zone:set_level_enabled(true)
    assert.near(0.5, zone:hear({ 5, 0, 1 }, { 1, 0, 1 }, 8), 1e-6)
    assert.is_nil((zone:hear({ 5, 0, 1 }, { 1, 0, 1 }, 2)))
  end)
end)
