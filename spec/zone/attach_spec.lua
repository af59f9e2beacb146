local helpers = require "spec.zone.helpers"
local meshes = require "spec.support.meshes"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local seeded = require "spec.support.random"
local length, rectangle, room, slab = helpers.length, helpers.rectangle, helpers.room, meshes.slab

describe("an attached piece", function()
  it("joins along a border that shares no vertex, as often as it is attached", function()
    local zone, piece = room(10, 10, { radius = 0.5 }), room(7, 3, { radius = 0.5 })
    local first = assert(zone:attach(piece, { offset = { 10, 2.3 }, id = "east" }))
    assert(zone:attach(piece, { offset = { 17, 2.3 } }))
    assert.same({ "piece", 10, 2.3 }, { first:type(), first:offset() })
    assert.same({ 10, 2.3, 17, 5.3 }, { first:bounds() })
    assert.same({ 22, true }, { length(zone, 1, 4, 23, 4), zone:can_see(1, 4, 23, 4) })
    first:remove()
    assert.same({ false, 2, 1 }, { zone:reachable(1, 4, 23, 4), zone:info().groups, piece:info().groups })
  end)

  it("brings its areas, obstacles, doors and links, and takes them away", function()
    local zone = room(10, 10)
    local piece = room(10, 10, { areas = { mud = { rectangle(1, 0, 1, 10) } }, walls = { { 8, 0, 8, 10 } } })
    piece:add_area("fire", rectangle(3, 0, 1, 10))
    piece:add_obstacle(rectangle(4.5, 1, 1, 1), { id = "crate" })
    piece:add_door(rectangle(6, 0, 0.2, 10), { id = "gate", keys = "iron" })
    piece:add_link { from = { 7, 5 }, to = { 9, 5 }, kind = "vault" }
    local yard = assert(zone:attach(piece, { offset = { 10, 0 }, id = "yard" }))
    assert.same({ 15, 1.5 }, { zone:get("yard/crate"):position() })
    assert.same({ false, false }, { zone:contains(15, 1.5), zone:reachable(5, 5, 19, 5) })
    assert.is_true(zone:reachable(5, 5, 19, 5, { keys = "iron" }))
    for _, name in ipairs { "mud", "fire", "vault" } do
      assert.is_false(zone:reachable(5, 5, 19, 5, { keys = "iron", costs = { [name] = false } }))
    end
    local gate = zone:get("yard/gate"):set_state "open"
    assert.equal("shut", piece:get("gate"):state())
    yard:remove()
    for member in zone:each() do
      error(tostring(member) .. " is left")
    end
    raises("was removed", function() gate:state() end)
  end)

  it("joins across a step, and not up a cliff", function()
    for rise, joins in pairs { [0.3] = true, [-0.3] = true, [1] = false } do
      local zone = meshes.loose { slab(0, 0, 10, 10, 0) }
      assert(zone:attach(meshes.loose { slab(0, 0, 5, 4, 0) }, { offset = { 10, rise, 3 } }))
      assert.equal(joins, zone:reachable(5, 0, 5, 14, rise, 5))
    end
  end)

  it("joins when each was baked alone, brings its occluders, and stays apart behind a wall", function()
    local floor = { 0, -0.2, 0, 10, 0, 10 }
    local zone, piece = helpers.bake { floor }, helpers.bake { floor, { 0, 0, 0, 0.1, 3, 6 } }
    local east = assert(zone:attach(piece, { offset = { 10, 0, 0 } }))
    assert.near(10, length(zone, 5, 0, 8, 15, 0, 8), 1e-6)
    assert.same({ false, false }, { zone:can_walk(5, 0, 3, 15, 0, 3), zone:can_see(5, 1, 3, 15, 1, 3) })
    east:remove()
    assert.is_true(zone:can_see(5, 1, 3, 15, 1, 3))
  end)

  it("gives the ways of a level that was baked whole, to within the baker's cells", function()
    for seed = 1, helpers.ROUNDS do
      local random, all, zone = seeded(seed), {}, nil
      for place = 0, 3 do
        local boxes, dx, dz = { { 0, -0.2, 0, 10, 0, 10 } }, place % 2 * 10, math.floor(place / 2) * 10
        for i = 2, 4 do
          local x, z = random.integer(0, 4) * 2, random.integer(0, 4) * 2
          boxes[i] = { x, 0, z, x + 2, 3, z + 2 }
        end
        for _, box in ipairs(boxes) do
          all[#all + 1] = { box[1] + dx, box[2], box[3] + dz, box[4] + dx, box[5], box[6] + dz }
        end
        local piece = helpers.bake(boxes)
        zone = zone or piece
        if place > 0 then assert(zone:attach(piece, { offset = { dx, 0, dz } })) end
      end
      local whole = helpers.bake(all)
      for _ = 1, 100 do
        local from = { random.integer(0, 9) * 2 + 1, 0, random.integer(0, 9) * 2 + 1 }
        local to = { random.integer(0, 9) * 2 + 1, 0, random.integer(0, 9) * 2 + 1 }
        local expected = length(whole, from, to) or -1
        assert.near(expected, length(zone, from, to) or -1, 0.3 + 0.02 * expected)
        from[2], to[2], from[1] = 1, 1, from[1] + 0.123
        assert.equal(whole:can_see(from, to), zone:can_see(from, to))
      end
    end
  end)

  it("keeps its detail 100 km from the origin", function()
    local piece = room(16, 16, { walls = { { 8, 0, 8, 7.69 }, { 8, 8.31, 8, 16 } }, radius = 0.3 })
    local zone, near = room(16, 16, { radius = 0.3 }), length(piece, 1, 1, 15, 1)
    for i = 0, 1 do
      assert(zone:attach(piece, { offset = { 1e5 + 16 * i, -1e5 } }))
    end
    zone:add_ground(rectangle(1e5 + 32, 1 - 1e5, 1, 0.61))
    assert.near(near, length(zone, 1e5 + 17, 1 - 1e5, 1e5 + 31, 1 - 1e5), 1e-6)
    assert.is_true(zone:reachable(1e5 + 1, 1 - 1e5, 1e5 + 32.6, 1.305 - 1e5, { snap = 0 }))
    assert.is_false(zone:reachable(1e5 + 1, 1 - 1e5, 1e5 + 31, 1 - 1e5, { clearance = 0.02 }))
  end)

  it("is refused with the cause, and changes nothing", function()
    local zone, piece = room(10, 10, { radius = 0.5 }), room(10, 10, { radius = 0.5 })
    piece:add_area("fire", rectangle(1, 1, 1, 1))
    assert(zone:attach(piece, { offset = { 10, 0 }, id = "east" }))
    local before = zone:encode()
    local function refused(cause, other, x, y)
      local handle, message = zone:attach(other, { offset = { x, y } })
      assert.is_nil(handle)
      assert.matches(cause, message)
    end
    refused("overlaps the zone's ground near", piece, -9.9, 0)
    refused("overlaps the zone's ground near", piece, 15, 5)
    refused("other axes: it is 3D with y up", meshes.storeys(), 0, 10)
    refused("other axes: it is 2D in x and z", room(5, 5, { radius = 0.5, plane = "xz" }), 0, 10)
    refused("made for a radius of 0.2, and the zone for 0.5", room(5, 5, { radius = 0.2 }), 0, 10)
    raises("already in use", function() zone:attach(piece, { offset = { 0, 10 }, id = "east" }) end)
    assert.equal(before, zone:encode())
  end)

  it("leaves no memory behind", function()
    local zone, piece, placed, early = room(8, 8, { radius = 0.3 }), room(8, 8, { radius = 0.3 }), {}, nil
    piece:add_obstacle(rectangle(3, 3, 1, 1))
    for i = 1, 200 do
      placed[i] = assert(zone:attach(piece, { offset = { 8 * i, 0 } }))
      if i > 2 then placed[i - 2]:remove() end
      if i == 50 then early = zone:info().bytes end
    end
    assert.is_true(zone:info().bytes <= 1.1 * early)
    assert.equal(2, prowl.zone.decode(zone:encode()):info().groups)
  end)
end)

describe("a zone's own level", function()
  it("leaves like a piece, and comes back to the very same ground", function()
    local zone = room(10, 10, { radius = 0.5 })
    assert(zone:attach(room(10, 10, { radius = 0.5 }), { offset = { 10, 0 } }))
    local whole, with_level = helpers.triangle_set(zone), zone:encode_changes()
    assert.equal(zone, zone:set_level_enabled(false))
    local function assert_gone(from)
      assert.same({ 81, false, false }, { from:info().area, from:contains(5, 5), from:can_see(15, 5, 5, 5) })
      assert.near(11, from:clamp_step(15, 5, 5, 5, nil, 0.5), 1e-3)
    end
    assert_gone(zone)
    assert_gone(assert(prowl.zone.decode(zone:encode())))
    local without_level = zone:encode_changes()
    assert(zone:restore_changes(with_level))
    assert.equal(whole, helpers.triangle_set(zone))
    assert(zone:restore_changes(without_level))
    assert_gone(zone)
    assert.equal(whole, helpers.triangle_set(zone:set_level_enabled(true)))
  end)

  it("can leave nothing, and does not come back over a piece", function()
    local zone = room(10, 10):set_level_enabled(false)
    assert.same({ 0, nil, "off_mesh" }, { zone:info().polygons, zone:random_point() })
    assert.same({ nil, "start_off_mesh" }, { zone:find_path(1, 1, 2, 2, { clearance = 0.2 }) })
    local piece = assert(zone:attach(room(4, 4), { offset = { 8, 0 } }))
    assert.matches("overlaps a piece", select(2, zone:set_level_enabled(true)))
    piece:remove()
    assert.equal(8, length(zone:set_level_enabled(true), 1, 1, 9, 1))
  end)

  it("takes its occluders with it, and leaves those of pieces", function()
    local function yard()
      local zone = meshes.loose { slab(0, 0, 10, 10, 0) }
      zone:set_occluders { vertices = { { 5, 0, 0 }, { 5, 0, 10 }, { 5, 9, 5 } }, faces = { { 1, 2, 3 } } }
      return zone
    end
    local zone = yard()
    assert(zone:attach(yard(), { offset = { 10, 0, 0 } }))
    local function sights(from) return { from:can_see(1, 1, 5, 9, 1, 5), from:can_see(11, 1, 5, 19, 1, 5) } end
    assert.same({ true, false }, sights(zone:set_level_enabled(false)))
    local loaded = assert(prowl.zone.decode(zone:encode()))
    assert.same({ true, false }, sights(loaded))
    assert.same({ false, false }, sights(loaded:set_level_enabled(true)))
    assert.same({ false, false }, sights(zone:set_level_enabled(true)))
  end)
end)
