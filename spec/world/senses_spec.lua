local B = require "prowl.behaviour"
local garbage = require "spec.support.garbage"
local levels = require "spec.support.levels"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local testing = require "prowl.testing"

for _, fog in ipairs { true, false } do
  describe("senses " .. (fog and "with" or "without") .. " a fog", function()
    local scene, guard, thief
    before_each(function()
      scene = testing.scene(levels.rooms, { fog = fog, forget = 20 })
      guard = scene:spawn("g", { sight = { radius = 6, angle = 1.5 }, heading = 0 })
      thief = scene:spawn("h", { team = 2, id = "thief", sight = false, heading = 1 })
    end)

    local function put_thief(x, y)
      thief.agent:teleport(x, y)
      scene:run(0.1)
    end

    it("see only in the cone, in range and in the open", function()
      for _, point in ipairs { { 2, 4.5 }, { 4.5, 1.5 }, { 11.5, 4.5 } } do
        put_thief(point[1], point[2])
        assert.is_nil(guard:target())
      end
      put_thief(8, 4.5)
      local expected =
        { 8, 4.5, x = 8, y = 4.5, id = "thief", team = 2, visible = true, age = 0, heading = guard:target().heading }
      assert.near(1, expected.heading, 1e-6) -- the crowd keeps a facing in single precision
      assert.same(expected, guard:target())
      assert.equal(1, #scene:events "spotted")
      assert.equal(thief, scene:events("spotted")[1].detail)
      assert.is_nil(thief:target())
    end)

    it("keep the last known position, for the whole team, until it is forgotten", function()
      local friend = scene:spawn("a", { sight = false })
      put_thief(8, 4.5)
      put_thief(18, 2)
      scene:run(1)
      assert.equal(1, #scene:events "lost")
      local contact = friend:contacts()[1]
      assert.same({ 8, 4.5, false }, { contact.x, contact.y, contact.visible })
      assert.near(1.1, contact.age, 0.05)
      scene:run(20)
      assert.same({}, friend:contacts { {}, {} })
    end)

    it("hear by walking distance", function()
      local near, far = scene:spawn "e", scene:spawn("b", { sight = false })
      scene.world:noise(scene:point "f", 9) -- two steps from e as the crow flies, and eleven on foot
      scene:run(0.1)
      assert.is_nil(near:heard())
      assert.same({ 11.5, 1.5 }, { far:heard().x, far:heard().y })
      scene.world:noise(11.5, 1.5, 13, thief)
      assert.equal("thief", near:heard().id)
      assert.is_nil(near:target().heading)
      assert.equal(11.5, near:target().x)
    end)

    it("pay no heed to friends", function()
      scene.world:set_hostile(2, 1, false)
      put_thief(8, 4.5)
      scene.world:noise(thief, 20, thief)
      assert.is_nil(guard:target() or guard:heard())
      scene.world:set_hostile(1, 2, true)
      scene:run(0.1)
      assert.is_true(guard:target().visible)
      thief:set { team = 1 }
      scene:run(0.1)
      assert.is_nil(guard:target())
    end)

    it("grow suspicious faster close up, and calm down", function()
      local function seconds_to_be_sure(x)
        put_thief(x, 4.5)
        local seconds = scene:run_until(function() return guard:suspicion() == 1 end)
        put_thief(18, 2)
        assert.near(10, scene:run_until(function() return guard:suspicion() == 0 end), 0.2)
        return seconds
      end
      assert.is_true(seconds_to_be_sure(5.5) * 1.8 < seconds_to_be_sure(9.5))
    end)

    it("forget an NPC that is removed", function()
      put_thief(8, 4.5)
      thief:remove()
      assert.is_nil(guard:target())
      scene:run(0.1)
      assert.same({}, guard:contacts())
    end)

    it("give behaviours nothing about a hidden enemy", function()
      local function trail(behaviour, x, y)
        local twin = testing.scene(levels.house, { fog = fog })
        local hunter = twin:spawn("S", { behaviour = behaviour, sight = { radius = 4 } })
        local prey = twin:spawn("H", { team = 2, sight = false })
        twin:run(0.1)
        prey.agent:teleport(x, y)
        twin:run(5)
        return { hunter:position() }
      end
      local all = { B.priority { B.chase(), B.search() }, B.flee(), B.hide(), B.seek(), B.ambush() }
      for _, behaviour in ipairs(all) do
        assert.same(trail(behaviour, 1.5, 24.5), trail(behaviour, 38.5, 24.5))
      end
    end)
  end)
end

describe("a world", function()
  it("calls handlers with the NPC first, and lets them change anything", function()
    local scene = testing.scene(levels.yard)
    local world, seen = scene.world, {}
    local npc = scene:spawn("a", {
      behaviour = B.action(function(me)
        me:emit("ping", false)
        me:emit("ping", 2)
        me:emit("ping", 3)
      end),
    })
    local function once(subject, value)
      seen[#seen + 1] = subject == npc and tostring(value)
      world:off("ping", once)
    end
    world:on("ping", once)
    world:on("ping", function(subject, value)
      seen[#seen + 1] = value
      if value == 2 then subject:remove() end
    end)
    scene:run(0.1)
    assert.same({ "false", false, 2 }, seen)
  end)

  it("passes on the crowd's and the fog's events", function()
    local scene = testing.scene(levels.yard)
    scene:spawn("a", { behaviour = B.move_to(scene:point "b") })
    local other = scene:spawn("c", { team = 2, sight = false })
    scene:run(10)
    assert.equal(1, #scene:events "arrived")
    assert.is_true(scene:events("revealed")[1].npc == other and scene:events("revealed")[1].detail == 1)
  end)

  it("gives each NPC its own copy of the memory, and lists NPCs while they are removed", function()
    local scene = testing.scene(levels.yard, { defaults = { memory = { bag = {} } } })
    assert.are_not.equal(scene:spawn("a").memory.bag, scene:spawn("b", { id = "b" }).memory.bag)
    assert.equal("NPC(b)", tostring(scene.world:get "b"))
    for npc in scene.world:each() do
      npc:remove()
    end
    assert.same({ 0, 0 }, { scene.world:count(), #scene.world.crowd })
  end)

  it("refuses misuse, and leaves nothing behind", function()
    local scene = testing.scene(levels.yard)
    local world, at = scene.world, scene:point "a"
    raises("'zone' must be a Zone", function() prowl.world.new {} end)
    raises("world:spawn: unknown option 'sped'", function() world:spawn { position = at, sped = 1 } end)
    raises("'team' must be", function() world:spawn { position = at, team = 0 } end)
    raises('no behaviour named "nobody"', function() world:spawn { position = at, behaviour = "nobody" } end)
    raises("'memory' must be plain data", function() world:spawn { position = at, memory = { print } } end)
    raises(
      "world:spawn: 'sight.mode'",
      function() world:spawn { position = at, sight = { radius = 1, mode = "x" } } end
    )
    raises("'dt' must be", function() world:update(0 / 0) end)
    raises("with ':'", function() world.update(0.1) end)
    raises("'point' must be a 2D point", function() world:noise({ 1, 2, 3 }, 1) end)
    assert.same({ nil, "off_mesh" }, { world:spawn { position = { 99, 99 } } })
    assert.equal(0, #world.crowd)
    local npc = scene:spawn "a"
    raises("none of the world's own events", function() npc:emit "caught" end)
  end)

  it("makes no garbage once it is running", function()
    local scene = testing.scene(levels.rooms)
    local world = prowl.world.new { zone = scene.zone, fog = scene.fog, defaults = { radius = 0.3, speed = 3 } }
    local view, list = prowl.reveal.new(world, 1), {}
    local mod =
      prowl.mod.compile("return behaviour.when(function(npc) return npc:target() or 1 end, behaviour.guard())", "m")
    local patrol = B.patrol { points = { scene:point "a", scene:point "b" }, wait = 0.5 }
    for i, behaviour in ipairs { patrol, B.priority { B.chase(), B.search(), patrol }, mod } do
      world:spawn { position = { 2 + 2 * i, 3 }, team = i, sight = { radius = 5, angle = 2 }, behaviour = behaviour }
    end
    world:on("spotted", function() end)
    local function frame()
      world:update(0.1)
      world:get(1):contacts(list)
      world:get(1):status()
      for _ in view:each() do
        world:get(2):target()
      end
    end
    assert.is_true(garbage(frame, 2000) < 2000)
  end)
end)

describe("a reveal view", function()
  local scene, hero, enemy, view
  before_each(function()
    scene = testing.scene(levels.rooms, { dt = 0.1 })
    hero, enemy = scene:spawn "a", scene:spawn("b", { team = 2 })
    view = prowl.reveal.new(scene.world, 1, { fade = 0.5, duration = 10 })
  end)

  local function glimpse()
    enemy.agent:teleport(scene:point "g")
    scene:run(1)
    enemy.agent:teleport(scene:point "b")
  end

  it("shows nothing of an enemy that is unseen, or only heard", function()
    scene.world:noise(enemy, 99, enemy)
    scene:run(1)
    assert.is_not_nil(hero:target())
    assert.is_nil(view:each()(view))
  end)

  it("fades an enemy in", function()
    enemy.agent:teleport(scene:point "g")
    scene:run(0.3)
    local npc, state, opacity, x, y = view:each()(view)
    assert.is_true(npc == enemy)
    assert.same({ "visible", 4.5, 4.5 }, { state, x, y })
    assert.near(0.4, opacity, 1e-6)
    scene:run(0.4)
    assert.equal(1, (select(2, view:get(enemy))))
  end)

  it("leaves a marker, which goes with age", function()
    glimpse()
    hero:set { blind = true }
    scene:run(5)
    local state, opacity, x = view:get(enemy)
    assert.same({ "remembered", 4.5 }, { state, x })
    assert.near(0.25, opacity, 0.01)
    assert.near(5, scene:run_until(function() return not view:get(enemy) end), 0.2)
  end)

  it("drops the marker once its place is seen empty", function()
    glimpse()
    hero:set { blind = true }
    scene:run(3)
    hero:set { blind = false }
    assert.near(0.75, scene:run_until(function() return not view:get(enemy) end), 0.3)
  end)

  it("shows what an ally shares", function()
    scene:spawn("h", { team = 3 })
    scene.fog:share(3, 1, true)
    scene:run(1)
    assert.equal("visible", (view:get(enemy)))
  end)
end)
