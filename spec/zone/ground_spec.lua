local helpers = require "spec.zone.helpers"
local meshes = require "spec.support.meshes"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local length, rectangle, slab = helpers.length, helpers.rectangle, meshes.slab

describe("added ground in 2D", function()
  local function two_rooms(radius)
    return assert(
      prowl.zone.from_shapes { walkable = { rectangle(0, 0, 8, 8), rectangle(12, 0, 8, 8) }, radius = radius }
    )
  end

  it("joins the rooms that it is flush against, for feet, eyes and ears, until it is removed", function()
    local zone = two_rooms(0.4)
    local before, muffled = helpers.triangle_set(zone), zone:hear(4, 4, 16, 4, 30)
    local tunnel = zone:add_ground(rectangle(8, 3.5, 4, 1), { id = "tunnel" })
    assert.same({ "ground", tunnel }, { tunnel:type(), zone:get "tunnel" })
    assert.same({ 12, true }, { length(zone, 4, 4, 16, 4), zone:can_see(4, 4, 16, 4) })
    assert.same({ true, false }, { zone:contains(10, 4.09), zone:contains(10, 4.11) })
    assert.is_true(zone:hear(4, 4, 16, 4, 30) > (muffled or 0))
    tunnel:remove()
    assert.same({ false, false }, { zone:reachable(4, 4, 16, 4), zone:can_see(4, 4, 16, 4) })
    assert.equal(before, helpers.triangle_set(zone))
  end)

  it("is seen along but not walked where it is too narrow, until a second shape widens it", function()
    local zone = two_rooms(0.4)
    zone:add_ground(rectangle(8, 3.5, 4, 0.5))
    assert.same({ false, true }, { zone:reachable(4, 4, 16, 4), zone:can_see(4, 3.7, 16, 3.7) })
    zone:add_ground(rectangle(8, 4, 4, 0.5))
    assert.is_true(zone:reachable(4, 4, 16, 4))
  end)

  it("breaches a wall without thickness, but leaves obstacles standing", function()
    local zone = helpers.room(10, 10, { walls = { { 5, 0, 5, 10 } }, radius = 0.2 })
    local rubble = zone:add_obstacle(rectangle(4.5, 3, 1, 4))
    zone:add_ground { x = 5, y = 5, radius = 1 }
    assert.is_false(zone:reachable(1, 5, 9, 5))
    rubble:remove()
    assert.same({ 8, false }, { length(zone, 1, 5, 9, 5), zone:can_see(1, 1, 9, 1) })
  end)

  it("is the same under a heap of overlapping shapes, with their areas", function()
    local zone, walkable = two_rooms(0.2), { rectangle(0, 0, 8, 8), rectangle(12, 0, 8, 8) }
    for i = 1, 12 do
      walkable[#walkable + 1] = { x = 8 + i / 3, y = 4 + i % 3 / 2, radius = 1 + i % 4 }
      zone:add_ground(walkable[#walkable], { area = i == 6 and "ford" or nil })
    end
    assert.near(prowl.zone.from_shapes({ walkable = walkable, radius = 0.2 }):info().area, zone:info().area, 1e-6)
    assert.is_false(zone:reachable(1, 1, 10, 4, { snap = 0, costs = { ford = false } }))
  end)

  it("takes an area", function()
    local zone = two_rooms(0.4)
    zone:add_ground(rectangle(8, 3, 4, 2), { area = "ford" })
    assert.is_false(zone:reachable(4, 4, 16, 4, { costs = { ford = false } }))
  end)

  it("joins a loaded mesh that was shrunk by its maker", function()
    local zone = meshes.loose(
      { meshes.square(0.5, 0.5, 7.5, 7.5), meshes.square(12.5, 0.5, 19.5, 7.5) },
      { inset = 0.5 }
    )
    zone:add_ground(rectangle(8, 3, 4, 2))
    assert.same({ 12, false }, { length(zone, 4, 4, 16, 4), zone:contains(10, 4.6) })
  end)

  it("refuses misuse, and changes nothing", function()
    local zone = two_rooms(0)
    zone:add_ground(rectangle(8, 3, 1, 1), { id = "a" })
    local before = zone:encode()
    raises("no 'height'", function() zone:add_ground(rectangle(8, 3, 4, 2), { height = 1 }) end)
    raises("already in use", function() zone:add_ground(rectangle(8, 3, 4, 2), { id = "a", area = "mud" }) end)
    assert.matches("must lie within", select(2, zone:add_ground(rectangle(1e12, 3, 4, 2))))
    assert.equal(before, zone:encode())
  end)
end)

describe("added ground in 3D", function()
  it("bridges a gap over a floor that stays", function()
    local zone = meshes.loose { slab(0, 0, 8, 8, 3), slab(12, 0, 20, 8, 3), slab(0, 0, 20, 8, 0) }
    raises("needs the option 'height'", function() zone:add_ground(rectangle(7, 3, 6, 2)) end)
    local bridge = zone:add_ground(rectangle(7, 3, 6, 2), { height = 3.1 })
    assert.same({ 12, 7 }, { length(zone, 4, 3, 4, 16, 3, 4), length(zone, 10, 0, 0.5, 10, 0, 7.5) })
    assert.same({ 10, 3.1, 4 }, { zone:nearest(10, 3, 4) })
    assert.is_false(zone:reachable(4, 3, 4, 4, 0, 4))
    bridge:remove()
    assert.equal(3, zone:info().groups)
  end)

  it("leads up a ramp between baked floors, and no further than its own outline", function()
    local zone = helpers.bake { { 0, -0.2, 0, 20, 0, 8 }, { 14, 0, 0, 20, 2.5, 8 } }
    assert.is_false(zone:reachable(2, 0, 4, 17, 2.5, 4))
    zone:add_ground(rectangle(8, 3, 6, 2), { from = { 8, 0, 4 }, to = { 14, 2.5, 4 } })
    assert.near(15, length(zone, 2, 0, 4, 17, 2.5, 4), 1e-6)
    meshes.assert_point({ 11, 1.25, 4 }, zone:clamp_step(2, 0, 4, 11, 0, 4))
    assert.is_true(length(zone, 12, 0, 1, 17, 2.5, 4) > 10)
  end)

  it("tunnels through a baked wall", function()
    local zone = helpers.bake { { 0, -0.2, 0, 20, 0, 8 }, { 9, 0, 0, 11, 4, 8 } }
    local function open() return { zone:reachable(2, 0, 4, 18, 0, 4), zone:can_see(2, 1.6, 4, 18, 1.6, 4) } end
    assert.same({ false, false }, open())
    local tunnel = zone:add_ground(rectangle(9, 3, 2, 2), { height = 0 })
    assert.same({ true, true }, open())
    assert.near(16, length(zone, 2, 0, 4, 18, 0, 4), 1e-6)
    assert.is_false(zone:can_walk(2, 0, 1, 18, 0, 1))
    tunnel:remove()
    assert.same({ false, false }, open())
  end)

  it("shrinks shapes that lie side by side as one, however narrow each is", function()
    local zone, planks =
      meshes.loose({ slab(0.3, 0.3, 7.7, 7.7, 0), slab(12.3, 0.3, 19.7, 7.7, 0) }, { inset = 0.3 }), {}
    for i = 0, 15 do
      planks[i] = zone:add_ground(rectangle(8 + i / 4, 3, 0.25, 2))
    end
    assert.same({ 12, false }, { length(zone, 4, 0, 4, 16, 0, 4), zone:contains(10, 0, 4.75) })
    planks[8]:remove()
    assert.near(9.7, zone:clamp_step(4, 0, 4, 16, 0, 4), 1e-3)
  end)

  it("joins tiles that are dug one by one, round a corner and side by side", function()
    local zone = helpers.bake { { 0, -0.2, 0, 8, 0, 8 } }
    for _, tile in ipairs { { 8, 3 }, { 9, 3 }, { 10, 3 }, { 10, 4 }, { 10, 5 }, { 11, 5 }, { 10, 6 }, { 11, 6 } } do
      zone:add_ground(rectangle(tile[1], tile[2], 1, 1), { height = 0 })
    end
    assert.equal(1, zone:info().groups)
    assert.near(math.sqrt(2), length(zone, 10.5, 0, 5.5, 11.5, 0, 6.5), 1e-6)
  end)
end)
