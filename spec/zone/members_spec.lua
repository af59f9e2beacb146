local helpers = require "spec.zone.helpers"
local meshes = require "spec.support.meshes"
local raises = require "spec.support.raises"
local square = meshes.square

describe("a zone's members", function()
  it("share one set of ids, and say what they are", function()
    local zone = meshes.floor(9, 9)
    local door = zone:add_obstacle(square(1, 1, 2, 2), { id = "door" })
    local link = zone:add_link { from = { 0, 0 }, to = { 3, 4 } }
    local area = zone:add_area("water", square(5, 5, 6, 6), { id = 40 })
    local seen = {}
    for member in zone:each() do
      seen[#seen + 1] = member:type() .. " " .. tostring(member)
      assert.equal(member, zone:get(member:id()))
    end
    assert.same({ "obstacle Obstacle(door)", "link Link(1)", "area Area(40)" }, seen)
    raises("already in use", function() zone:add_area("mud", square(0, 0, 1, 1), { id = "door" }) end)
    for _, member in ipairs { door, link, area } do
      member:remove()
      raises("was removed", function() member:type() end)
    end
    assert.is_nil(zone:get "door")
    assert.equal(2, zone:info().polygons)
  end)

  it("give back what puts an obstacle in another zone, to the bit", function()
    for _, shape in ipairs {
      { 1, 1, 4, 1, 2, 3.3, bottom = -1, top = 1, see_through = true },
      {
        x = 5,
        y = 5,
        radius = 3,
        holes = { { 4, 4, 6, 4, 5, 7, holes = { { 4.8, 5, 5.2, 5, 5, 5.5 } } }, { 3, 5, 3.5, 5, 3, 5.5 } },
      },
    } do
      local zone, other = meshes.storeys(), meshes.storeys()
      local crate = zone:add_obstacle(shape):move_to(1, 0, 1, 0.3):move_to(6.1, 3.2, 4.7)
      assert.same(shape, crate:shape())
      assert.same({ 0.3, 6.1, 3.2, 4.7 }, { crate:angle(), crate:position() })
      assert.equal(shape.see_through == true, crate:is_see_through())
      other:add_obstacle(crate:shape(), { position = crate, angle = crate:angle() })
      local own, copied = zone:triangles(), other:triangles()
      table.sort(own)
      table.sort(copied)
      assert.same(own, copied)
    end
  end)

  it("turn an obstacle about its centre", function()
    local zone = meshes.floor(9, 9)
    local beam = zone:add_obstacle(square(0, 0, 4, 1), { enabled = false })
    assert.same({ 2, 0.5 }, { beam:position() })
    assert.same({ 5.5, 3, 5.5, 7, 4.5, 7, 4.5, 3 }, beam:move_to(5, 5, math.pi / 2):placed_shape())
    assert.is_true(zone:contains(5, 5))
    assert.is_false(zone:contains(beam:set_enabled(true)))
  end)

  it("carry paths over links that are switched on", function()
    local zone = meshes.loose { square(0, 0, 2, 2), square(4, 0, 6, 2) }
    local spare = zone:add_link { from = { 0, 0 }, to = { 1, 1 } }
    local jump = zone:add_link { from = { 2, 1 }, to = { 4, 1 }, kind = "jump" }
    spare:remove()
    assert.same({ from = { 2, 1 }, to = { 4, 1 }, cost = 2, kind = "jump", both_ways = false }, jump:settings())
    assert.same({ 2, "jump", 2, 1, 4, 1 }, { jump:cost(), jump:kind(), jump:ends() })
    assert.equal(jump, zone:find_path(1, 1, 5, 1):link(2))
    assert.is_false(zone:reachable(5, 1, 1, 1))
    assert.is_false(jump:set_enabled(false):is_enabled())
    assert.is_false(zone:reachable(1, 1, 5, 1))
    assert.same({ nil, "goal_off_mesh" }, { zone:add_link { from = { 1, 1 }, to = { 3, 1 } } })
  end)

  it("let the later of two areas hold, and heed a cost that was named before its area", function()
    local zone, dry = meshes.floor(9, 3), { costs = { water = false } }
    assert.is_true(zone:reachable(1, 1, 8, 1, dry))
    local water = zone:add_area("water", square(4, 0, 5, 3))
    assert.same({ "water", { 4, 0, 5, 0, 5, 3, 4, 3 } }, { water:name(), water:shape() })
    assert.is_false(zone:reachable(1, 1, 8, 1, dry))
    local bridge = zone:add_area("bridge", square(3, 1, 6, 2))
    assert.is_true(zone:reachable(1, 1, 8, 1, dry))
    bridge:remove()
    assert.is_false(zone:reachable(1, 1, 8, 1, dry))
    assert.near(27, zone:info().area, 1e-9)
  end)

  it("refuse misuse, and change nothing", function()
    local zone = meshes.floor(9, 9)
    local crate = zone:add_obstacle(square(1, 1, 3, 3))
    raises("'shape'", function() zone:add_obstacle(5) end)
    raises("unknown option 'enable'", function() zone:add_obstacle(square(1, 1, 2, 2), { enable = true }) end)
    raises("'to'", function() zone:add_link { from = { 1, 1 } } end)
    raises("'cost'", function() zone:add_link { from = { 1, 1 }, to = { 2, 2 }, cost = -1 } end)
    raises("true or false", function() crate:set_enabled() end)
    raises("within 1e15", function() crate:move_to(1e15, 0) end)
    raises("costs.mud", function() zone:reachable(0, 0, 5, 5, { costs = { mud = 0 } }) end)
    assert.same({ 2, 2 }, { crate:position() })
    assert.near(77, zone:info().area, 1e-9)
  end)

  it("leave no name behind when they are refused", function()
    local zone = meshes.floor(9, 9)
    zone:add_obstacle(square(1, 1, 2, 2), { id = "door" })
    local before = zone:encode()
    raises("already in use", function() zone:add_area("mud", square(0, 0, 1, 1), { id = "door" }) end)
    raises(
      "already in use",
      function() zone:add_link { from = { 0, 0 }, to = { 3, 4 }, kind = "jump", id = "door" } end
    )
    assert.equal(before, zone:encode())
  end)

  it("free the names of areas and ground that have gone, and no others", function()
    local zone = meshes.floor(9, 9)
    zone:add_ground(square(9, 0, 12, 9), { area = "jetty" })
    zone:add_area("moat", square(4, 0, 5, 9))
    for i = 1, 300 do
      zone:add_area("fire" .. i, square(1, 1, 2, 2)):remove()
      zone:add_ground(square(-1, 1, 0, 2), { area = "raft" .. i }):remove()
    end
    assert.is_false(zone:reachable(1, 1, 8, 1, { costs = { moat = false } }))
    assert.is_false(zone:reachable(8, 1, 11, 1, { costs = { jetty = false } }))
    assert.is_true(zone:reachable(1, 1, 11, 1, { costs = { fire300 = false, raft300 = false } }))
  end)

  it("give a link its length in 3D as its cost, and keep how it is crossed", function()
    local ladder = meshes.storeys():add_link { from = { 1, 0, 1 }, to = { 1, 3, 5 }, capacity = 1, speed = 0.5 }
    assert.same({ 5, 1, 0.5 }, { ladder:cost(), ladder:settings().capacity, ladder:settings().speed })
  end)

  it("shut a baked floor from a bottom of 0, and leave the floor above", function()
    local zone = helpers.bake { { 0, -0.2, 0, 12, 0, 6 }, { 0, 2.8, 0, 12, 3, 6 } }
    zone:add_obstacle { x = 6, z = -1, width = 0.2, height = 8, bottom = 0, top = 2 }
    assert.same({ false, true }, { zone:reachable(2, 0, 3, 10, 0, 3), zone:reachable(2, 3, 3, 10, 3, 3) })
  end)

  it("let through a door those who may open it, and stop a step until it is open", function()
    local zone = helpers.room(10, 4)
    local door = zone:add_door(square(5, -1, 5.2, 5))
    local function passes(options) return zone:reachable(1, 2, 9, 2, options) end
    local function step() return (zone:clamp_step(4, 2, 7, 2)) end
    assert.same({ "shut", true, false }, { door:state(), passes(), passes { doors = false } })
    assert.near(5, step(), 1e-3)
    assert.is_false(zone:can_see(1, 2, 9, 2))
    door:set_state "locked"
    assert.same({ false, false }, { passes(), passes { keys = "iron" } })
    door:set_keys { "iron", "master" }
    assert.same({ false, true, false }, { passes(), passes { keys = "master" }, passes { keys = "brass" } })
    door:set_state "open"
    assert.same({ true, 7, true }, { passes { doors = false }, step(), zone:can_see(1, 2, 9, 2) })
    assert.same({ state = "open", open_time = 0.5, shut_behind = false, keys = { "iron", "master" } }, door:settings())
  end)

  it("keep their zone alive", function()
    local crate = meshes.floor(9, 9):add_obstacle(square(1, 1, 3, 3))
    collectgarbage()
    collectgarbage()
    assert.same({ 5, 5 }, { crate:move_to(5, 5):position() })
  end)
end)
