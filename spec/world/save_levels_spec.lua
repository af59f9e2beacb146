-- Which levels take a save.
local prowl = require "prowl"

local function box(x, y, width, height) return { x = x, y = y, width = width, height = height } end

local function new_world(obstacles)
  local zone = assert(prowl.zone.from_shapes { walkable = { box(0, 0, 40, 40) }, obstacles = obstacles, radius = 0.4 })
  return prowl.world.new { zone = zone, defaults = { radius = 0.4, speed = 3 } }
end

local function save_of(side)
  local world = new_world {}
  for i = 0, side * side - 1 do
    world:spawn { position = { 20 + i % side * 15 / side, 20 + math.floor(i / side) * 15 / side } }
  end
  world.zone:add_area("fire", box(1, 1, 2, 2), { id = "fire" })
  world.zone:add_ground(box(39, 0, 9, 9))
  return world:encode()
end

local function assert_refused(world, bytes, reason)
  world:spawn { id = "own", position = { 1, 1, world.dimensions == 3 and 1 or nil } }
  local before = world:encode()
  local restored, message = world:restore(bytes)
  assert.is_nil(restored)
  assert.matches(reason, message, 1, true)
  assert.is_true(before == world:encode())
end

describe("another level refuses a save, and stays as it was,", function()
  it(
    "if its one NPC would be deep in a wall",
    function()
      assert_refused(
        new_world { box(15, 15, 10, 10) },
        save_of(1),
        "another level: 100% of its NPCs would be off the ground, such as NPC 1 at 20, 20"
      )
    end
  )

  it("if many would be in thin walls", function()
    local walls = {}
    for x = 3, 36, 3 do
      walls[#walls + 1] = box(x, 2, 1.6, 36)
    end
    assert_refused(new_world(walls), save_of(20), "another level")
  end)

  it(
    "by the share of all its NPCs, however many there are",
    function() assert_refused(new_world { box(15, 15, 11.4, 24) }, save_of(20), "another level: 45% of its NPCs") end
  )

  it("if they would be in the air", function()
    local function floor_at(y)
      local vertices = { { 0, y, 0 }, { 9, y, 0 }, { 9, y, 9 }, { 0, y, 9 } }
      return prowl.world.new {
        zone = assert(prowl.zone.new { vertices = vertices, faces = { { 1, 2, 3, 4 } } }),
        defaults = { radius = 0.4, speed = 3 },
      }
    end
    local upstairs = floor_at(6)
    upstairs:spawn { position = { 4, 6, 3 } }
    assert(floor_at(6.2):restore(upstairs:encode()))
    assert_refused(floor_at(1), upstairs:encode(), "NPC 1 at 4, 6, 3")
    assert_refused(floor_at(1), save_of(1), "other axes")
  end)
end)

describe("a patched level takes a save, and every NPC stands on its ground,", function()
  for name, case in pairs {
    ["with a new house where nobody is"] = { 1, box(2, 5, 12, 30) },
    ["with a new pillar on its one NPC"] = { 1, box(19.5, 19.5, 1, 1) },
    ["with a new house on one NPC of many"] = { 4, box(16, 16, 7, 7) },
  } do
    it(name, function()
      local world = assert(new_world({ case[2] }):restore(save_of(case[1])))
      world:update(0.1)
      assert.equal(case[1] ^ 2, world:count())
      for npc in world:each() do
        assert.is_true(world.zone:contains(npc))
      end
    end)
  end
end)

describe("its own level takes a save whose NPCs are", function()
  it("on ground that play added, half way along a link, or driven off the mesh", function()
    local moat = { box(10, -1, 20, 42) }
    local world = new_world(moat)
    world.zone:add_ground(box(39, 0, 30, 9))
    world.zone:add_link { from = { 9, 20 }, to = { 31, 20 }, duration = 2 }
    local rider = world:spawn { position = { 9, 20 } }
    world:spawn { position = { 60, 5 } }
    world:spawn({ position = { 5, 5 }, driven = true }).agent:set_position(20, 5)
    rider.agent:move_to(35, 20)
    world:update(0.1)
    world:update(1)
    local copy = assert(new_world(moat):restore(world:encode()))
    for npc in world:each() do
      assert.same({ npc:position() }, { copy:get(npc:id()):position() })
    end
    assert.near(20, rider:position(), 3)
  end)
end)
