local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local mods = require "prowl.mod"
local testing = require "prowl.testing"

local CORRIDOR = [[
  ##########################################
  #h...a.......b.......c..................d#
  ##########################################
]]

local function new_scene(map, options)
  options = options or {}
  options.fog = false
  return testing.scene(map, options)
end

local function fails(text, call, ...)
  local ok, problem = pcall(call, ...)
  assert.is_false(ok)
  assert.matches(text, problem, 1, true)
end

describe("a squad", function()
  it("is led by its first member, and then by the next", function()
    local scene = new_scene(levels.yard)
    local a, b = scene:spawn("a", { squad = "watch", id = "a" }), scene:spawn("b", { squad = "watch", id = "b" })
    local c = scene:spawn("c", { squad = "watch", id = "c", behaviour = B.follow_leader() })
    assert.are.same({ "watch", "a", 3 }, { b:squad() })
    assert(scene:run_until(function() return c:distance_to(a) < 2 end))
    a:remove()
    assert(scene:run_until(function() return c:distance_to(b) < 2 end))
    scene.world:set_squad("watch", { leader = c })
    local list, leader = scene.world:squad "watch"
    assert.is_true(#list == 2 and list[1] == b and leader == c and b:holder "leader" == "c")
    b:set { squad = false }
    assert.is_nil(b:squad())
    scene.world:remove_squad "watch"
    assert.is_nil(c:squad())
    assert.is_nil(scene.world:squad "watch")
  end)

  it("keeps a blackboard, roles and messages under way through a save", function()
    local scene = new_scene(levels.yard)
    local world = scene.world
    world:set_squad("watch", { roles = { lookout = 2 }, delay = 1 })
    local a, b, c =
      scene:spawn("a", { squad = "watch" }),
      scene:spawn("b", { squad = "watch" }),
      scene:spawn("c", { squad = "watch" })
    local post = { 1.5, 2 }
    a:set_board("post", post)
    post[1] = 9
    assert.is_true(a:claim "lookout" and b:claim "lookout" and a:send("alarm", "gate"))
    local bytes = world:encode()
    world:remove_squad "watch"
    assert(world:restore(bytes))
    assert.are.same({ 1.5, 2 }, world:board("watch", "post"))
    assert.is_false(c:claim "lookout")
    a:release "lookout"
    assert.is_true(c:claim "lookout")
    scene:run(0.9)
    assert.is_nil(b:message "alarm")
    scene:run(0.1)
    assert.are.same({ 0, "gate", a:id() }, { b:message "alarm" })
  end)

  it("gives a role to one behaviour at a time, and frees it however that ends", function()
    local scene, job = new_scene(levels.yard), B.priority { B.role("runner", B.wait(100)), B.guard() }
    local a, b = scene:spawn("a", { squad = "s", behaviour = job }), scene:spawn("b", { squad = "s", behaviour = job })
    local c = scene:spawn("c", { squad = "s", behaviour = job })
    scene:run(0.1)
    assert(scene.world:restore(scene.world:encode()))
    scene:run(2)
    assert.are.equal(a:id(), c:holder "runner")
    assert.matches("role: failure (role_taken)", b:explain(), 1, true)
    a:set_behaviour(nil)
    scene:run(0.04)
    assert.are.equal(b:id(), c:holder "runner")
    b:remove()
    scene:run(0.04)
    assert.are.equal("wait", (select(2, c:status())))
  end)

  it("lets only so many engage at once, and gives each a turn", function()
    local scene, guards, had_turn = new_scene(levels.yard, { defaults = { sight = { radius = 30 } } }), {}, {}
    local fight = B.priority { B.engage(B.wait(100), { turn = 1 }), B.guard() }
    scene:spawn("m", { team = 2 })
    for i, mark in ipairs { "a", "b", "c", "d", "a" } do
      guards[i] = scene:spawn(mark, { squad = "s", behaviour = fight })
    end
    local most = 0
    for step = 1, 150 do
      scene:run(1 / 30)
      if step % 7 == 0 then assert(scene.world:restore(scene.world:encode())) end
      local engaged = 0
      for i, guard in ipairs(guards) do
        if select(2, guard:status()) == "wait" then
          engaged, had_turn[i] = engaged + 1, true
        end
      end
      most = math.max(most, engaged)
    end
    assert.are.equal(2, most)
    assert.are.same({ true, true, true, true, true }, had_turn)
  end)

  describe("news", function()
    local function posted(options)
      local scene = new_scene(CORRIDOR, { notice = 0.01, defaults = { sight = { radius = 5 }, squad = "watch" } })
      scene.world:set_squad("watch", options)
      scene:spawn("h", { team = 2, squad = false })
      return scene, scene:spawn "a", scene:spawn "b", scene:spawn "c", scene:spawn "d"
    end
    local function time_to_learn(scene, npc)
      return scene:run_until(function() return npc:target() end, 5) and scene.world:time()
    end

    it("is passed on from shout to shout, each after its delay, and no further", function()
      local scene, _, b, c, d = posted { news = "shout", range = 10, delay = 1 }
      assert.near(1.1, time_to_learn(scene, b), 0.11)
      assert.near(2.2, time_to_learn(scene, c), 0.21)
      assert.near(1.5, c:target()[1], 1e-6)
      assert.is_nil(time_to_learn(scene, d))
    end)

    it("goes any distance by radio", function()
      local scene, _, _, _, d = posted { news = "radio", delay = 2 }
      assert.near(2.1, time_to_learn(scene, d), 0.11)
    end)

    it("goes by sight only to one who sees the teller", function()
      local scene, _, b, c = posted { news = "sight" }
      b:set { sight = { radius = 9, angle = 1 } }
      assert.is_nil(time_to_learn(scene, b))
      b.agent:set_heading(math.pi)
      assert(time_to_learn(scene, b))
      assert.is_nil(time_to_learn(scene, c))
    end)

    it("is muffled by a wall", function()
      local scene = new_scene(levels.rooms, { defaults = { squad = "watch" } })
      scene.world:set_squad("watch", { news = "shout", range = 6 })
      local e, f, g = scene:spawn "e", scene:spawn "f", scene:spawn "g"
      e:send "hello"
      scene:run(1)
      assert.is_nil(f:message "hello")
      assert.is_number((g:message "hello"))
    end)

    for _, way in ipairs { "team", "radio" } do
      it("is not told by a silenced guard, where it goes by " .. way, function()
        local scene, a, b = posted { news = way, delay = 1 }
        a:send "help"
        scene:run(way == "team" and 0 or 0.8)
        a:set { silenced = true }
        assert(scene.world:restore(scene.world:encode()))
        assert.is_nil(time_to_learn(scene, b))
        assert.is_nil(b:message "help")
        assert.are.same({ false, "silenced" }, { a:send "help" })
        a:set { silenced = false }
        assert(time_to_learn(scene, b))
      end)
    end
  end)

  it("answers a message once, even after an interruption", function()
    local scene, answers = new_scene(levels.yard), 0
    local answer = B.sequence { B.wait(1), B.action(function() answers = answers + 1 end) }
    local busy = B.when(function(npc) return npc.memory.busy end, B.guard())
    local a = scene:spawn(
      "a",
      { squad = "s", memory = { busy = true }, behaviour = B.priority { busy, B.on("bell", answer), B.guard() } }
    )
    scene.world:send("s", "bell")
    scene:run(2)
    a.memory.busy = false
    scene:run(5)
    assert.are.equal(1, answers)
  end)

  it("is open to mods, within limits", function()
    local scene = new_scene(levels.yard, { allow_errors = true })
    local mod = assert(mods.compile(
      [[return behaviour.action(function(npc)
        npc.memory.joined = npc:join "watch"
        npc:set_board("count", (npc:board "count" or 0) + 1)
        npc:set_board("hoard", ("x"):rep(2000))
      end)]],
      "mod"
    ))
    scene:spawn("d", { squad = "watch", team = 2 })
    local a, b = scene:spawn("a", { behaviour = mod }), scene:spawn("b", { behaviour = mod })
    local c = scene:spawn("c", { behaviour = mod, squad = "own" })
    scene:run(0.1)
    assert.are.same({ "1:watch", 2, false }, { a:squad(), b:board "count", c.memory.joined })
    assert.is_nil(scene.world:board("watch", "count"))
    assert.matches("mod:4: npc:set_board: a mod's 'value' may have at most 1024 bytes", scene.errors[1], 1, true)
  end)

  it("stays as the game set it up, as objects do, when a save is from before there were any", function()
    local scene = require("spec.support.saved_scene").busy()
    local world = scene.world
    world:set_squad("watch", { news = "shout", leader = world:get "guard" })
    scene:spawn("c", { squad = "watch" })
    world:add_object { id = "cot", tags = "bed", position = scene:point "g" }
    assert(world:restore(assert(require("prowl.files").read "spec/fixtures/world-1.save")))
    scene:run(1)
    assert.are.same({ "watch", "guard", 1 }, { world:get("guard"):squad() })
    assert.are.same({ "cot" }, world:objects())
  end)

  it("names mistakes", function()
    local scene = new_scene(levels.yard)
    local world, a = scene.world, scene:spawn "a"
    fails("did you mean 'tokens'", world.set_squad, world, "s", { token = 1 })
    fails("such as { lookout = 2 }", world.set_squad, world, "s", { roles = { "lookout" } })
    fails("make it with world:set_squad", world.board, world, "nobody", "key")
    fails("spawn it with 'squad'", a.set_board, a, "key", 1)
    fails("none of the world's events", a.send, a, "spotted")
    fails("must be plain data", a.send, a, "hello", print)
  end)
end)
