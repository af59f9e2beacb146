local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local slot_trial = require "spec.squad.slot_trial"
local testing = require "prowl.testing"

local function new_scene(map) return testing.scene(map or levels.yard, { fog = false }) end
local function doing(npc) return (select(3, npc:status())) end

describe("behaviour.use", function()
  it("takes the slot that is nearest on foot, faces its way, and lets go", function()
    local scene = new_scene(levels.rooms)
    local world, started, ended = scene.world, scene:events "use_started", scene:events "use_ended"
    world:add_object { id = "through the wall", tags = "bed", position = scene:point "f" }
    world:add_object { id = "cot", tags = { "bed", "seat" }, position = scene:point "g", heading = 1, duration = 2 }
    local npc = scene:spawn("e", { behaviour = B.use "bed" })
    assert.are.equal("cot", (npc:find_object "bed"))
    scene:run(0.1)
    assert.are.equal(npc:id(), world:object("cot").slots[1].user)
    assert(scene:run_until(function() return npc:status() == "success" end))
    assert.near(0, npc:distance_to(scene:point "g"), 0.1)
    assert.near(1, npc:heading(), 0.01)
    assert.near(2, ended[1].time - started[1].time, 0.04)
    assert.are.same({ "cot", 1, true }, { ended[1].detail, ended[1][1], ended[1][2] })
    assert.is_nil(world:object("cot").slots[1].user)
  end)

  it("queues in order and apart, across a save", function()
    local scene, npcs = new_scene(), {}
    local started = scene:events "use_started"
    scene.world:add_object { tags = "ladder", position = scene:point "m", duration = 4, queue = 3 }
    for i = 5, 1, -1 do
      npcs[i] = scene:spawn(
        "a",
        { id = i, behaviour = B.sequence { B.wait(i / 10), B.use "ladder", B.move_to(scene:point "c") } }
      )
    end
    scene:run(5)
    assert.are.same({ "failure", "idle", "none_free" }, { npcs[5]:status() })
    for i = 2, 4 do
      assert.are.equal("queueing", doing(npcs[i]))
      assert.is_true(npcs[i]:distance_to(scene:point "m") > npcs[i - 1]:distance_to(scene:point "m") + 0.4)
    end
    assert(scene.world:restore(scene.world:encode()))
    assert(scene:run_until(function() return started[4] end))
    for i = 1, 4 do
      assert.are.equal(i, started[i].npc:id())
    end
  end)

  it("hands the slot on when its user is interrupted or removed, and fails when the object goes", function()
    local scene, sit = new_scene(), B.use "bench"
    local id, ended = scene.world:add_object { tags = "bench", position = scene:point "m" }, scene:events "use_ended"
    local a, b, c =
      scene:spawn("a", { behaviour = sit }),
      scene:spawn("b", { behaviour = sit }),
      scene:spawn("c", { behaviour = sit })
    assert(scene:run_until(function() return doing(a) == "using" end))
    a:set_behaviour(B.move_to(scene:point "a"))
    assert(scene:run_until(function() return doing(b) == "using" end))
    assert.is_false(ended[1][2])
    b:remove()
    assert(scene:run_until(function() return doing(c) == "using" end))
    scene.world:remove_object(id)
    scene:run(0.04)
    assert.are.equal("object_gone", doing(c))
  end)

  it("tells that a use has ended when its object went just before a save", function()
    local scene = new_scene()
    local id, ended = scene.world:add_object { tags = "bench", position = scene:point "m" }, scene:events "use_ended"
    local user = scene:spawn("a", { behaviour = B.use "bench" })
    assert(scene:run_until(function() return doing(user) == "using" end))
    scene.world:remove_object(id)
    for _ = 1, 2 do
      assert(scene.world:restore(scene.world:encode()))
    end
    scene:run(0.04)
    assert.same({ 1, id, "object_gone" }, { #ended, ended[1].detail, doing(user) })
  end)

  it("passes over objects that are shut, another team's or out of reach", function()
    local scene = new_scene "#######\n#a.b#c#\n#######"
    local world = scene.world
    world:add_object { tags = "bed", position = scene:point "c" }
    world:add_object { tags = "bed", position = scene:point "b", team = 2 }
    local id = world:add_object { tags = "bed", position = scene:point "b", enabled = false }
    local npc = scene:spawn("a", { behaviour = B.priority { B.use "bed", B.guard() } })
    scene:run(1)
    assert.matches("use: failure (none_free)", npc:explain(), 1, true)
    world:set_object(id, { enabled = true })
    assert(scene:run_until(function() return doing(npc) == "using" end, 3))
  end)

  it("rings a bell, which tells friends in range what the ringer knows", function()
    local scene = testing.scene(levels.rooms, { fog = false, defaults = { shares = false, sight = false } })
    scene.world:add_object { tags = "bell", position = scene:point "e", duration = 1, message = "alarm", range = 6 }
    local thief, near, far = scene:spawn("g", { team = 2 }), scene:spawn "f", scene:spawn "c"
    local ringer = scene:spawn("a", { behaviour = B.use "bell" })
    ringer:inform(thief)
    assert(scene:run_until(function() return near:message "alarm" end))
    assert.are.equal(thief:id(), near:target().id)
    assert.is_nil(far:message "alarm" or thief:message "alarm" or far:target())
  end)

  it("never lets two hold one slot, whatever happens to them", function()
    for seed = 1, tonumber(os.getenv "PROWL_FUZZ_RUNS") or 3 do
      local clashes, uses = slot_trial(testing.scene(levels.house, { fog = false }).zone, seed)
      assert.are.equal(0, clashes)
      assert.is_true(uses > 10)
    end
  end)

  it("names mistakes", function()
    local world = new_scene().world
    for text, options in pairs {
      ["'tags' must say what it is for"] = { position = { 2, 2 } },
      ["give either 'position'"] = { tags = "bed" },
      ["a 2D point"] = { tags = "bed", position = { 1, 2, 3 } },
      ["math.rad(90)"] = { tags = "bed", position = { 2, 2 }, heading = 90 },
      ["did you mean 'tags'"] = { tag = "bed", position = { 2, 2 } },
    } do
      assert.matches(text, select(2, pcall(world.add_object, world, options)), 1, true)
    end
    assert.matches("say what to use", select(2, pcall(B.use)), 1, true)
  end)
end)

describe("behaviour.schedule", function()
  it("follows the game's clock, round midnight and with each NPC's own shift", function()
    local scene = new_scene()
    local day = B.schedule { [6] = B.guard(), [22] = B.wander(), offset = "shift" }
    local early = scene:spawn("a", { behaviour = day, memory = { shift = 0 } })
    local late = scene:spawn("b", { behaviour = day, memory = { shift = 12 } })
    scene.world:set_clock(21, 1)
    for _, expected in ipairs {
      { 0.9, "guard", "guard" },
      { 0.2, "wander", "guard" },
      { 7.8, "wander", "guard" },
      { 0.2, "guard", "guard" },
      { 4, "guard", "wander" },
    } do
      scene:run(expected[1])
      assert(scene.world:restore(scene.world:encode()))
      assert.are.same({ expected[2], expected[3] }, { (select(2, early:status())), (select(2, late:status())) })
    end
    assert.near(10.1, early:clock(), 1e-6)
    assert.matches("guard: running (keeping watch) [from 06:00]", early:explain(), 1, true)
  end)

  it("does what succeeds once a day", function()
    local scene, count = new_scene(), 0
    scene:spawn("a", { behaviour = B.schedule { [3] = B.action(function() count = count + 1 end) } })
    scene.world:set_clock(4, 12)
    scene:run(5)
    assert.are.equal(3, count)
  end)
end)
