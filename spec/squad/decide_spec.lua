local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local testing = require "prowl.testing"

local function new_scene() return testing.scene(levels.yard, { fog = false }) end
local function leaf(npc) return (select(2, npc:status())) end

local function fails(text, make, ...) assert.matches(text, select(2, pcall(make, ...)), 1, true) end

local function story(npc)
  local lines = {}
  for i, entry in ipairs(npc:history()) do
    lines[i] = ("%s %s %s"):format(entry.event, tostring(entry.subject), entry.detail or "-")
  end
  return lines
end

describe("behaviour.utility", function()
  it("takes the best score, and changes only for one that beats its inertia", function()
    local scene = new_scene()
    local mind = B.utility { { B.guard(), score = 0.5 }, { B.wander(), score = "boredom" }, inertia = 0.2 }
    local npc = scene:spawn("a", { behaviour = mind, memory = { boredom = 0 } })
    for _, step in ipairs {
      { 0.1, "guard" },
      { 0.65, "guard" },
      { 0.75, "wander" },
      { 0.35, "wander" },
      { 0.25, "guard" },
    } do
      npc.memory.boredom = step[1]
      scene:run(0.3)
      assert(scene.world:restore(scene.world:encode()))
      assert.are.equal(step[2], leaf(npc))
    end
  end)

  it("multiplies factors through their curves, and passes over a choice that fails", function()
    local scene = new_scene()
    local mind = B.utility {
      { B.chase(), score = 2, name = "attack" },
      { B.guard(), score = { { input = "health", from = 100, to = 0, curve = "square" }, function() return 0.5 end } },
      { B.wander(), score = { input = "health", to = 100, curve = { 0, 0.2, 1 } }, weight = 2 },
      { B.wait(1), score = { input = "distance", from = 10, to = 0 } },
    }
    local npc = scene:spawn("a", { behaviour = mind, memory = { health = 20 } })
    scene:run(0.1)
    assert.are.equal(
      [[
utility: running
  attack: failure (no_target) [score 2.00]
  guard: running (keeping watch) [score 0.32]
  wander: not tried [score 0.16]
  wait: not tried [score 0.00] ]],
      npc:explain() .. " "
    )
  end)

  it("names mistakes", function()
    fails("one behaviour and its score", B.utility, { B.guard() })
    fails("'score' must be given", B.utility, { { B.guard() } })
    fails('"linear", "square"', B.utility, { { B.guard(), score = { input = "a", curve = "cubic" } } })
    fails("did you mean 'inertia'", B.utility, { { B.guard(), score = 1 }, intertia = 1 })
  end)
end)

describe("behaviour.states", function()
  local machine = B.states {
    {
      name = "calm",
      B.states { { name = "still", B.guard(), after = { 1, "roam" } }, { name = "roam", B.wander() } },
      on = { heard = "wary" },
    },
    { name = "wary", B.wait(1), on = { success = "calm", alarm = "failure" } },
    { name = "hurt", B.wait(100) },
    when = { function(npc) return npc.memory.is_hurt end, "hurt" },
  }

  it("moves on events, time, endings and tests, and nests", function()
    local scene = new_scene()
    local npc = scene:spawn("a", { behaviour = machine })
    scene:run(1.1)
    assert.are.equal("wander", leaf(npc))
    scene.world:send(npc, "alarm")
    scene:run(0.1)
    scene.world:noise(npc, 5)
    assert(scene.world:restore(scene.world:encode()))
    scene:run(1.2)
    npc.memory.is_hurt = true
    scene:run(2)
    local entered = {}
    for _, line in ipairs(story(npc)) do
      entered[#entered + 1] = line:match "^entered (.*)"
    end
    assert.are.same({ "calm -", "still -", "roam time", "wary heard", "calm success", "still -", "hurt test" }, entered)
  end)

  it("deals with two events of one update in their order, and can end", function()
    local scene = new_scene()
    local npc = scene:spawn("a", { behaviour = machine })
    scene:run(0.1)
    scene.world:noise(npc, 5)
    scene.world:send(npc, "alarm")
    scene:run(0.1)
    assert.are.same({ "failure", "idle", "alarm" }, { npc:status() })
  end)

  it("names mistakes", function()
    fails(
      [[no state 'fihgt'; use "idle", "success"]],
      B.states,
      { { name = "idle", B.guard(), on = { spotted = "fihgt" } } }
    )
    fails("'name' must be", B.states, { { B.guard() } })
    fails("unique", B.states, { { name = "a", B.guard() }, { name = "a", B.guard() } })
    fails("a pair such as", B.states, { { name = "a", B.guard(), when = { a = print } } })
  end)
end)

describe("an NPC's account of itself", function()
  it("uses the names of nodes, and says why each higher choice failed", function()
    local scene = new_scene()
    local off_duty = B.named("off duty", B.when(function() end, B.wander()))
    local npc =
      scene:spawn("a", { behaviour = B.priority { name = "sentry", B.chase(), off_duty, B.guard { name = "gate" } } })
    scene:run(0.1)
    local expected = "sentry: running\n  chase: failure (no_target)\n  off duty: failure (test_false)\n"
    assert.are.equal(expected .. "    wander: not tried\n  gate: running (keeping watch)", npc:explain())
  end)

  it("keeps the last perceptions and decisions, in a save too", function()
    local scene = new_scene()
    local npc = scene:spawn("a", { behaviour = B.priority { B.chase(), B.guard { name = "gate" } } })
    scene:run(0.1)
    local thief = scene:spawn("d", { id = "thief", team = 2 })
    scene:run(0.04)
    thief:set { ignored = true }
    scene:run(0.04)
    local bytes = scene.world:encode()
    for i = 1, 20 do
      scene.world:send(npc, "call " .. i)
    end
    assert.are.same({ 12, "message call 20 -" }, { #story(npc), story(npc)[12] })
    assert(scene.world:restore(bytes))
    assert.are.same(
      { "chose gate -", "spotted thief -", "chose chase -", "lost thief -", "chose gate lost" },
      story(npc)
    )
  end)
end)
