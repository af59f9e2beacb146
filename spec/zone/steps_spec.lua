local meshes = require "spec.support.meshes"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local seeded = require "spec.support.random"
local assert_point, slab, square = meshes.assert_point, meshes.slab, meshes.square

-- Cells of side 2 between walls without thickness, many of them closed on every side.
local function cells(random)
  local walls = {}
  for x = 0, 14, 2 do
    for y = 0, 14, 2 do
      if random.chance(0.6) then walls[#walls + 1] = { x, y, x + 2, y } end
      if random.chance(0.6) then walls[#walls + 1] = { x, y, x, y + 2 } end
    end
  end
  return assert(prowl.zone.from_shapes { walkable = { square(0, 0, 16, 16) }, walls = walls })
end

describe("clamp_step", function()
  it("goes where it is told in the open, and slides along a wall", function()
    local zone = meshes.floor(10, 10)
    assert.same({ 8, 2, zone:polygon(8, 2), false }, { zone:clamp_step(2, 8, 8, 2) })
    local x, y, _, hit = zone:clamp_step(9, 2, 12, 5)
    assert_point({ 10, 5 }, x, y)
    assert.is_true(hit and x < 10)
    assert_point({ 10, 10 }, zone:clamp_step(9, 2, 120, 500))
  end)

  it("never tunnels, however long the step", function()
    local zone = meshes.loose { square(0, 0, 2.1, 1), square(0, 1, 1, 5), square(1.1, 1, 2.1, 5) }
    for _, length in ipairs { 0.5, 500, 1e14 } do
      assert_point({ 1, 3 }, zone:clamp_step(0.9, 3, 0.9 + length, 3))
    end
  end)

  it("stays on its side of a wall without thickness", function()
    local zone = prowl.zone.from_shapes { walkable = { square(0, 0, 2, 1) }, walls = { { 1, 0, 1, 1 } } }
    for _, start in ipairs { 0.5, 1.5 } do
      local x, y = zone:clamp_step(start, 0.5, 1, 0.5)
      for step = 1, 100 do
        x, y = zone:clamp_step(x, y, x + (1 - start) / 4, y + (step < 50 and 0.03 or -0.03))
        assert.equal(start < 1, x < 1)
      end
    end
  end)

  it("does not stick on inner edges or vertices", function()
    local faces = {}
    for i = 0, 35 do
      faces[i + 1] = square(i % 6, math.floor(i / 6), i % 6 + 1, math.floor(i / 6) + 1)
    end
    local zone = meshes.loose(faces)
    for _, move in ipairs { { 1, 0 }, { 1, 1 }, { 0.5, 0.5 }, { 0, 2 }, { 2, 1 } } do
      local x, y, polygon = zone:clamp_step(1, 1, 1 + move[1], 1 + move[2])
      assert.same(
        { 1 + 2 * move[1], 1 + 2 * move[2] },
        { meshes.unpack({ zone:clamp_step(x, y, x + move[1], y + move[2], polygon) }, 1, 2) }
      )
    end
    assert_point({ 5.5, 0 }, zone:clamp_step(0, 0, 5.5, -3))
  end)

  it("slides on past the end of a wall, and round a bend, but not back", function()
    local ell = meshes.loose { square(0, 0, 4, 1), square(3, 1, 4, 4) }
    assert_point({ 3.5, 1 }, ell:clamp_step(2, 0.5, 3.5, 2))
    local funnel = meshes.loose { { { 0, 0 }, { 4, 0 }, { 8, 2 }, { 0, 4 } } }
    assert_point({ 5.6, 0.8 }, funnel:clamp_step(2, 0.5, 6, -1))
    assert_point({ 8, 2 }, funnel:clamp_step(2, 2, 50, 3))
  end)

  it("follows slopes and keeps to its floor", function()
    local stairs = meshes.loose { slab(0, 0, 2, 1, 0), slab(2, 0, 4, 1, 0, 2), slab(4, 0, 6, 1, 2) }
    assert_point({ 3, 1, 0.5 }, stairs:clamp_step(1, 0, 0.5, 3, 0, 0.5))
    local zone = meshes.storeys()
    assert_point({ 8, 0, 8 }, zone:clamp_step(2, 0, 2, 8, 3, 8))
    assert_point({ 10, 3, 2 }, zone:clamp_step(2, 3, 2, 12, 0, 2))
  end)

  it("ignores a stale polygon", function()
    local zone = meshes.storeys()
    for _, polygon in ipairs { zone:polygon(2, 0, 3), zone:polygon(15, 1.5, 5), 1e6 } do
      assert_point({ 3, 3, 3 }, zone:clamp_step(2, 3, 3, 3, 3, 3, polygon))
    end
  end)

  it("takes a start that is just off the mesh, and no other", function()
    local zone = meshes.floor(10, 10, { inset = 0.5 })
    assert_point({ 1, 5 }, zone:clamp_step(-0.5, 5, 1, 5))
    assert.same({ nil, "start_off_mesh" }, { zone:clamp_step(-2, 5, 1, 5) })
  end)

  it("holds through a million random steps", function()
    local random = seeded(2)
    for level = 1, 10 do
      local on_lattice = level % 2 == 0
      local zone = on_lattice and cells(random) or assert(prowl.zone.from_shapes(meshes.yard(random, 40, 40)))
      local moves, into = {}, nil
      for i = 1, 1009 do
        local length = on_lattice and random.pick { 0.5, 1, 2, 30 } or 10 ^ random.number(-3, 2)
        moves[i] = length * (on_lattice and random.integer(-2, 2) or random.number(-1, 1))
      end
      for walker = 1, 200 do
        local x, y = zone:random_point()
        local group, polygon = zone:group(x, y), nil
        for step = 1, 500 do
          if on_lattice and step % 7 == 0 then
            x, y = math.floor(x / 2) * 2 + 1, math.floor(y / 2) * 2 + 1
          end
          local dx, dy = moves[(walker * 31 + step) % 1009 + 1], moves[(walker + step * 17) % 1009 + 1]
          local next_x, next_y, next_polygon, hit =
            zone:clamp_step(x, y, x + dx, y + dy, step % 2 == 0 and polygon or nil)
          local length = math.sqrt(dx * dx + dy * dy)
          local fault = zone:group(next_x, next_y) ~= group and "left its group"
            or not hit and math.abs(next_x - x - dx) + math.abs(next_y - y - dy) > 2e-4 and "stuck"
          if step % 25 == 0 then
            -- Whatever it slid along, a path no longer than the step leads to where it ended.
            into = zone:find_path(x, y, next_x, next_y, { into = into })
            fault = fault or into:length() > length + 2e-4 and "crossed a wall"
          end
          if fault then error(("%s: level %d, from %.17g %.17g by %.17g %.17g"):format(fault, level, x, y, dx, dy)) end
          x, y, polygon = next_x, next_y, next_polygon
        end
      end
    end
  end)

  it("changes floor only by the ramp, over many random steps", function()
    local zone, random, x, y, z, polygon = meshes.storeys(), seeded(3), 5, 0, 5, nil
    local lowest, highest = 3, 0
    for _ = 1, 30000 do
      local dx, dz, last = random.number(-1, 1), random.number(-1, 1), y
      x, y, z, polygon = zone:clamp_step(x, y, z, x + dx, random.number(0, 3), z + dz, polygon)
      if math.abs(y - last) > 0.375 * math.sqrt(2) + 1e-4 then error "changed floor" end
      lowest, highest = math.min(lowest, y), math.max(highest, y)
    end
    assert.same({ 0, 3 }, { lowest, highest })
  end)
end)

describe("a stepper", function()
  for name, make in pairs {
    ["a yard"] = function() return assert(prowl.zone.from_shapes(meshes.yard(seeded(1), 12, 4))) end,
    ["two storeys"] = meshes.storeys,
  } do
    it("equals single steps on " .. name .. ", with and without clearance", function()
      for _, clearance in ipairs { 0, 0.3 } do
        local zone, random, bodies, positions = make(), seeded(2), {}, {}
        local size = zone:info().dimensions
        for i = 1, 40 do
          bodies[i] = i == 7 and { -50, -50, size == 3 and -50 or nil } or { zone:random_point() }
          for axis = 1, size do
            positions[#positions + 1] = bodies[i][axis]
          end
        end
        local stepper = zone:stepper()
        for round = 0, 30 do
          if round == 15 then zone:add_obstacle { x = 4, y = 4, radius = 2 } end
          local moves = {}
          for i = 1, 2 * #bodies do
            local at = size * math.floor((i - 1) / 2) + (i % 2 == 1 and 1 or size)
            moves[i] = round > 0 and random.number(-1, 1) or 0
            positions[at] = positions[at] + moves[i]
          end
          stepper:clamp(positions, clearance)
          for i, from in ipairs(bodies) do
            local to = { meshes.unpack(from) }
            to[1], to[size] = to[1] + moves[2 * i - 1], to[size] + moves[2 * i]
            local result = { zone:clamp_step(from, to, nil, clearance) }
            bodies[i] = result[1] and { meshes.unpack(result, 1, size) } or from
            assert(select(2, stepper:polygon(i)) == (result[1] == nil and "off_mesh" or result[size + 2]))
            for axis = 1, size do
              assert(math.abs(bodies[i][axis] - positions[size * (i - 1) + axis]) < 1e-9)
            end
          end
        end
      end
    end)
  end

  it("starts afresh with a body that is forgotten or new to the list", function()
    local zone = meshes.floor(9, 9)
    zone:add_obstacle { x = 4, y = -1, width = 1, height = 11 }
    local stepper, positions = zone:stepper():clamp { 1, 1, 1, 2, 1, 3 }, { 8, 1, 8, 2, 8, 3 }
    stepper:clamp({ 1, 1, 1, 2 }):forget(2):clamp(positions)
    assert.near(4, positions[1], 1e-3)
    assert.same({ 1, 8, 2, 8, 3 }, { meshes.unpack(positions, 2) })
  end)

  it("names a wrong number, and then has moved nobody", function()
    local zone = meshes.floor(9, 9)
    zone:add_obstacle { x = 4, y = 2, width = 1, height = 5 }
    local stepper, positions = zone:stepper():clamp { 1, 4, 1, 1 }, { 1, 1, 0, 0 / 0 }
    raises("'positions[4]' must be a finite number", function() stepper:clamp(positions) end)
    raises("2 numbers for each body", function() stepper:clamp { 1, 1, 2 } end)
    positions = { 8, 4 }
    stepper:clamp(positions)
    assert.same(4, positions[2])
    assert.near(4, positions[1], 1e-3)
  end)
end)
