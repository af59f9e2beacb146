local garbage = require "spec.support.garbage"
local meshes = require "spec.support.meshes"
local prowl = require "prowl"
local seeded = require "spec.support.random"
local assert_point, square = meshes.assert_point, meshes.square

local function length(zone, ...)
  local path = zone:find_path(...)
  return path and path:length() or -1
end

describe("obstacles", function()
  for seed = 1, 6 do
    it("leave a zone answering as one built that way, seed " .. seed, function()
      local random = seeded(seed)
      local plan = meshes.yard(random, seed % 3 * 8, seed % 2 * 4)
      local zone, crates = assert(prowl.zone.from_shapes(plan)), {}
      if seed > 3 then zone:prepare() end
      for change = 1, 150 do
        local choice, position = random.number(), random.integer(1, #crates)
        if choice < 0.5 or #crates == 0 then
          crates[#crates + 1] = zone:add_obstacle(meshes.crate(random, 30, 5))
        elseif choice < 0.75 then
          crates[position]:move_to(random.number(0, 30), random.number(0, 30), random.number(0, 7))
        elseif choice < 0.85 then
          crates[position]:set_enabled(not crates[position]:is_enabled())
        else
          table.remove(crates, position):remove()
        end
        if change % 10 == 0 then zone:find_path({ zone:random_point() }, { zone:random_point() }) end
      end
      for _, crate in ipairs(crates) do
        if crate:is_enabled() then table.insert(plan.obstacles, crate:placed_shape()) end
      end
      local built = assert(prowl.zone.from_shapes(plan))
      assert.near(built:info().area, zone:info().area, 1e-5)
      assert.equal(built:info().groups, zone:info().groups)
      for _ = 1, 80 do
        local x, y, to = random.number(0, 30), random.number(0, 30), { built:random_point() }
        assert.equal(built:contains(x, y), zone:contains(x, y))
        if built:contains(x, y) then
          assert.near(length(built, x, y, to), length(zone, x, y, to), 1e-5)
          assert.near(built:wall_distance(x, y), zone:wall_distance(x, y), 1e-5)
          assert.equal(built:can_walk(x, y, to), zone:can_walk(x, y, to))
          assert.equal(built:group(x, y) == built:group(to), zone:group(x, y) == zone:group(to))
        end
      end
    end)
  end

  it("part and join groups, which stay numbered from 1", function()
    local zone = meshes.floor(9, 2)
    local doors = { zone:add_obstacle(square(3, -1, 3.1, 3)), zone:add_obstacle(square(6, 0, 6.1, 2)) }
    local groups = { zone:group(1, 1), zone:group(5, 1), (zone:group(8, 1)) }
    table.sort(groups)
    assert.same({ 1, 2, 3 }, groups)
    assert.equal(zone:group(5, 1), zone:group(zone:random_point { group = zone:group(5, 1) }))
    assert.is_false(zone:reachable(1, 1, 5, 1))
    doors[1]:set_enabled(false)
    assert.equal(2, zone:info().groups)
    assert.is_true(zone:reachable(1, 1, 5, 1))
    doors[2]:remove()
    assert.same({ 1, 1 }, { zone:info().groups, zone:group(8, 1) })
  end)

  it("may cover the whole zone, or miss it", function()
    local zone = meshes.floor(4, 4)
    zone:add_obstacle(square(10, 10, 11, 11))
    assert.equal(2, zone:info().polygons)
    local lid = zone:add_obstacle(square(-1e9, -1e9, 1e9, 1e9))
    assert.same({ 0, 0, 0 }, { zone:info().polygons, zone:info().groups, #zone:walls() })
    assert.same({ nil, "off_mesh" }, { zone:nearest(2, 2) })
    assert.same({ nil, "off_mesh" }, { zone:random_point() })
    assert.same({ nil, "start_off_mesh" }, { zone:clamp_step(2, 2, 3, 3, nil, 0.5) })
    assert.same({ nil, "start_off_mesh" }, { zone:find_path(2, 2, 3, 3) })
    lid:remove()
    assert.equal(16, zone:info().area)
  end)

  it("grow by the inset, and keep their holes", function()
    local zone = meshes.floor(20, 20, { inset = 0.5 })
    zone:add_obstacle { x = 5, y = 5, width = 10, height = 10, holes = { square(7, 7, 13, 13) } }
    assert.near(0.5, zone:wall_distance(4, 10), 1e-9)
    assert.near(2.5, zone:wall_distance(10, 10), 1e-9)
    assert.equal(2, zone:info().groups)
  end)

  it("touch only the floors between their bottom and top, and move from floor to floor", function()
    local zone = meshes.storeys()
    local crate = zone:add_obstacle { x = 4, z = 4, width = 2, height = 2, bottom = 2.5, top = 4 }
    assert.is_true(zone:contains(5, 0, 5))
    assert.is_false(zone:contains(5, 3, 5))
    assert_point({ 4, 3, 5 }, zone:nearest(4.2, 3, 5))
    assert.same({ nil, "start_off_mesh" }, { zone:find_path(5, 3, 5, 1, 0, 1) })
    crate:move_to(5, 0.5, 5)
    assert.same({ false, true }, { zone:contains(5, 0, 5), zone:contains(5, 3, 5) })
    zone:add_obstacle { x = 1, z = 1, width = 1, height = 1 }
    assert.same({ false, false }, { zone:contains(1.5, 0, 1.5), zone:contains(1.5, 3, 1.5) })
    zone:add_obstacle { x = 12, z = -1, width = 0.5, height = 12, bottom = 0, top = 1 }
    assert.equal(2, zone:info().groups)
    assert.is_true(zone:can_walk(5, 3, 8, 15, 1.5, 8))
    assert_point({ 11, 0.375, 1 }, zone:nearest(11, 0, 1))
  end)

  it("put a stepper that they land on out on its own side of a wall", function()
    local zone = prowl.zone.from_shapes { walkable = { square(0, 0, 10, 10) }, walls = { { 5, 0, 5, 10 } } }
    zone:add_obstacle(square(3, 1, 5.1, 9))
    assert_point({ 3, 5 }, zone:clamp_step(4.9, 5, 4.9, 5))
  end)

  it("change only their surroundings on a crowded open field", function()
    local zone, random = meshes.floor(300, 300), seeded(1)
    for _ = 1, 600 do
      zone:add_obstacle(meshes.crate(random, 300, 5))
    end
    local before, changed = zone:triangles(), 0
    zone:add_obstacle(square(100, 100, 102, 102))
    local after = zone:triangles()
    local known = {}
    for i = 1, #before, 6 do
      known[table.concat(before, " ", i, i + 5)] = true
    end
    local polygon = zone:polygon(zone:nearest(250, 250))
    for i = 1, #after, 6 do
      changed = changed + (known[table.concat(after, " ", i, i + 5)] and 0 or 1)
    end
    assert.is_true(changed > 0 and changed < 100)
    zone:add_obstacle(square(20, 20, 22, 22))
    assert.equal(polygon, zone:polygon(zone:nearest(250, 250)))
  end)

  it("leave no growth after 100,000 changes, and the zone as it was", function()
    local random = seeded(5)
    local zone = assert(prowl.zone.from_shapes(meshes.yard(random, 2)))
    local triangles, crates, warm = zone:triangles(), {}, nil
    for i = 1, 3 do
      crates[i] = zone:add_obstacle(square(0, 0, 0.5, 0.5))
    end
    for change = 1, 100000 do
      local i = change % 3 + 1
      if change % 100 == 0 then
        crates[i]:remove()
        crates[i] = zone:add_obstacle(meshes.crate(random, 30, 1))
      elseif change % 4 == 0 then
        crates[i]:move_to(random.number(-30, 60), random.number(-30, 60), change)
      else
        crates[i]:set_enabled(change % 4 == 1)
      end
      if change == 20000 then warm = zone:info().bytes end
    end
    for _, crate in ipairs(crates) do
      crate:remove()
    end
    assert.same(triangles, zone:triangles())
    assert.is_true(zone:info().bytes < 1.2 * warm)
  end)

  it("move without garbage", function()
    local crate = meshes.floor(9, 9):add_obstacle { x = 1, y = 1, radius = 1 }
    assert.equal(0, garbage(function(call) crate:move_to(call % 9, 4, call):set_enabled(call % 3 > 0) end))
  end)
end)
