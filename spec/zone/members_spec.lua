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

  it("keep their zone alive", function()
    local crate = meshes.floor(9, 9):add_obstacle(square(1, 1, 3, 3))
    collectgarbage()
    collectgarbage()
    assert.same({ 5, 5 }, { crate:move_to(5, 5):position() })
  end)
end)
