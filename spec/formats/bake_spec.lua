local prowl = require "prowl"
local raises = require "spec.support.raises"
local support = require "spec.formats.support"

local bake = prowl.zone.bake

local function empty() return { vertices = {}, faces = {} } end

local function add_face(level, ...)
  local face = {}
  for i, corner in ipairs { ... } do
    level.vertices[#level.vertices + 1] = corner
    face[i] = #level.vertices
  end
  level.faces[#level.faces + 1] = face
  return level
end

-- A floor that rises from `low` at `x` to `high` at `far_x`.
local function add_floor(level, x, z, far_x, far_z, low, high)
  high = high or low
  return add_face(level, { x, low, z }, { x, low, far_z }, { far_x, high, far_z }, { far_x, high, z })
end

local function add_block(level, x, z, far_x, far_z, low, high)
  local corners = { { x, z }, { x, far_z }, { far_x, far_z }, { far_x, z } }
  for i, a in ipairs(corners) do
    local b = corners[i % 4 + 1]
    add_face(level, { a[1], low, a[2] }, { b[1], low, b[2] }, { b[1], high, b[2] }, { a[1], high, a[2] })
  end
  return add_floor(level, x, z, far_x, far_z, high)
end

local function mapped(level, change)
  local vertices = {}
  for i, vertex in ipairs(level.vertices) do
    vertices[i] = { change(vertex[1], vertex[2], vertex[3]) }
  end
  return { vertices = vertices, faces = level.faces }
end

-- A hall with a pillar, and a ramp up to a gallery.
local function hall()
  local level = add_block(add_floor(empty(), 0, 0, 30, 20, 0), 14, 9, 16, 11, 0, 5)
  return add_floor(add_floor(level, 5, 0, 20, 4, 0, 3), 20, 0, 30, 20, 3)
end

describe("without its module, baking", function()
  it("says how to get it", function()
    local loaded, cpath = package.loaded.prowl_bake, package.cpath
    package.loaded.prowl_bake, package.cpath = nil, "" -- luacheck: ignore 122
    local zone, message = bake(hall())
    package.loaded.prowl_bake, package.cpath = loaded, cpath -- luacheck: ignore 122
    assert.is_nil(zone)
    assert.matches("needs the optional module prowl_bake.*librecast%-dev.*make bake", message)
  end)
end)

if not pcall(require, "prowl_bake") then return pending "baking: prowl_bake is not built, for want of librecast-dev" end

describe("baking", function()
  it("finds both storeys at their heights, shrunk by the radius", function()
    local zone = assert(bake(hall(), { radius = 0.5 }))
    assert.equal(0.5, zone:info().inset)
    assert.near(0, select(2, zone:nearest(25, 0.5, 15)), 1e-9)
    assert.near(3, select(2, zone:nearest(25, 2.5, 15)), 1e-9)
    assert.near(1.5, select(2, zone:nearest(12.5, 1.5, 2)), 0.15)
    assert.is_true(assert(zone:find_path(25, 0, 15, 25, 3, 15)):length() > 40)
    assert.is_false(zone:contains(13.7, 0, 10))
    assert.is_true(zone:contains(13, 0, 10))
  end)

  local function crosses(level, options, height)
    return (assert(bake(level, options)):reachable({ 2, 0, 4 }, { 18, height or 0, 4 }))
  end

  it("climbs a ledge by 'step', a ramp by 'slope', and passes a beam by 'height' and a door by 'radius'", function()
    local ledge = add_block(add_floor(empty(), 0, 0, 10, 8, 0), 10, 0, 20, 8, 0, 0.6)
    assert.same({ true, false }, { crosses(ledge, { step = 0.7 }, 0.6), crosses(ledge, { step = 0.5 }, 0.6) })
    local ramp = add_floor(add_floor(add_floor(empty(), 0, 0, 8, 8, 0), 8, 0, 12, 8, 0, 2.3), 12, 0, 20, 8, 2.3)
    assert.same(
      { true, false },
      { crosses(ramp, { slope = math.rad(31) }, 2.3), crosses(ramp, { slope = math.rad(29) }, 2.3) }
    )
    local beam = add_block(add_floor(empty(), 0, 0, 20, 8, 0), 10, 0, 11, 8, 1.7, 2.5)
    assert.same({ true, false }, { crosses(beam, { height = 1.5 }), crosses(beam, { height = 1.9 }) })
    local door = add_block(add_block(add_floor(empty(), 0, 0, 20, 8, 0), 10, 0, 11, 3, 0, 3), 10, 5, 11, 8, 0, 3)
    assert.same({ true, false }, { crosses(door, { radius = 0.5 }), crosses(door, { radius = 1.1 }) })
  end)

  it("picks cells fine enough for a steep ramp where the step is small", function()
    local ramp = add_floor(add_floor(add_floor(empty(), 0, 0, 8, 8, 0), 8, 0, 12, 8, 0, 3.8), 12, 0, 20, 8, 3.8)
    assert.is_true(crosses(ramp, {}, 3.8))
    assert.is_true(crosses(ramp, { step = 0.25 }, 3.8))
  end)

  it("follows hills, and joins them across every tile's border", function()
    local function height(x, z) return 1.5 * math.sin(x / 4) * math.cos(z / 5) end
    local level = empty()
    for x = 0, 39 do
      for z = 0, 39 do
        add_floor(level, x, z, x + 1, z + 1, 0)
      end
    end
    level = mapped(level, function(x, _, z) return x, height(x, z), z end)
    for _, tile_size in ipairs { 16, 50, 1024 } do
      local zone = assert(bake(level, { tile_size = tile_size }))
      assert.near(38.5 ^ 2, zone:info().area, 25)
      for seed = 1, 200 do
        local x, y, z = zone:random_point { seed = seed }
        assert.near(height(x, z), y, 0.35)
        if math.max(math.abs(x - 20), math.abs(z - 20)) < 18 then
          assert.is_true(zone:can_walk(20, height(20, 20), 20, x, y, z))
        end
      end
    end
  end)

  it("climbs a spiral stair that passes over itself", function()
    local level = empty()
    local function at(radius, i)
      return { radius * math.cos(i * math.pi / 12), i / 8, radius * math.sin(i * math.pi / 12) }
    end
    for i = 0, 95 do
      add_face(level, at(2, i), at(2, i + 1), at(6, i + 1), at(6, i))
    end
    assert.is_true(assert(assert(bake(level)):find_path(at(4, 2), at(4, 94))):length() > 55)
  end)

  it("cuts a concave face, and reads a file", function()
    local zone = assert(bake(support.path "ell.glb", { node = "nav mesh", scale = 10 }))
    assert.is_true(zone:contains(35, 5, 35))
    assert.is_false(assert(bake(support.path "ell.obj", { scale = 10 })):contains(25, 5, 15))
    assert.near(zone:info().area, assert(bake(support.path "ell.outside.gltf", { scale = 10 })):info().area, 1)
  end)

  it("keeps a mirrored node's floor up", function()
    local path = support.scratch_folder "bake" .. "/mirrored.gltf"
    assert(
      require("prowl.files").write(
        path,
        support.edit(support.read "ell.gltf", '"mesh":0', '"mesh":0,"scale":[-10,1,10]')
      )
    )
    assert.is_true(assert(bake(path)):contains(-35, 0.5, 35))
  end)

  it("gives the same ground in any unit, far from the origin, and with z up", function()
    local area = assert(bake(hall())):info().area
    assert.near(area * 64 ^ 2, assert(bake(hall(), { scale = 64, radius = 32 })):info().area, 1)
    assert.near(
      area,
      assert(bake(mapped(hall(), function(x, y, z) return x + 5e6, y - 5e5, z - 5e6 end))):info().area,
      1e-3
    )
    local turned = assert(bake(mapped(hall(), function(x, y, z) return x, -z, y end), { up = "z" }))
    assert.near(area, turned:info().area, area / 50)
    assert.near(3, select(3, turned:nearest(25, -15, 2.5)), 1e-9)
  end)

  it("gives the same zone on any number of #threads", function()
    local alone = assert(bake(hall(), { tile_size = 24 })):encode()
    assert.equal(alone, assert(bake(hall(), { tile_size = 24, threads = 3 })):encode())
    assert.equal(alone, assert(bake(hall(), { tile_size = 24, threads = 2, progress = function() end })):encode())
  end)

  it("reports each tile to a callback, which may yield, cancel or raise", function()
    local steps = coroutine.wrap(function() return bake(hall(), { tile_size = 64, progress = coroutine.yield }) end)
    for tile = 1, 4 do
      assert.same({ tile, 4 }, { steps() })
    end
    assert.equal(assert(bake(hall(), { tile_size = 64 })):encode(), steps():encode())
    assert.same(
      { nil, "cancelled" },
      { bake(hall(), { tile_size = 64, progress = function(done) return done < 2 end }) }
    )
    assert.has_error(function()
      bake(hall(), { progress = function() error("stop", 0) end })
    end, "stop")
  end)

  local function cause(level, options) return select(2, bake(level, options)) end
  local floor = add_floor(empty(), 0, 0, 10, 10, 0)

  it("names the likely cause where nothing is walkable", function()
    assert.matches("Is the scale right", cause(floor, { scale = 0.01 }))
    assert.matches('Is the up axis right%? Pass up = "z"', cause(mapped(floor, function(x, y, z) return x, -z, y end)))
    assert.matches("'radius' of 6", cause(floor, { radius = 6, height = 2, cell_size = 0.25 }))
    assert.matches("'slope'", cause(add_floor(empty(), 0, 0, 10, 10, 0, 5), { slope = 0.2 }))
    assert.matches("'height' of 2", cause(add_floor(add_floor(empty(), 0, 0, 9, 9, 0), 9, 0, 0, 9, 1)))
    local mirrored = mapped(floor, function(x, y, z) return -x, y, z end)
    assert.matches('Is the winding reversed%? Pass winding = "clockwise"', cause(mirrored))
    assert.is_truthy(bake(mirrored, { winding = "clockwise" }))
    assert.is_truthy(bake(mirrored, { winding = "either" }))
  end)

  it("refuses what is past its limits, before any work", function()
    assert.matches("past the limit.*'scale'.*'cell_size'", cause(floor, { scale = 1000 }))
    assert.matches(
      "past the limit.*'cell_height'",
      cause(add_floor(add_floor(empty(), 0, 0, 9, 9, 0), 0, 0, 9, 9, 900))
    )
    local tower = empty()
    for storey = 1, 70 do
      add_floor(tower, 0, 0, 5, 5, 3 * storey)
    end
    assert.matches("limit of 62 floors", cause(tower))
  end)

  it("refuses bad data", function()
    assert.matches("face 1 uses vertex 9", cause { vertices = floor.vertices, faces = { { 1, 2, 9 } } })
    assert.matches("no faces", cause(empty()))
    assert.matches("^no/such.obj: No such file", cause "no/such.obj")
    assert.matches("saved%-1.json: this is a saved zone", cause(support.path "saved-1.json"))
  end)

  it("raises for misuse", function()
    raises("prowl.zone.bake: 'level' must be", function() bake() end)
    raises("prowl.zone.bake: unknown option 'raduis'", function() bake(floor, { raduis = 1 }) end)
    raises(
      "prowl.zone.bake: 'slope' must be from 0 to pi / 2; it is in radians",
      function() bake(floor, { slope = 45 }) end
    )
    raises("prowl.zone.bake: 'step' must be less than 'height'", function() bake("data/keep.obj", { step = 3 }) end)
    raises("raise 'cell_size'", function() bake(floor, { radius = 1, cell_size = 0.001 }) end)
    raises("'progress' must be a function", function() bake(floor, { progress = true }) end)
  end)
end)
