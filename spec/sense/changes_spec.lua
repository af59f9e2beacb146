local boxes = require "spec.sense.boxes"
local new_random = require "spec.support.random"
local prowl = require "prowl"

local FLOOR, rectangle = boxes.FLOOR, boxes.rectangle
local PERSON = { eye_height = 1.6, height = 1.8, radius = 0.3 }

local function flat_zone(walkable, obstacles)
  return assert(prowl.zone.from_shapes { walkable = walkable, obstacles = obstacles, radius = 0.2 })
end

local function area_of(polygon)
  local total = 0
  for i = 1, #polygon, 2 do
    local k = (i + 1) % #polygon + 1
    total = total + polygon[i] * polygon[k + 1] - polygon[k] * polygon[i + 1]
  end
  return math.abs(total) / 2
end

local function assert_same_senses(fresh, zone, from, to)
  assert.equal(fresh:can_see(from, to), zone:can_see(from, to))
  assert.near(fresh:cast_ray(from, to) or -1, zone:cast_ray(from, to) or -1, 1e-3)
  assert.near(area_of(fresh:sight_polygon(from, 9)), area_of(zone:sight_polygon(from, 9)), 1e-2)
  assert.near(fresh:hear(from, to, 20) or 0, zone:hear(from, to, 20) or 0, 1e-2)
end

describe("senses on ground that changes", function()
  it("equal those of a fresh zone after digging and filling", function()
    local random, rooms, dug = new_random(3), {}, {}
    for i = 0, 143 do
      local x, y = 4 * (i % 12), 4 * math.floor(i / 12)
      rooms[i + 1] = rectangle(x, y, x + 3, y + 3)
    end
    local zone = flat_zone(rooms)
    for step = 1, 120 do
      local x, y = random.number(0, 42), random.number(0, 42)
      local shape = rectangle(x, y, x + random.number(1, 5), y + random.number(1, 5))
      dug[#dug + 1] = assert(zone:add_ground(shape))
      rooms[#rooms + 1] = shape
      if random.chance(0.4) then
        local which = 1 + step * 7 % #dug
        table.remove(dug, which):remove()
        table.remove(rooms, 144 + which)
      end
      zone:hear(1, 1, x, y, 10)
      if step % 30 == 0 then
        local fresh = flat_zone(rooms)
        for seed = 1, 60 do
          local from = { fresh:random_point { seed = seed } }
          local to = { fresh:random_point { seed = -seed, near = from, radius = 7 } }
          assert_same_senses(fresh, zone, from, to)
          local way = zone:find_cover(from, { to }, { range = 10 })
          assert.is_false(way ~= nil and fresh:can_see(to, { way:point(#way) }))
        end
      end
    end
  end)

  it("cross the seams of pieces, and keep no memory of those that have gone", function()
    local pillars = boxes.scatter(new_random(1), 40, 17, 0.8)
    for _, pillar in ipairs(pillars) do
      pillar.x, pillar.y = pillar.x + 1, pillar.y + 1
    end
    local function square() return flat_zone({ rectangle(0, 0, 20, 20) }, pillars) end
    local zone, piece, attached, bytes = square(), square(), {}, {}
    for i = 1, 90 do
      attached[i] = assert(zone:attach(piece, { offset = { 20 * i, 0 } }))
      if i > 3 then attached[i - 3]:remove() end
      assert.is_true(zone:can_see(20 * i - 5, 0.5, 20 * i + 5, 0.5))
      assert.equal(piece:cast_ray(0.5, 5, 19, 9) == nil, zone:can_see(20 * i + 0.5, 5, 20 * i + 19, 9))
      bytes[i] = zone:info().bytes
    end
    assert.is_true(bytes[90] < 1.25 * bytes[30])
  end)

  it("go through a tunnel in a baked level, and not round it", function()
    local zone = boxes.bake { FLOOR, { 9, 0, 0, 11, 4, 10 } }
    local tunnel = assert(zone:add_ground(rectangle(8, 4, 12, 6), { height = 0 }))
    local built = boxes.bake { FLOOR, { 9, 0, 0, 11, 4, 4 }, { 9, 0, 6, 11, 4, 10 }, { 9, 1.8, 4, 11, 4, 6 } }
    assert.is_true(zone:can_see({ 5, 0, 5 }, { 15, 0, 5 }, PERSON))
    assert.is_false(zone:can_see(5, 3, 5, 15, 3, 5) or zone:can_see(5, 1, 2, 15, 1, 2))
    assert.is_false(zone:can_see(10, 1, 5, 10, -1, 5))
    assert.near(0.5, zone:hear(5, 1, 5, 15, 1, 5, 20), 1e-3)
    local random = new_random(2)
    for _ = 1, 200 do
      local from = { random.number(1, 8), random.number(0.1, 3), random.number(2, 8) }
      local to = { random.number(12, 19), random.number(0.1, 3), random.number(2, 8) }
      assert.equal(built:can_see(from, to), zone:can_see(from, to))
    end
    assert.near(area_of(built:sight_polygon(5, 1, 5, 12)), area_of(zone:sight_polygon(5, 1, 5, 12)), 0.05)
    tunnel:remove()
    assert.is_false(zone:can_see({ 5, 0, 5 }, { 15, 0, 5 }, PERSON))
  end)

  it("lose a wall that added ground lies flush across, and keep one that it lies beside", function()
    local zone = boxes.bake { FLOOR, { 9, 0, 0, 11, 4, 10 }, { 2, 0, 6, 9, 4, 7 } }
    assert(zone:add_ground(rectangle(3, 4, 11, 6), { height = 0 }))
    assert.is_true(zone:can_see(5, 1, 5, 15, 1, 5))
    assert.near(6, select(3, zone:cast_ray(5, 1, 5, 5, 1, 9)), 1e-6)
  end)

  it("do not cut through the rock at a tunnel's bend", function()
    local zone = boxes.bake { { 0, -0.2, 0, 5, 0, 10 }, { 5, -6, 0, 15, 4, 10 } }
    assert(zone:add_ground(rectangle(4, 1, 11, 3), { height = 0 }))
    assert(zone:add_ground(rectangle(9, 1, 11, 9), { height = 0 }))
    assert.is_true(zone:can_see(2, 1, 2, 10, 1, 2) and zone:can_see(10, 1, 2, 10, 1, 8))
    assert.is_false(zone:can_see(6, 1, 2, 10, 1, 8))
    assert.is_true(select(5, zone:hear(6, 1, 2, 10, 1, 8, 20)) > 8)
  end)

  it("do not reach the floor above a tunnel", function()
    local zone = boxes.storeys { 9, 0, 0, 11, 2.8, 10 }
    assert(zone:add_ground(rectangle(8, 4, 12, 6), { height = 0 }))
    assert.is_true(zone:can_see(5, 1, 5, 15, 1, 5))
    assert.is_false(zone:can_see(8.5, 1, 5, 8.5, 4, 5))
  end)

  it("are blocked by a bridge, but not at its sides", function()
    local zone = boxes.bake { FLOOR, { 0, 0, 0, 5, 3, 10 }, { 15, 0, 0, 20, 3, 10 } }
    assert.is_true(zone:can_see(10, 1, 5, 10, 5, 5))
    assert(zone:add_ground(rectangle(4, 4, 16, 6), { height = 3 }))
    assert.is_false(zone:can_see(10, 1, 5, 10, 5, 5))
    assert.is_true(zone:can_see(10, 4, 5, 10, 4, 9))
  end)

  it("use each piece's own occluders, baked or bare", function()
    local function baked() return boxes.bake { FLOOR, { 9, 0, 2, 11, 1, 8 }, { 14, 0, 2, 16, 4, 8 } } end
    local function bare()
      local zone = baked()
      zone:set_occluders(false)
      return zone
    end
    for _, pair in ipairs { { baked, bare }, { bare, baked }, { baked, baked } } do
      local zone, alone = pair[1](), { pair[1](), pair[2]() }
      assert(zone:attach(alone[2], { offset = { 20, 0, 0 } }))
      local random = new_random(4)
      for i = 1, 100 do
        local from = { alone[1]:random_point { seed = i } }
        local to = { random.number(1, 19), random.number(0.2, 3), random.number(1, 9) }
        local shift = 20 * (i % 2)
        local sees = zone:can_see(from[1] + shift, from[2] + 1.6, from[3], to[1] + shift, to[2], to[3])
        assert.equal(alone[1 + i % 2]:can_see(from[1], from[2] + 1.6, from[3], to), sees)
      end
      assert.is_true(zone:can_see(18, 1, 5, 22, 1, 5))
    end
  end)
end)

describe("a scene that has lost many obstacles", function()
  it("still finds the one thing that is left", function()
    local zone, crates = assert(prowl.zone.load "data/keep.obj"), {}
    zone:set_occluders { vertices = { { 5, -9, -9 }, { 5, 99, -9 }, { 5, -9, 99 } }, faces = { { 1, 2, 3 } } }
    for i = 1, 40 do
      crates[i] = zone:add_obstacle { x = i, z = 20, width = 0.5, height = 0.5 }
    end
    assert.is_false(zone:can_see(2, 1, 2, 8, 1, 2))
    for _, crate in ipairs(crates) do
      crate:remove()
    end
    assert.is_false(zone:can_see(2, 1, 2, 8, 1, 2))
    assert.is_true(zone:can_see(2, 1, 2, 4, 1, 2))
  end)
end)
