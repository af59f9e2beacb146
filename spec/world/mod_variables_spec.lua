local levels = require "spec.support.levels"
local mods = require "prowl.mod"
local testing = require "prowl.testing"

local COUNTER = [[
  local STEP = 1
  local count, seen, ROUTE = 0, { names = {} }, { 1, 2 }
  local function calm() return "calm" end
  local function cross() return "cross" end
  local mood, plan = calm, nil
  return behaviour.loop(behaviour.action(function(npc)
    count, total = count + STEP, (total or 0.0) + 2e9
    seen.names[#seen.names + 1] = npc:id()
    npc.memory.route = npc.memory.route or ROUTE
    if count == 2 then mood, plan, seen.first = cross, behaviour.wait(1), npc end
    local has_route, is_first = npc.memory.route == ROUTE, seen.first == npc
    npc:emit("said", { count, total * total, #seen.names, mood(), has_route, tostring(plan), is_first })
  end))]]

local function new_scene(text)
  local mod = assert(mods.compile(text, "counter.lua"))
  local scene = testing.scene(levels.yard, { behaviours = { it = mod }, fog = false, dt = 0.1 })
  scene.said = scene:events "said"
  return scene, mod
end

local function next_words(scene)
  scene:run(0.1)
  return scene.said[#scene.said].detail
end

describe("a mod's own variables", function()
  local FOURTH = { 4, 6.4e19, 4, "cross", true, "Behaviour(wait)", true }
  local scene, early, bytes
  before_each(function()
    scene = new_scene(COUNTER)
    scene:spawn("a", { id = "g", behaviour = "it" })
    early = scene.world:encode()
    scene:run(0.3)
    bytes = scene.world:encode()
  end)

  it("go back with a quick-load, even to before the mod first ran", function()
    scene:run(1)
    assert(scene.world:restore(bytes))
    assert.same(FOURTH, next_words(scene))
    assert(scene.world:restore(early))
    assert.same({ 1, 4e18, 1, "calm", true, "nil", false }, next_words(scene))
  end)

  it("come back in a new world", function()
    local copy = new_scene(COUNTER)
    assert(copy.world:restore(bytes))
    assert.same(FOURTH, next_words(copy))
  end)

  it("come back in an edited mod, which keeps its new constants", function()
    local copy = new_scene("local added = {}\n" .. COUNTER:gsub("STEP = 1", "STEP = 10"))
    assert(copy.world:restore(bytes))
    assert.same({ 13, 6.4e19, 4, "cross" }, { (table.unpack or unpack)(next_words(copy), 1, 4) })
  end)

  it("are saved while no NPC is running the mod", function()
    scene.world:get("g"):set_behaviour(nil)
    local copy = new_scene(COUNTER)
    assert(copy.world:restore(scene.world:encode()))
    copy.world:get("g"):set_behaviour "it"
    assert.same(FOURTH, next_words(copy))
  end)
end)

describe("reloading a mod", function()
  it("changes nothing if the text is the same, however an editor saved it", function()
    local scene, mod = new_scene(COUNTER)
    scene:spawn("a", { behaviour = "it" })
    scene:run(0.3)
    local before = scene.world:encode()
    assert(mods.reload(mod, "\239\187\191" .. COUNTER:gsub("\n", "\r\n")))
    assert.is_true(before == scene.world:encode())
    assert.equal(4, next_words(scene)[1])
  end)

  it("leaves a guard's post where it was, even if the text was edited", function()
    local text = "return behaviour.priority { behaviour.investigate(), behaviour.guard() }"
    for _, reloaded in ipairs { text, (text:gsub("{", "{ behaviour.chase(),")) } do
      local scene, mod = new_scene(text)
      local npc = scene:spawn("a", { behaviour = "it" })
      scene:run(0.5)
      scene.world:noise(12, 2, 30)
      scene:run(2)
      assert(mods.reload(mod, reloaded))
      scene:run(15)
      assert.near(1.5, npc:position(), 0.3)
    end
  end)
end)
