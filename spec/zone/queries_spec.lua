local garbage = require "spec.support.garbage"
local meshes = require "spec.support.meshes"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local seeded = require "spec.support.random"
local assert_point, square = meshes.assert_point, meshes.square

describe("a zone's queries", function()
  for seed = 1, 4 do
    it("match a search of every wall and triangle, seed " .. seed, function()
      local random = seeded(seed)
      local zone = assert(prowl.zone.from_shapes(meshes.yard(random, 20, 5)))
      local walls, triangles = zone:walls(), zone:triangles()
      for _ = 1, 200 do
        local x, y = random.number(-3, 33), random.number(-3, 33)
        local inside, distance = meshes.covers(triangles, x, y), meshes.wall_distance(walls, x, y)
        assert.equal(inside, zone:contains(x, y))
        local near_x, near_y = zone:nearest(x, y)
        assert.near(inside and 0 or distance, math.sqrt((near_x - x) ^ 2 + (near_y - y) ^ 2), 1e-9)
        if inside then
          local to_x, to_y = x + random.number(-9, 9), y + random.number(-9, 9)
          local share = meshes.first_crossing(walls, x, y, to_x, to_y)
          assert.near(distance, zone:wall_distance(x, y), 1e-9)
          assert.equal(share == nil, zone:can_walk(x, y, to_x, to_y))
          if share then
            assert_point({ x + (to_x - x) * share, y + (to_y - y) * share }, zone:raycast(x, y, to_x, to_y))
          else
            assert.same({ nil, "clear" }, { zone:raycast(x, y, to_x, to_y) })
          end
        end
      end
    end)
  end

  it("accept each other's points, on the same side of a wall without thickness", function()
    local random = seeded(7)
    local zone = assert(prowl.zone.from_shapes(meshes.yard(random, 15, 25)))
    for _ = 1, 1500 do
      local x, y = zone:random_point()
      local to_x, to_y = random.number(-5, 35), random.number(-5, 35)
      assert.is_true(zone:contains(zone:nearest(to_x, to_y)))
      local _, wall_x, wall_y = zone:wall_distance(x, y)
      local hit_x, hit_y = zone:raycast(x, y, to_x, to_y)
      for _, point in ipairs { { wall_x, wall_y }, hit_x and { hit_x, hit_y } } do
        assert.equal(zone:group(x, y), zone:group(point))
        assert.is_true(zone:find_path(x, y, point):length() < math.sqrt((point[1] - x) ^ 2 + (point[2] - y) ^ 2) + 1e-3)
      end
    end
  end)

  it("count an edge as inside", function()
    local zone = meshes.loose { { { -13, -10 }, { -15, -10 }, { -14, -8.5 }, { -13, -8.5 } } }
    assert.is_true(zone:contains(-13, -9))
    assert.is_true(zone:contains(-15, -10))
    assert.is_true(zone:contains(-15 + 1 / 3, -9.5))
    assert.is_false(zone:contains(-12.999, -9))
  end)

  it("give a point where two pieces touch to both", function()
    local zone = meshes.loose { square(0, 0, 1, 1), square(1, 1, 2, 2) }
    assert.is_true(zone:can_walk(1, 1, 0.5, 0.5))
    assert.is_true(zone:can_walk(1, 1, 1.5, 1.5))
    assert.is_false(zone:can_walk(0.5, 0.5, 1.5, 1.5))
    assert.same({ 1, 2 }, { zone:group(0.5, 0.5), (zone:group(1.5, 1.5)) })
  end)

  it("graze corners, and run along either side of a wall without thickness", function()
    local ell = meshes.loose { square(0, 0, 4, 1), square(3, 1, 4, 4) }
    assert.is_true(ell:can_walk(2, 0, 4, 2))
    assert.is_true(ell:can_walk(0, 1, 4, 1))
    assert.is_false(ell:can_walk(1.99, 0, 3.99, 2))
    for _, spur in ipairs { 3, 7 } do
      local zone =
        prowl.zone.from_shapes { walkable = { square(0, 0, 10, 10) }, walls = { { 2, 5, 8, 5 }, { 5, 5, 5, spur } } }
      assert.is_true(zone:can_walk(1, 5, 9, 5))
      assert.is_true(zone:can_walk(2, 5, 9, 5))
      assert.same({ nil, "clear" }, { zone:raycast(8, 5, 1, 5) })
    end
  end)

  it("tell stacked floors apart", function()
    local zone = meshes.storeys()
    assert_point({ 5, 0, 5 }, zone:nearest(5, 1.4, 5))
    assert_point({ 5, 3, 5 }, zone:nearest(5, 1.6, 5))
    assert_point({ 0, 3, 5 }, zone:nearest(-1, 2, 5))
    assert.are_not.equal(zone:polygon(5, 0, 4), zone:polygon(5, 3, 4))
    assert.is_false(zone:can_walk(2, 0, 2, 8, 3, 8))
    assert.is_false(zone:can_walk(2, 0, 2, 2, 3, 2))
    assert.is_true(zone:can_walk(2, 0, 2, 15, 1.5, 2))
    assert_point({ 10, 3, 2, -1, 0, 0 }, zone:raycast(2, 3, 2, 15, 3, 2))
    assert_point({ 1.5 }, zone:wall_distance(9.9, 0, 1.5))
    assert_point({ 0.1, 10, 3, 1.5 }, zone:wall_distance(9.9, 3, 1.5))
  end)

  it("say when there is no answer", function()
    local zone = meshes.floor(4, 4)
    assert.same({ nil, "off_mesh" }, { zone:nearest(6, 2, 1.9) })
    assert.same({ 4, 2 }, { zone:nearest(6, 2, 2) })
    for _, method in ipairs { "group", "polygon", "wall_distance" } do
      assert.same({ nil, "off_mesh" }, { zone[method](zone, 6, 2) })
    end
    assert.same({ nil, "start_off_mesh" }, { zone:raycast(6, 2, 0, 0) })
    assert.same({ nil, "off_mesh" }, { zone:random_point { group = 2 } })
    assert.same({ nil, "off_mesh" }, { zone:random_point { near = { 9, 9 }, radius = 1 } })
    raises("surplus", function() zone:contains(1, 2, 3) end)
    raises("NaN", function() zone:nearest(0 / 0, 2) end)
    raises("'near'", function() zone:random_point { radius = 2 } end)
  end)

  it("draw random points evenly", function()
    local zone =
      meshes.loose { square(0, 0, 1, 4), square(1, 0, 4, 4), square(4.1, 0, 4.101, 0.001), square(4.2, 0, 5.2, 4) }
    local narrow, inner, options = 0, 0, { near = { 4, 2 }, radius = 2 }
    for _ = 1, 4000 do
      narrow = narrow + (zone:random_point() < 1 and 1 or 0)
      local x, y = zone:random_point(options)
      local squared = (x - 4) ^ 2 + (y - 2) ^ 2
      assert(x <= 4 and squared <= 4)
      inner = inner + (squared < 1 and 1 or 0)
    end
    assert.near(0.2, narrow / 4000, 0.025)
    assert.near(0.25, inner / 4000, 0.025)
    for group = 1, 3 do
      assert.equal(group, zone:group(zone:random_point { group = group }))
    end
    assert.same({ zone:random_point { seed = 5 } }, { zone:random_point { seed = 5 } })
    assert.are_not.same({ zone:random_point { seed = 5 } }, { zone:random_point { seed = 6 } })
    assert.same({ 2, 2 }, { zone:random_point { near = { 2, 2 }, radius = 0 } })
  end)

  it("draw evenly from a wide circle of a large mesh, and from ground that was added", function()
    local faces = {}
    for i = 0, 1599 do
      local x, y = i % 40, math.floor(i / 40)
      faces[i + 1] = meshes.square(x, y, x + 1, y + 1)
    end
    local zone = meshes.loose(faces)
    local function share(options, holds)
      local count = 0
      for _ = 1, 2000 do
        local x, y = zone:random_point(options)
        assert(not options.near or x * x + y * y <= 900)
        count = count + (holds(x, y) and 1 or 0)
      end
      return count / 2000
    end
    assert.near(0.25, share({ near = { 0, 0 }, radius = 30 }, function(x, y) return x * x + y * y < 225 end), 0.04)
    zone:add_ground(meshes.square(40, 0, 120, 10))
    assert.near(1 / 3, share({}, function(x) return x > 40 end), 0.04)
  end)

  it("fill the list that they are given", function()
    local list = meshes.storeys():triangles()
    assert.equal(list, meshes.floor(1, 1):walls(list))
    assert.equal(16, #list)
  end)

  it("make no garbage", function()
    local zone, options, list = meshes.storeys(), { near = { 2, 0, 2 }, radius = 4 }, {}
    assert.equal(
      0,
      garbage(function(call)
        local x, y, z = zone:random_point(options)
        zone:nearest(x - call, y, z)
        zone:contains(x, y, z)
        zone:group(x, y, z)
        zone:can_walk(x, y, z, 15, 1.5, 2)
        zone:raycast(x, y, z, 30, 0, call)
        zone:wall_distance(x, y, z)
        zone:clamp_step(x, y, z, x + call, y, z, zone:polygon(x, y, z), 0.4)
        zone:walls(list)
      end)
    )
  end)
end)
