-- Changed ground against an oracle: a zone built afresh from the same shapes.
local helpers = require "spec.zone.helpers"
local meshes = require "spec.support.meshes"
local new_random = require "spec.support.random"
local prowl = require "prowl"

local ROUNDS, moved, random_shape, rectangle = helpers.ROUNDS, helpers.moved, helpers.random_shape, helpers.rectangle

local function assert_same_ground(zone, fresh, random, options)
  local own, wanted = zone:info(), fresh:info()
  assert.near(wanted.area, own.area, 1e-5 * wanted.area)
  for _ = 1, 12 do
    local ax, ay = fresh:random_point { seed = math.floor(random.number() * 1e9) }
    local bx, by = fresh:random_point { seed = math.floor(random.number() * 1e9) }
    local expected, path = fresh:find_path(ax, ay, bx, by, options), zone:find_path(ax, ay, bx, by, options)
    assert.equal(expected == nil, path == nil)
    if path then assert.near(expected:length(), path:length(), 1e-4) end
    assert.equal(fresh:can_see(ax, ay, bx, by), zone:can_see(ax, ay, bx, by))
    assert.near(fresh:wall_distance(ax, ay), zone:wall_distance(ax, ay), 1e-4)
  end
end

describe("changed ground", function()
  for _, radius in ipairs { 0, 0.3 } do
    it("equals a fresh zone after digs, fills and crates, at radius " .. radius, function()
      for seed = 1, 4 * ROUNDS do
        local random, on_lattice, rooms, digs = new_random(seed), seed % 2 == 0, {}, {}
        for i = 1, 25 do
          rooms[i] = random_shape(random, 30, on_lattice)
        end
        local zone = assert(prowl.zone.from_shapes { walkable = rooms, radius = radius })
        local loaded, crate = zone:info(), seed % 4 < 2 and rectangle(10.2, 10.2, 7.1, 2.1)
        if crate then zone:add_obstacle(crate) end
        for step = 1, 60 do
          if #digs > 0 and random.number() < 0.3 then
            table.remove(digs, 1 + math.floor(random.number() * #digs)).handle:remove()
          else
            local shape = random_shape(random, 34, on_lattice)
            digs[#digs + 1] = { shape = shape, handle = assert(zone:add_ground(shape)) }
          end
          if step % 10 == 0 then
            local walkable = {}
            for i, room in ipairs(rooms) do
              walkable[i] = room
            end
            for _, dig in ipairs(digs) do
              walkable[#walkable + 1] = dig.shape
            end
            local fresh = assert(prowl.zone.from_shapes { walkable = walkable, radius = radius })
            if crate then fresh:add_obstacle(crate) end
            assert_same_ground(zone, fresh, random, step % 20 == 0 and { clearance = 0.11, snap = 0.01 } or nil)
          end
        end
        for _, dig in ipairs(digs) do
          dig.handle:remove()
        end
        if not crate then
          assert.same({ loaded.polygons, loaded.vertices }, { zone:info().polygons, zone:info().vertices })
        end
      end
    end)

    it("equals a fresh zone as pieces come and go, at radius " .. radius, function()
      for seed = 1, 3 * ROUNDS do
        local random, size, plans = new_random(seed), 16, {}
        local far = seed % 3 == 0 and 1e5 or 0
        for i = 1, 3 do
          local obstacles = {}
          for k = 1, 10 do
            obstacles[k] = random_shape(random, 9, seed % 2 == 0)
            if seed % 2 == 0 then obstacles[k] = moved(obstacles[k], 5 * (k % 2), 5 * (k % 3 % 2)) end
          end
          local shape = rectangle(0, 0, size, size)
          shape.holes = obstacles
          plans[i] = { shape = shape, zone = assert(prowl.zone.from_shapes { walkable = { shape }, radius = radius }) }
        end
        local home = rectangle(-size, 0, size, size)
        local zone, placed = assert(prowl.zone.from_shapes { walkable = { home }, radius = radius }), {}
        for step = 1, 24 do
          local place = math.floor(random.number() * 9)
          if placed[place] then
            placed[place].handle:remove()
            placed[place] = nil
          else
            local plan = plans[1 + math.floor(random.number() * 3)]
            local x, y = far + place % 3 * size, far + math.floor(place / 3) * size + place % 3 * 2.5
            placed[place] =
              { plan = plan, x = x, y = y, handle = assert(zone:attach(plan.zone, { offset = { x, y } })) }
          end
          if step % 6 == 0 then
            local walkable = {}
            for index = 0, 8 do
              local piece = placed[index]
              if piece then
                local shape = moved(piece.plan.shape, piece.x, piece.y)
                shape.holes = {}
                for k, hole in ipairs(piece.plan.shape.holes) do
                  shape.holes[k] = moved(hole, piece.x, piece.y)
                end
                walkable[#walkable + 1] = shape
              end
            end
            walkable[#walkable + 1] = home
            assert_same_ground(zone, assert(prowl.zone.from_shapes { walkable = walkable, radius = radius }), random)
          end
        end
      end
    end)
  end

  it("is the same in 3D as in 2D where shapes are heaped, whatever came and went before", function()
    for seed = 1, ROUNDS do
      local function floor() return meshes.loose({ meshes.slab(-9, -9, -8, -8, 0) }, { inset = 0.3 }) end
      local random, zone, digs, walkable = new_random(seed), floor(), {}, {}
      for step = 1, 30 do
        if step % 5 == 0 then table.remove(digs, random.integer(1, #digs)).handle:remove() end
        local shape = random_shape(random, 7, seed % 2 == 0)
        digs[#digs + 1] = { shape = shape, handle = assert(zone:add_ground(shape)) }
      end
      for i, dig in ipairs(digs) do
        walkable[i] = dig.shape
      end
      local flat, restored = assert(prowl.zone.from_shapes { walkable = walkable, radius = 0.3 }), floor()
      assert.near(flat:info().area + 1, zone:info().area, 1e-3)
      assert.equal(flat:info().groups + 1, zone:info().groups)
      assert(restored:restore_changes(zone:encode_changes()))
      assert.equal(helpers.triangle_set(zone), helpers.triangle_set(restored))
    end
  end)

  it("equals a fresh 3D zone as pieces on two floors come and go", function()
    for seed = 1, 3 * ROUNDS do
      local random, placed = new_random(seed), {}
      -- Slabs of uneven depth, so that borders share few vertices. A ramp stands in for some of the upper ones.
      local function plan()
        local faces = {}
        for floor = 0, 1 do
          local z = 0
          while z < 8 do
            local far, lift = math.min(8, z + random.number(1, 4)), 4 * floor + random.pick { 0, 0, 0.25 }
            if random.chance(0.8) or z == 0 then
              faces[#faces + 1] = meshes.slab(0, z, 8, far, lift, random.chance(0.2) and lift + 1.5 or lift)
            end
            z = far
          end
        end
        return faces
      end
      local home = plan()
      local zone = meshes.loose(home, { step = 0.3 })
      for step = 1, 16 do
        local place = random.integer(1, 5)
        if placed[place] then
          placed[place] = placed[place].handle:remove()
        else
          local faces, offset = plan(), { place % 3 * 8, random.pick { 0, 0, 4 }, math.floor(place / 3) * 8 }
          local handle = assert(zone:attach(meshes.loose(faces, { step = 0.3 }), { offset = offset }))
          placed[place] = { faces = faces, offset = offset, handle = handle }
        end
        local all = { meshes.unpack(home) }
        for index = 1, step % 4 == 0 and 5 or 0 do
          for _, face in ipairs(placed[index] and placed[index].faces or {}) do
            local by, corners = placed[index].offset, {}
            for i, point in ipairs(face) do
              corners[i] = { point[1] + by[1], point[2] + by[2], point[3] + by[3] }
            end
            all[#all + 1] = corners
          end
        end
        local fresh = step % 4 == 0 and meshes.loose(all, { step = 0.3 })
        for i = 1, fresh and 20 or 0 do
          local from, to = { fresh:random_point { seed = i } }, { fresh:random_point { seed = -i } }
          assert.near(helpers.length(fresh, from, to) or -1, helpers.length(zone, from, to) or -1, 1e-4)
        end
      end
    end
  end)
end)
