-- Plays scripts through saves and restores.
local B = require "prowl.behaviour"
local assert = require "luassert"
local levels = require "spec.support.levels"
local mods = require "prowl.mod"
local testing = require "prowl.testing"

local function new_scene(behaviour)
  local scene = testing.scene(levels.yard, { behaviours = { it = behaviour }, fog = false, dt = 0.1 })
  scene.said, scene.restarts = scene:events "said", scene:events "script_restarted"
  return scene
end

local function words_of(scene, words)
  for _, event in ipairs(scene.said) do
    words[#words + 1] = ("%.1f %s"):format(event.time, tostring(event.detail))
  end
  return words
end

-- Plays a behaviour straight through, and again moving to a new world every few updates. `make(game)` gives it.
-- Both must say the same things at the same times, and leave the same memory and the same game.
local function compare(make, seconds, every)
  local results = {}
  for run, interval in ipairs { math.huge, every or 7 } do
    local game, words = { gold = 0, doors = { { opened = 0 }, { opened = 0 }, { opened = 0 } } }, {}
    local scene = new_scene(make(game))
    scene:spawn("a", { id = "g", behaviour = "it", memory = { gold = 0 } })
    scene:spawn("d", { id = "thief", team = 2 })
    for update = 1, seconds * 10 do
      scene:run(0.1)
      assert.is_nil(scene.restarts[1] and scene.restarts[1].detail)
      if update % interval == 0 then
        local bytes = scene.world:encode()
        words_of(scene, words)
        scene = new_scene(make(game))
        assert(scene.world:restore(bytes))
      end
    end
    local npc = scene.world:get "g"
    results[run] = { words_of(scene, words), npc.memory, game, { npc:position() }, { npc:status() } }
  end
  assert.same(results[1], results[2])
  assert.is_true(#results[1][1] > 0)
  return results[2][2], results[2][3]
end

-- Compares the body of a script, as a game's and as a mod's.
local function compare_text(it, name, body, seconds, every)
  local text = "return B.script(function(npc)\n" .. body .. "\nend)"
  local function games() return assert((loadstring or load)("local B = ... " .. text, "=game"))(B) end
  local function mod() return assert(mods.compile("local B = behaviour " .. text, "mod.lua", { seconds = 30 })) end
  it(name .. ", in a game", function() compare(games, seconds, every) end)
  if body:find "coroutine" or body:find "setmetatable" then return end -- which mods do not have
  it(name .. ", in a mod", function() compare(mod, seconds, every) end)
end

return { new_scene = new_scene, compare = compare, compare_text = compare_text }
