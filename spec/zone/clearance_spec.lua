local meshes = require "spec.support.meshes"
local prowl = require "prowl"
local seeded = require "spec.support.random"
local assert_point, slab, square = meshes.assert_point, meshes.slab, meshes.square

describe("clearance", function()
  for seed = 1, 5 do
    it("holds along whole paths and random steps while obstacles move, seed " .. seed, function()
      local random, crates, found = seeded(seed), {}, 0
      local zone = assert(prowl.zone.from_shapes(meshes.yard(random, 10, 4)))
      local clearance = random.number(0.1, 0.9)
      for i = 1, 8 do
        crates[i] = zone:add_obstacle(meshes.crate(random, 30, 4))
      end
      for _ = 1, 12 do
        random.pick(crates):move_to(random.number(0, 30), random.number(0, 30), random.number(0, 7))
        local walls = zone:walls()
        local path = zone:find_path({ zone:random_point() }, { zone:random_point() }, { clearance = clearance })
        if path then
          found = found + 1
          local x, y = path:point(1)
          for i = 2, #path do
            local next_x, next_y = path:point(i)
            assert.is_true(meshes.margin(walls, x, y, next_x, next_y) >= clearance)
            x, y = next_x, next_y
          end
          local polygon, hit
          for _ = 1, 300 do
            x, y, polygon, hit =
              zone:clamp_step(x, y, x + random.number(-3, 3), y + random.number(-3, 3), polygon, clearance)
            assert(zone:wall_distance(x, y) >= clearance and hit ~= nil)
          end
        end
        -- Ground that is well clear is never taken away.
        for _ = 1, 100 do
          local x, y = zone:random_point()
          if zone:wall_distance(x, y) > 1.15 * clearance then
            assert.equal(x, (zone:clamp_step(x, y, x, y, nil, clearance)))
          end
        end
      end
      assert.is_true(found >= 6)
    end)
  end

  it("never passes a gap under twice its size, and always one 15% wider", function()
    local random = seeded(1)
    for case = 1, 120 do
      local clearance, fits = random.number(0.05, 1.5), case % 2 == 0
      local half = clearance * (fits and 1.15 or 0.9999)
      local cosine, sine = prowl.math.direction(random.number(-0.5, 0.5))
      local zone = meshes.floor(20, 20)
      for _, side in ipairs { -1, 1 } do
        local outline, tip = {}, case % 4 < 2 and 0 or 1
        for i, corner in ipairs { { -tip, half }, { tip, half }, { 2, 30 }, { -2, 30 } } do
          local x, y = corner[1], corner[2] * side
          outline[i] = { 10 + x * cosine - y * sine, 10 + x * sine + y * cosine }
        end
        zone:add_obstacle(outline)
      end
      assert.equal(fits, zone:reachable(3, 10, 17, 10, { clearance = clearance }))
    end
  end)

  it("passes a corridor or a doorway of the level that is any wider than the body, whatever its size", function()
    local random = seeded(2)
    for case = 1, 40 do
      local clearance, fits = random.number(0.2, 20), case % 4 ~= 0
      local half, length = clearance * (fits and random.number(1.002, 1.1) or 0.999), random.number(0.1, 5) * clearance
      local room, lift = 6 * clearance, random.number(-1, 1) * clearance
      local zone = assert(prowl.zone.from_shapes {
        walkable = {
          square(-room, -room, 0, room),
          square(0, lift - half, length, lift + half),
          square(length, -room, length + room, room),
        },
      })
      assert.equal(fits, zone:reachable(-room / 2, 0, length + room / 2, 0, { clearance = clearance }))
    end
  end)

  it("keeps a size that was typed, between obstacles too", function()
    for _, size in ipairs { 15, 23.5, 0.49, 0.3, 0.375 } do
      local zone = meshes.floor(20 * size, 20 * size)
      zone:add_obstacle(square(9 * size, -1, 11 * size, 8.99 * size))
      zone:add_obstacle(square(9 * size, 11.01 * size, 11 * size, 21 * size))
      assert.is_true(zone:reachable(3 * size, 3 * size, 17 * size, 3 * size, { clearance = size }))
    end
  end)

  it("passes between obstacles with 3.2% to spare at a size that was worked out from typed numbers", function()
    for _, size in ipairs { 32 * 0.45, 0.35 * 1.15, 1 / 3, 20 / 7, math.sqrt(12 ^ 2 + 17 ^ 2) / 2, 0.28700000047684 } do
      for half, fits in pairs { [1.032] = true, [0.999] = false } do
        local zone = meshes.floor(20 * size, 20 * size)
        zone:add_obstacle(square(9 * size, -1, 11 * size, (10 - half) * size))
        zone:add_obstacle(square(9 * size, (10 + half) * size, 11 * size, 21 * size))
        assert.equal(fits, zone:reachable(3 * size, 3 * size, 17 * size, 3 * size, { clearance = size }))
      end
    end
  end)

  it("goes between two added obstacles only where there is room", function()
    local zone = meshes.floor(20, 20)
    zone:add_obstacle(square(9, 7, 11, 9.75))
    zone:add_obstacle(square(9, 10.25, 11, 13))
    assert.equal(2, #zone:find_path(5, 10, 15, 10, { clearance = 0.2 }))
    assert.is_true(zone:find_path(5, 10, 15, 10, { clearance = 0.5 }):length() > 12)
  end)

  it("moves an end clear on its own side of a wall, and on its own floor", function()
    local zone =
      prowl.zone.from_shapes { walkable = { square(0, 0, 10, 10) }, walls = { { 9.4, 0, 9.4, 10 }, { 5, 0, 5, 9 } } }
    assert_point({ 5.5, 4 }, zone:find_path(5.01, 4, 7, 4, { clearance = 0.5 }):point(1))
    assert_point({ 0.5, 0.5 }, zone:clamp_step(0, 0, 0, 0, nil, 0.5))
    assert.same({ nil, "start_off_mesh" }, { zone:find_path(9.5, 4, 7, 4, { clearance = 0.5 }) })
    local hall = meshes.loose { slab(0, 0, 20, 20, 0), slab(5, 5, 10, 10, 1) }
    assert_point({ 7, 1, 7 }, hall:clamp_step(5.1, 1, 5.1, 5.1, 1, 5.1, nil, 2))
  end)

  it("ignores the walls of other floors", function()
    local zone = meshes.loose {
      slab(-5, -5, 0, 15, 0),
      slab(0, -5, 20, 4, 0),
      slab(0, 6, 20, 15, 0),
      slab(3, 4, 20, 6, 0),
      slab(0, 4, 18, 6, 0, 12),
    }
    assert.equal(2, #zone:find_path(10, 0, 0, 10, 0, 10, { clearance = 0.5 }))
    assert_point({ 15, 10, 4.5 }, zone:clamp_step(-2, 0, 5, 15, 0, 4, nil, 0.5))
    zone:add_obstacle { x = 12, z = 0, width = 1, height = 10, bottom = 6, top = 12 }
    assert.equal(2, #zone:find_path(12, 0, 0, 12, 0, 10, { clearance = 0.5 }))
    assert.near(11.5, zone:clamp_step(-2, 0, 5, 15, 0, 5, nil, 0.5), 1e-3)
  end)

  it("keeps clear of forbidden areas, but for a bridge that was laid over one", function()
    local zone, options = meshes.floor(20, 20), { clearance = 1, costs = { water = false } }
    zone:add_area("water", square(8, -1, 12, 21))
    assert.is_false(zone:reachable(2, 10, 18, 10, options))
    zone:add_area("bridge", square(7, 2, 13, 3.9))
    assert.is_false(zone:reachable(2, 10, 18, 10, options))
    zone:add_area("bridge", square(7, 14, 13, 16.4))
    assert_point(
      { 10, 15 },
      zone:find_path(2, 10, 18, 10, options):at(zone:find_path(2, 10, 18, 10, options):length() / 2)
    )
  end)

  it("serves a thousand radii with a few views, and keeps a bounded number", function()
    local zone = meshes.floor(100, 100)
    local function bytes_after(count, low, high)
      for i = 1, count do
        local clearance = low * (high / low) ^ (i / count)
        local x = zone:clamp_step(50, 50, -1, 50, nil, clearance)
        assert(x >= clearance and x <= 1.15 * clearance + 1e-4)
      end
      return zone:info().bytes
    end
    local dozen = bytes_after(12, 0.25, 1)
    assert.is_true(bytes_after(1000, 0.25, 1) < 1.3 * dozen)
    assert.is_true(bytes_after(1000, 1e-3, 40) < 5 * dozen)
    assert.same({ nil, "start_off_mesh" }, { zone:clamp_step(50, 50, 0, 0, nil, 1e15) })
  end)
end)
