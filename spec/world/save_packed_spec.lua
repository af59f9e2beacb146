-- What a restore puts off: unpacking NPCs, and replaying their scripts.
local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local mods = require "prowl.mod"
local packed = require "prowl.world.packed"
local testing = require "prowl.testing"

local function new_scene(behaviour)
  local options = { behaviours = { it = behaviour }, fog = false, dt = 0.1, defaults = { sight = false } }
  local scene = testing.scene(levels.yard, options)
  scene.said, scene.restarts = scene:events "said", scene:events "script_restarted"
  return scene
end

local function populate(scene, count)
  for i = 1, count do
    scene.world:spawn { position = { 1.5 + i % 17, 1.5 + i % 5 }, behaviour = "it", memory = { paid = false } }
  end
  return scene
end

local function words_of(scene)
  local words = {}
  for i, event in ipairs(scene.said) do
    words[i] = ("%.1f %s %s"):format(event.time, event.npc:id(), tostring(event.detail))
  end
  return words
end

local function payer(game)
  return B.script(function(npc)
    if not npc.memory.paid and game.is_open then
      npc:wait(1 + npc:random())
      npc:emit("said", "first")
    end
    npc:wait(1)
  end)
end

describe("a restore that has put off its work", function()
  local share = packed.share
  before_each(function()
    packed.share = function() return 0 end
  end)
  after_each(function() packed.share = share end)

  it("replays a script as it was, however its memory and the game have changed meanwhile", function()
    local results = {}
    for run = 1, 2 do
      local game = { is_open = true }
      local scene = populate(new_scene(payer(game)), 5)
      scene:run(0.3)
      if run == 2 then assert(scene.world:restore(scene.world:encode())) end
      scene:run(0.1)
      game.is_open = false
      for npc in scene.world:each() do
        npc.memory.paid = true
      end
      scene:run(2)
      results[run] = { words_of(scene), #scene.restarts, scene.world:encode() }
    end
    assert.equal(5, #results[1][1])
    assert.same(results[1], results[2])
  end)

  it("loses nothing when it is saved again first", function()
    local old = populate(new_scene(payer { is_open = true }), 5)
    old:run(0.3)
    local bytes, new = old.world:encode(), nil
    for _ = 1, 3 do
      new = new_scene(payer { is_open = true })
      assert.is_true(bytes == assert(new.world:restore(bytes)):encode())
    end
    old:run(2)
    new:run(2)
    assert.same({ words_of(old), {} }, { words_of(new), new.restarts })
  end)

  it("gives NPCs that can be asked, changed and removed at once", function()
    local old, new = populate(new_scene(B.wander()), 4), new_scene(B.wander())
    old:run(0.5)
    assert(new.world:restore(old.world:encode()))
    for _, scene in ipairs { old, new } do
      local world = scene.world
      scene.answers = { tostring(world:get(1)), world:get(1).team, world:get(1):explain(), world:get(4):random() }
      world:get(2):remove()
      world:get(3):set_behaviour(B.move_to { 9, 3 })
      scene:run(1)
    end
    assert.same(old.answers, new.answers)
    assert.is_true(old.world:encode() == new.world:encode())
  end)

  it("lets a mod be reloaded as if it had not", function()
    local saves = {}
    for run = 1, 2 do
      local mod = assert(mods.compile("return behaviour.guard()", "guard.lua"))
      local scene = populate(new_scene(mod), 3)
      scene:run(0.5)
      if run == 2 then assert(scene.world:restore(scene.world:encode())) end
      assert(mods.reload(mod, "return behaviour.guard { pace = 0.5 }"))
      scene:run(0.5)
      saves[run] = scene.world:encode()
    end
    assert.is_true(saves[1] == saves[2])
  end)
end)

describe("the updates after a restore", function()
  it("send every script to its edited goal, and then keep nothing of the save", function()
    local function errand(x)
      return B.script(function(npc) npc:move_to(x, 3, { pace = 0.1 }) end)
    end
    local old, new = populate(new_scene(errand(10)), 30), new_scene(errand(11))
    old:run(0.2)
    assert(new.world:restore(old.world:encode()))
    new:run(1.2)
    assert.same({ nil, 0 }, { new.world.loading, #new.restarts })
    for npc in new.world:each() do
      assert.equal(11, npc.goal[1])
    end
  end)

  it("carry on a mod's scripts whose turns were too long to watch, and repeat nothing", function()
    local text = [[
      local starts, totals = 0, {}
      return behaviour.script(function(npc)
        local sum = 0
        for i = 1, 30000 do sum = sum + i % 3 end
        starts, totals[#totals + 1] = starts + 1, sum
        npc:wait_until(function() return npc:time() > 1 end)
        npc:emit("said", starts .. " " .. #totals .. " " .. sum)
      end)]]
    local function new_mod() return assert(mods.compile(text, "mod.lua", { seconds = 5 })) end
    local old, new = populate(new_scene(new_mod()), 2), new_scene(new_mod())
    old:run(0.3)
    assert(new.world:restore(old.world:encode()))
    new:run(1)
    assert.same({ { "1.1 1 2 2 30000", "1.1 2 2 2 30000" }, {} }, { words_of(new), new.restarts })
  end)

  it("finish the replays for which a mod had no time left, and lose none", function()
    local budgets = require "prowl.mod.budgets"
    local text =
      "return behaviour.script(function(n) n:wait_until(function() return n:time() > 1 end) n:emit 'said' end)"
    local old, may_replay = populate(new_scene(assert(mods.compile(text, "mod.lua"))), 3), budgets.may_replay
    finally(function() budgets.may_replay = may_replay end)
    old:run(0.3)
    local bytes = old.world:encode()
    function budgets.may_replay() return false end
    for _, saves_again in ipairs { false, true } do
      local new = new_scene(assert(mods.compile(text, "mod.lua")))
      assert.equal("script", (select(2, assert(new.world:restore(bytes)):get(2):status())))
      assert.is_true(not saves_again or new.world:encode() == bytes)
      new:run(1)
      assert.same({ 3, 0 }, { #new.said, #new.restarts })
    end
  end)
end)
