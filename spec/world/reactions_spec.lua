local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local prowl = require "prowl"
local rounds = require "spec.support.rounds"
local testing = require "prowl.testing"

local function doing(npc) return (select(2, npc:status())) end

describe("hunting", function()
  it("goes from patrol to chase to search and back", function()
    for _, size in ipairs { 1, 32 } do
      local scene = testing.scene(levels.rooms, { cell_size = size })
      local patrol = B.patrol { points = { scene:point "a", scene:point "e" } }
      local guard =
        scene:spawn("a", { behaviour = B.priority { B.chase(), B.search(), patrol }, sight = { radius = 4 * size } })
      local thief = scene:spawn("b", { team = 2 })
      scene:run(0.5)
      assert.equal("patrol", doing(guard))
      thief.agent:teleport(scene:point "g")
      assert(scene:run_until(function() return doing(guard) == "chase" end, 2))
      thief.agent:teleport(scene:point "b")
      assert(scene:run_until(function() return doing(guard) == "search" end, 0.2))
      assert(scene:run_until(function() return guard:distance_to(scene:point "g") < size end, 3))
      assert.near(8, scene:run_until(function() return doing(guard) == "patrol" end), 0.5)
    end
  end)

  it("catches once, and carries on afterwards", function()
    local scene = testing.scene(levels.yard)
    local guard = scene:spawn("a", { behaviour = B.priority { B.chase(), B.guard() }, sight = { radius = 12 } })
    local thief = scene:spawn("m", { team = 2, speed = 1, behaviour = B.move_to(scene:point "c") })
    scene:run(15)
    assert.equal(1, #scene:events "caught")
    assert.is_true(scene:events("caught")[1].detail == thief)
    thief:remove()
    scene:run(0.1)
    assert.equal("guard", doing(guard))
  end)

  it("waits until it is sure, if asked to", function()
    local scene = testing.scene(levels.yard, { notice = 4 })
    local guard = scene:spawn("a", { behaviour = B.chase { suspicion = 0.5 }, sight = { radius = 9 } })
    scene:spawn("m", { team = 2 })
    scene:run(1)
    assert.matches("not_sure", guard:explain())
    assert(scene:run_until(function() return doing(guard) == "chase" end, 1.5))
  end)

  it("searches the way the enemy was heading, and finds it", function()
    local scene = testing.scene(levels.rooms)
    scene:spawn(
      "g",
      { behaviour = B.priority { B.chase(), B.search() }, speed = 1.5, sight = { radius = 6, angle = 2 } }
    )
    scene.world:spawn { position = { 8, 5 }, team = 2, behaviour = B.move_to { 13, 2.5 } }
    assert(scene:run_until(function() return scene:events("caught")[1] end, 25))
    assert.is_true(#scene:events "lost" > 0)
  end)

  it("investigates each noise once", function()
    local scene = testing.scene(levels.rooms)
    local guard = scene:spawn("a", { behaviour = B.priority { B.investigate(), B.guard() } })
    scene:run(0.1)
    scene.world:noise(scene:point "h", 30)
    assert(scene:run_until(function() return guard:distance_to(scene:point "h") < 1 end, 10))
    scene:run(15)
    assert.is_true(guard:distance_to(scene:point "a") < 0.5)
  end)

  it("lies in ambush out of sight, and springs", function()
    local scene = testing.scene(levels.rooms)
    local bandit = scene:spawn("h", { behaviour = B.ambush { point = { 8.5, 6.5 }, range = 3 }, speed = 5 })
    assert(scene:run_until(function() return select(3, bandit:status()) == "lying in wait" end, 10))
    assert.is_false(scene.fog:line_of_sight(8.5, 6.5, bandit))
    assert.is_true(bandit:distance_to(8.5, 6.5) < 6)
    scene:spawn("d", { team = 2, speed = 1.5, behaviour = B.move_to(scene:point "c") })
    assert(scene:run_until(function() return scene:events("caught")[1] end, 15))
  end)

  it("splits a sweep between seekers", function()
    local function seconds(seekers)
      local scene = testing.scene(levels.house, { dt = 1 / 15 })
      for _ = 1, seekers do
        scene:spawn("S", { behaviour = B.seek() })
      end
      local rooms = { { 2, 2 }, { 14, 2 }, { 37, 2 }, { 37, 23 }, { 2, 23 }, { 13, 23 }, { 34, 16 }, { 22, 2 } }
      return assert(scene:run_until(function()
        for _, point in ipairs(rooms) do
          if scene.fog:state_at(point) == "hidden" then return false end
        end
        return true
      end, 300))
    end
    assert.is_true(seconds(3) < 0.55 * seconds(1))
  end)
end)

describe("evading", function()
  it("flees until it is clear", function()
    local scene = testing.scene(levels.yard)
    local deer = scene:spawn("m", { behaviour = B.flee { distance = 5 } })
    local wolf = scene:spawn("a", { team = 2 })
    scene:run(1)
    assert.is_true(deer:distance_to(scene:point "m") < 0.01)
    wolf.agent:teleport(7, 3.5)
    assert(scene:run_until(function() return deer:status() == "success" end, 5))
    assert.is_true(deer:distance_to(wolf) > 5)
  end)

  it("hides from every seeker, each hider in a spot of its own", function()
    for _, fog in ipairs { true, false } do
      local scene, hiders, seekers = testing.scene(levels.house, { fog = fog }), {}, {}
      for i, point in ipairs(scene:points "H") do
        hiders[i] = scene.world:spawn { position = point, team = 2, behaviour = B.hide() }
      end
      for i, point in ipairs(scene:points "S") do
        seekers[i] = scene.world:spawn { position = point, sight = { radius = 99 } }
      end
      scene:run(15)
      for i, hider in ipairs(hiders) do
        assert.same({ "running", "hide", "hidden" }, { hider:status() })
        assert.is_false(seekers[1]:can_see(hider) or seekers[2]:can_see(hider))
        for j = 1, i - 1 do
          assert.is_true(hider:distance_to(hiders[j]) > 1.2)
        end
      end
    end
  end)

  it("moves on when it is found out", function()
    local scene = testing.scene(levels.house)
    local hider, seeker = scene:spawn("H", { team = 2, behaviour = B.hide() }), scene:spawn "S"
    scene:run(12)
    local spot = { hider:position() }
    seeker.agent:move_to(spot, { within = 3 })
    assert(scene:run_until(function() return seeker:can_see(hider) end, 20))
    seeker.agent:stop()
    scene:run(10)
    assert.is_false(seeker:can_see(hider))
    assert.is_true(hider:distance_to(spot) > 2)
  end)

  it("hides on the floors of a 3D level", function()
    local zone = assert(prowl.zone.load "data/keep.obj")
    local fog = prowl.fog.new { zone = zone, cell_size = 0.5 }
    local world =
      prowl.world.new { zone = zone, fog = fog, defaults = { radius = 0.4, speed = 4, sight = { radius = 12 } } }
    local hider = world:spawn { position = { 14, 0, 8 }, team = 2, behaviour = B.hide() }
    local seeker = world:spawn { position = { 20, 0, 8 } }
    for _ = 1, 300 do
      world:update(1 / 30)
    end
    assert.equal("hidden", (select(3, hider:status())))
    assert.is_false(fog:line_of_sight(seeker, hider))
    seeker:set_behaviour(B.priority { B.chase(), B.seek() })
    for _ = 1, 3000 do
      if not seeker:target() or not seeker:target().visible then world:update(1 / 15) end
    end
    assert.is_true(seeker:target().visible)
  end)
end)

describe("a round of hide-and-seek", function()
  it("counts, seeks, tags and gives a result", function()
    local scene = testing.scene(levels.rooms)
    local round = prowl.hide_and_seek.new(scene.world, { count = 5, duration = 60 })
    local seeker, hider = scene:spawn("a", { speed = 5 }), scene:spawn("g", { team = 2 })
    assert.equal("ready", round:update())
    round:start { seekers = { seeker }, hiders = { hider } }
    assert.near(5, scene:run_until(function() return round:update() == "seeking" end), 0.05)
    assert.is_nil(seeker:target())
    assert.is_false(scene.fog:line_of_sight(seeker, hider))
    assert.near(60, round:time_left(), 0.05)
    local seconds = assert(scene:run_until(function() return round:update() == "over" end))
    local result = round:result()
    assert.equal("seekers", result.winner)
    assert.near(seconds, result.tagged[hider:id()], 0.05)
    assert.is_true(scene:events("tagged")[1].npc == hider and scene:events("tagged")[1].detail == seeker)
  end)

  it("goes to the hiders when time runs out, and leaves a player's controls alone", function()
    local scene = testing.scene(levels.rooms)
    local round = prowl.hide_and_seek.new(scene.world, { count = 1, duration = 3 })
    local seeker, hider = scene:spawn "a", scene:spawn("b", { team = 2 })
    round:start { seekers = { seeker }, hiders = { hider }, players = { seeker } }
    assert(scene:run_until(function() return round:update() == "over" end))
    assert.same({ "hiders", {} }, { round:result().winner, round:result().tagged })
    assert.equal(0, seeker:distance_to(scene:point "a"))
  end)

  -- bench/npcs.lua plays a hundred.
  it("rewards hiding and seeking over wandering", function()
    local roam = B.wander { radius = 50, wait = 0 }
    local hiding, sought = rounds.average(levels.ruins, 4)
    assert.is_true(hiding > 1.3 * rounds.average(levels.ruins, 4, roam))
    assert.is_true(sought < 0.8 * select(2, rounds.average(levels.ruins, 4, nil, B.priority { B.chase(), roam })))
  end)
end)
