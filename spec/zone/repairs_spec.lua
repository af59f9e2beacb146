local corpus = require "spec.support.corpus"
local meshes = require "spec.support.meshes"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local seeded = require "spec.support.random"
local loose, slab, square = meshes.loose, meshes.slab, meshes.square

local function repairs(zone)
  local made = {}
  for kind, count in pairs(zone:info().repairs) do
    made[kind] = count > 0 and count or nil
  end
  return made
end

describe("making a zone", function()
  it("welds vertices that are a hair apart", function()
    local zone = loose { square(0, 0, 1, 1), square(1.000005, 0, 2, 1) }
    assert.equal(1, zone:info().groups)
    assert.same({ welded = 2 }, repairs(zone))
    assert.equal(2, #zone:find_path(0.5, 0.5, 1.5, 0.5))
    assert.equal(1, loose({ slab(0, 0, 1, 1, 0), slab(1, 0, 2, 1, 0.000005) }):info().groups)
  end)

  it("welds as far as it is told to", function()
    local apart = { square(0, 0, 1, 1), square(1.01, 0, 2, 1) }
    assert.equal(2, loose(apart):info().groups)
    assert.equal(1, loose(apart, { weld = 0.02 }):info().groups)
    assert.equal(2, loose({ square(0, 0, 1, 1), square(1.000005, 0, 2, 1) }, { weld = 0 }):info().groups)
  end)

  it("mends a T-junction", function()
    local zone = loose { square(0, 0, 4, 4), square(4, 0, 8, 1) }
    assert.same({ welded = 1, t_junctions = 1 }, repairs(zone))
    assert.is_true(zone:can_walk(1, 0.5, 7, 0.5))
    meshes.assert_point({ 4, 2.5 }, zone:clamp_step(3.9, 3, 4.5, 2.5))
  end)

  it("leaves ground that only touches apart", function()
    assert.equal(2, loose({ square(0, 0, 1, 1), square(1, 1, 2, 2) }):info().groups)
    local zone = loose { square(0, 0, 4, 4), { { 4, 2 }, { 6, 1 }, { 6, 3 } } }
    assert.equal(2, zone:info().groups)
    assert.same({}, repairs(zone))
  end)

  for _, unit in ipairs { { "metres", 1, 0 }, { "pixels", 64, 0 }, { "metres, far from the origin", 1, 500000 } } do
    it("joins a shuffled, turned and noisy brick floor in " .. unit[1], function()
      local random, faces, scale, origin = seeded(unit[2] + unit[3]), {}, unit[2], unit[3]
      local cosine, sine = prowl.math.direction(0.7)
      for row = 0, 11 do
        local x = 0
        while x < 20 do
          local next_x, face = math.min(20, x + random.integer(1, 12) / 4), {}
          for _, corner in ipairs(square(x, row, next_x, row + 1)) do
            local u, v = corner[1] + random.number(-2e-5, 2e-5), corner[2] + random.number(-2e-5, 2e-5)
            local point = { origin + scale * (u * cosine - v * sine), origin + scale * (u * sine + v * cosine) }
            table.insert(face, row % 2 == 0 and 1 or #face + 1, point)
          end
          table.insert(faces, random.integer(1, #faces + 1), face)
          x = next_x
        end
      end
      local zone = loose(faces)
      local walls, length = zone:walls(), 0
      for i = 1, #walls, 4 do
        length = length + math.sqrt((walls[i] - walls[i + 2]) ^ 2 + (walls[i + 1] - walls[i + 3]) ^ 2)
      end
      assert.near(64, length / scale, 1e-2)
      assert.near(240, zone:info().area / scale ^ 2, 1e-2)
    end)
  end

  it("joins tile borders at slightly different heights only within 'step'", function()
    local tiles = { slab(0, 0, 4, 4, 0), slab(4, 0, 8, 1.5, 0.2), slab(4, 1.5, 8, 4, 0.2), slab(4, 0, 8, 4, 3) }
    assert.equal(3, loose(tiles):info().groups)
    local zone = loose(tiles, { step = 0.3 })
    assert.equal(2, zone:info().groups)
    meshes.assert_point({ 6, 0.2, 3 }, zone:clamp_step(2, 0, 3, 6, 3, 3))
  end)

  it("joins the treads of stairs across their risers", function()
    local faces = { slab(-4, -4, 0, 4, 0) }
    for i = 0, 4 do
      faces[#faces + 1] = { { i, i * 0.2, 0 }, { i, i * 0.2, 1 }, { i, i * 0.2 + 0.2, 1 } }
      faces[#faces + 1] = { { i, i * 0.2, 0 }, { i, i * 0.2 + 0.2, 1 }, { i, i * 0.2 + 0.2, 0 } }
      faces[#faces + 1] = slab(i, 0, i + 1, 1, i * 0.2 + 0.2)
    end
    local zone = loose(faces)
    assert.equal(10, repairs(zone).vertical)
    assert.is_true(zone:can_walk(-2, 0, 0.5, 4.5, 1, 0.5))
    meshes.assert_point({ 2.5, 0.6, 0.5 }, zone:clamp_step(-2, 0, 0.5, 2.5, 0, 0.5))
  end)

  it("counts flipped, concave, duplicate and empty faces", function()
    local zone = assert(prowl.zone.new {
      vertices = { { 0, 0 }, { 4, 0 }, { 4, 1 }, { 1, 1 }, { 1, 4 }, { 0, 4 }, { 5, 0 }, { 5, 1 } },
      faces = { { 3, 4, 5, 6, 1, 2 }, { 2, 7, 8 }, { 7, 8, 2 }, { 2, 3, 8 }, { 1, 2, 7 }, { 1, 1, 6 }, { 1, 2 }, {} },
    })
    assert.same({ concave = 1, flipped = 1, duplicate = 1, empty = 4 }, repairs(zone))
    assert.equal(8, zone:info().area)
    assert.equal(1, zone:info().groups)
    assert.is_false(zone:contains(2, 2))
  end)

  it("drops a sliver that rounding has folded over its neighbour", function()
    local a, b, middle = { 0, 0 }, { 4, 0 }, { 2, 1e-6 }
    local zone = loose { { a, b, { 2, 3 } }, { b, a, middle }, { middle, a, { 2, -3 } }, { b, middle, { 2, -3 } } }
    assert.equal(1, zone:info().groups)
    assert.is_true(zone:can_walk(1, 1, 1, -1))
    assert.is_true(zone:can_walk(3, 1, 3, -1))
  end)

  it("joins a ramp, not the floor under it, where three faces share an edge", function()
    local zone = loose { slab(0, 0, 4, 4, 0), slab(4, 0, 8, 4, 0), slab(4, 0, 8, 4, 0, 2) }
    assert.equal(1, repairs(zone).branching)
    meshes.assert_point({ 6, 1, 2 }, zone:clamp_step(2, 0, 2, 6, 0, 2))
  end)

  it("keeps the floors and the detail of a very wide level", function()
    assert.equal(2, loose({ slab(0, 0, 1e6, 1e6, 0), slab(0, 0, 1e6, 1e6, 0.5) }):info().groups)
    local faces = { square(0, 0, 1e5, 1e5), square(-0.3, 0, 0, 0.3), square(-0.7, 0, -0.4, 0.3) }
    for i = 1, 4 do
      faces[#faces + 1] = square(0, -2e4 * i, 1e5, -2e4 * (i - 1))
    end
    local zone = loose(faces)
    assert.equal(2, zone:info().groups)
    assert.equal(14, zone:info().polygons - repairs(zone).t_junctions)
  end)

  it("takes a strip of 300,000 triangles", function()
    local mesh = { vertices = { { 0, 0 }, { 0, 1 } }, faces = {} }
    for i = 1, 150000 do
      mesh.vertices[2 * i + 1], mesh.vertices[2 * i + 2] = { i, 0 }, { i, 1 }
      mesh.faces[i] = { 2 * i - 1, 2 * i + 1, 2 * i + 2, 2 * i }
    end
    local zone = assert(prowl.zone.new(mesh))
    assert.equal("Zone(2D, 300000 polygons, 1 group)", tostring(zone))
    assert.near(150000, zone:find_path(0, 0.5, 150000, 0.5):length(), 1e-6)
    assert.near(150000, zone:clamp_step(0.5, 0.5, 1e6, 10), 1e-2)
  end)

  it("takes one vertex in 20,000 faces, and 2,000 stacked floors", function()
    local fan, floors = { vertices = { { 0, 0 } }, faces = {} }, {}
    for i = 1, 20000 do
      fan.vertices[i + 1] = { prowl.math.direction(2 * math.pi * i / 20000) }
      fan.faces[i] = { 1, i + 1, i % 20000 + 2 }
    end
    assert.is_true(assert(prowl.zone.new(fan)):can_walk(-0.5, 0, 0.5, 0))
    for i = 1, 2000 do
      floors[2 * i - 1], floors[2 * i] = slab(0, 0, 4, 4, 3 * i), slab(4, 0, 8, 1, 3 * i)
    end
    local tower = loose(floors)
    assert.equal(2000, tower:info().groups)
    meshes.assert_point({ 6, 2100, 0.5 }, tower:nearest(6, 2101, 0.5))
  end)

  it("reads arrays and vectors, with either axis up", function()
    local face = { { 1, 2, 3 } }
    local arrays = { { 0, 0, 5 }, { 2, 0, 5 }, { 0, 2, 5 } }
    local info = prowl.zone.new({ vertices = arrays, faces = face, up = "z", scale = 2, inset = 0.5 }):info()
    assert.same(
      { 3, "z", 8, 0.5, { 0, 0, 10 }, { 4, 4, 10 } },
      { info.dimensions, info.up, info.area, info.inset, info.min, info.max }
    )
    local vectors = { { x = 0, y = 9, z = 0 }, { x = 2, y = 9, z = 0 }, { x = 0, y = 9, z = 2 } }
    local flat = assert(prowl.zone.new { vertices = vectors, faces = face, plane = "xz" })
    assert.equal("xz", flat:info().plane)
    assert.is_nil(flat:info().inset)
    assert.is_true(flat:contains { x = 0.5, y = 100, z = 0.5 })
    assert.equal("xy", prowl.zone.new({ vertices = arrays, faces = face, up = "z", dimensions = 2 }):info().plane)
    raises("dimensions", function() prowl.zone.new { vertices = vectors, faces = face } end)
  end)

  it("names what is wrong", function()
    local points = square(0, 0, 1, 1)
    local function message(mesh) return select(2, prowl.zone.new(mesh)) end
    assert.equal(
      "face 2 uses vertex 5, but there are 4 vertices",
      message { vertices = points, faces = { { 1, 2, 3 }, { 1, 3, 5 } } }
    )
    assert.matches("uses vertex 0", message { vertices = points, faces = { { 0, 1, 2 } } })
    assert.matches("no faces", message { vertices = {}, faces = {} })
    assert.matches("'up'", message { vertices = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 } }, faces = { { 1, 2, 3 } } })
    raises("vertices[2]", function() prowl.zone.new { vertices = { { 0, 0 }, { 0 / 0, 1 } }, faces = {} } end)
    raises("faces[1]", function() prowl.zone.new { vertices = points, faces = { 1, 2, 3 } } end)
    raises("faces[1]", function() prowl.zone.new { vertices = points, faces = { { 1, 2, 2.5 } } } end)
    raises("unknown option 'wield'", function() prowl.zone.new { vertices = points, faces = {}, wield = 1 } end)
  end)

  if corpus.present then
    for _, case in ipairs {
      { "paths/ironharvest.obj", 24, 35111.69 },
      { "navmeshes/blender-level.nav.obj", 24, 168.13 },
      { "navmeshes/all_tiles_navmesh.bin", 33 },
      { "navmeshes/nav_test.solo.positions-indices.json", 17 },
      { "navmeshes/nav_test.tiled.bin", 24 },
    } do
      it("finds the groups of " .. case[1], function()
        local info = assert(prowl.zone.load(corpus.path(case[1]))):info()
        assert.equal(case[2], info.groups)
        if case[3] then assert.near(case[3], info.area, 0.01) end
      end)
    end
  else
    pending "the corpus: PROWL_CORPUS is not set"
  end
end)

describe("a face whose corners are in a line but for rounding", function()
  it("is joined to its neighbour, so that nothing that crosses it leaves a crack", function()
    for tenths = 1, 9 do
      local vertices = { { 0, 0 }, { 0.3 * tenths, 0.7 * tenths }, { 3, 7 }, { -9, 7 }, { 12, 0 } }
      local faces = { { 1, 2, 3 }, { 1, 3, 4 }, { 1, 5, 2 }, { 2, 5, 3 } }
      local zone = assert(prowl.zone.new { vertices = vertices, faces = faces })
      zone:add_obstacle { x = 2, y = 5.5, width = 1, height = 0.25 }
      assert.is_true(zone:can_walk(-1, 3, 4, 3))
      assert.equal(2, #zone:find_path(-1, 3, 4, 3, { clearance = 0.25 }))
    end
  end)
end)
