-- Many scripts in wait_until are not all replayed in the first update after a restore.
local B = require "prowl.behaviour"
local mods = require "prowl.mod"
local packed = require "prowl.world.packed"
local replay = require "prowl.behaviour.script_replay"
local scripts = require "spec.support.scripts"

local new_scene = scripts.new_scene

describe("scripts that are restored in wait_until", function()
  local TEXT = [[
    local B, rung = behaviour or ..., 0
    local function is_late(npc) return npc:time() % 2 > 1.5 end
    local function await(npc, count, tally)
      return npc:wait_until(function()
        tally.tests = tally.tests + 1
        return rung > count
      end, 0.8)
    end
    return B.script(function(npc)
      local n, tally = npc:id(), { tests = 0 }
      local function total() return n + tally.tests end
      while true do
        local up, down = function() n = n + 1 return n % 9 == 0 end, function() n = n - 2 return n % 7 == 0 end
        npc:wait_until(npc:id() % 2 == 0 and up or down)
        npc:emit("said", total() .. tostring(await(npc, rung + npc:id() % 3, tally)))
        rung = rung + 1
        npc:wait_until(is_late)
      end
    end)]]

  local function play(behaviour, every)
    local scene, words = new_scene(behaviour), {}
    for id = 1, 12 do
      scene.world:spawn { id = id, position = { 1.5 + id, 1.5 }, behaviour = "it" }
    end
    for update = 1, 45 do
      scene:run(0.1)
      if update % every == 0 then assert(scene.world:restore(scene.world:encode())) end
    end
    for i, event in ipairs(scene.said) do
      words[i] = ("%.1f %d %s"):format(event.time, event.npc:id(), event.detail)
    end
    return { words, scene.restarts, scene.world:encode() }
  end

  local share, run = packed.share, replay.run
  after_each(function()
    packed.share, replay.run = share, run
  end)

  for owner, make in pairs {
    game = function() return assert((loadstring or load)(TEXT, "=game"))(B) end,
    mod = function() return assert(mods.compile(TEXT, "mod.lua", { seconds = 30 })) end,
  } do
    it("run their tests before they are replayed, in a " .. owner, function()
      packed.share = function() return 0 end
      assert.same(play(make(), math.huge), play(make(), 4))
      local scene, replays = new_scene(make()), 0
      for id = 9, 360, 9 do
        scene.world:spawn { id = 14 * id, position = { 1.5 + id / 30, 1.5 }, behaviour = "it" }
      end
      scene:run(0.1)
      function replay.run(...)
        replays = replays + 1
        return run(...)
      end
      assert(scene.world:restore(scene.world:encode()))
      scene:run(0.3)
      assert.same({ 2, "wait_until" }, { replays, (select(2, scene.world:get(14 * 360):status())) })
    end)
  end
end)
