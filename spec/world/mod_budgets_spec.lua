local levels = require "spec.support.levels"
local mods = require "prowl.mod"
local testing = require "prowl.testing"

-- Runs a mod on some NPCs until one is stopped, and gives the message and the scene, which must still save and restore.
local function play(source, options, count, seconds)
  collectgarbage() -- or Lua 5.1 would hand it the dead strings of the last run, with no allocation
  local scene = testing.scene(levels.rooms, { allow_errors = true, fog = false, dt = 1 / 60 })
  local behaviour = assert(mods.compile(source, "mod.lua", options))
  for _ = 1, count or 1 do
    scene:spawn("a", { behaviour = behaviour, memory = { gold = 7 } })
  end
  scene:run_until(function() return scene.errors[1] end, seconds or 3)
  local bytes = scene.world:encode()
  assert(scene.world:restore(bytes))
  return scene.errors[1], scene, bytes
end

local function action(body, before)
  return (before or "") .. " return behaviour.action(function(npc) " .. body .. " return 'running' end)"
end

describe("a mod's memory", function()
  for name, key in pairs { lists = "i", maps = "-i" } do
    it("includes the room in emptied " .. name, function()
      local fill =
        "local t = {} for i = 1, 3000 do t[KEY] = i end for i = 1, 3000 do t[KEY] = nil end pool[#pool + 1] = t"
      local problem = play(action(fill:gsub("KEY", key), "local pool = {}"), { bytes = 1000000 })
      assert.matches("^mod.lua: keeps more than 1000000 bytes", problem)
    end)
  end

  it("does not include tables that it has let go", function()
    local churn = "local t = {} for i = 1, 3000 do t[i] = i end npc.memory[npc:random(9)] = { ('x'):rep(2e4 + #t) }"
    assert.is_nil((play(action(churn), { bytes = 1000000 })))
  end)

  it("is saved once, however often it refers to one string", function()
    local problem, _, bytes =
      play(action("for i = 1, 300 do npc.memory[i] = page end", "local page = ('x'):rep(1e6)"), nil, 1, 0.1)
    assert.is_nil(problem)
    assert.is_true(#bytes < 1.1e6)
  end)

  it("is bounded over all its NPCs, even if each stops itself, and the game's own entries stay", function()
    for _, ending in ipairs { "", "error 'done'" } do
      local hoard = "npc.memory.hoard = npc.memory.hoard or ('x'):rep(3e4) .. npc:id() " .. ending
      local _, scene, bytes = play(action(hoard), { bytes = 100000 }, 60)
      assert.is_true(#bytes < 700000, #bytes)
      assert.equal(7, scene.world:get(60).memory.gold)
      if ending == "" then
        assert.matches("^mod.lua: keeps more than %d+ bytes of memory among all", scene.errors[1])
      end
    end
  end)

  it("is given back once its variables hold too much, so that its other NPCs cannot add to them", function()
    local _, scene, bytes =
      play(action("pool[#pool + 1] = ('x'):rep(2e4) .. #pool", "pool = {}"), { bytes = 100000 }, 60)
    assert.matches("^mod.lua: keeps more than 100000 bytes", scene.errors[1])
    assert.is_true(#bytes < 600000, #bytes)
  end)

  it("includes calls too deep to look into", function()
    local source = [[
      local function dive(npc, depth)
        local text = ("x"):rep(50) .. depth
        if depth % 100 == 0 then npc:wait(0) end
        return #dive(npc, depth + 1) .. text
      end
      return behaviour.script(function(npc) dive(npc, 1) end)]]
    assert.matches("^mod.lua: keeps more than", (play(source, { bytes = 2000000 })))
  end)
end)

describe("a mod that nests its scripts or its parts as deep as it may", function()
  it("leaves the game able to save and restore", function()
    local scripts = [[
      local function down(depth)
        return behaviour.script(function(npc) npc:run(depth < 120 and down(depth + 1) or behaviour.wait(9)) end)
      end
      return down(1)]]
    local parts = "local it = behaviour.wait(9) for _ = 1, 900 do it = behaviour.sequence { it } end return it"
    for _, source in ipairs { scripts, parts } do
      local problem, scene = play(source, { seconds = 9 }, 1, 0.1)
      scene:run(0.1)
      assert.same({ nil, "wait" }, { problem or scene.errors[1], (select(2, scene.world:get(1):status())) })
    end
  end)
end)

describe("a mod that makes as many closures as it may", function()
  it("leaves the game able to save and restore, and carries on or starts again", function()
    for _, keep in ipairs { "list[i] = function() return i end", "local a = list list = function() return a end" } do
      local text = "local list = {} for i = 1, 30000 do " .. keep .. " end while list do npc:wait(0) end"
      local problem, scene = play("return behaviour.script(function(npc) " .. text .. " end)", { seconds = 9 }, 1, 0.05)
      scene:run(0.05)
      assert.same({ nil, "running" }, { problem or scene.errors[1], (scene.world:get(1):status()) })
    end
  end)
end)

describe("the game's finalizers all run, although they fall due in a mod that", function()
  local GARBAGE = "for i = 1, 3e4 do local _ = { i } end"
  for name, body in pairs {
    ["is stopped by its hook"] = "while true do litter() end",
    ["makes garbage on a full stack"] = [[
      local depth = 0
      local function dive(left)
        depth = depth + 1
        if left > 0 then return 1 + dive(left - 1) end
        litter() ]] .. GARBAGE .. [[ return 0
      end
      litter()
      pcall(dive, math.huge)
      local deepest = depth
      for spare = 1, 6 do pcall(dive, deepest - spare) end]],
  } do
    it(name, function()
      local unfinished, newproxy = 0, rawget(_G, "newproxy")
      local function finish() unfinished = unfinished - #("abc"):rep(40):match "c$" end
      local function litter()
        for _ = 1, 50 do
          local object = newproxy and newproxy(true) or setmetatable({}, { __gc = finish })
          getmetatable(object).__gc, unfinished = finish, unfinished + 1
        end
      end
      local options = { env = { litter = litter }, instructions = name:find "hook" and 20000 or nil, seconds = 9 }
      assert.matches("^mod.lua:%d+: ", (play(action(body), options, name:find "hook" and 60 or 1)))
      collectgarbage()
      collectgarbage()
      assert.equal(0, unfinished)
    end)
  end
end)

describe("a mod's time", function()
  local SECONDS = "^mod.lua:?%d*: ran more than [%d.]+ seconds"

  it("includes comparing long strings", function()
    local source = action("while a < b do end", "local a, b = ('x'):rep(1e6) .. 1, ('x'):rep(1e6) .. 2")
    assert.matches(SECONDS, (play(source)))
  end)

  it(
    "includes the NPC's methods",
    function()
      assert.matches(
        SECONDS,
        (play(action "while true do npc:random_point(30) end", { instructions = 1e12, bytes = 1e12 }))
      )
    end
  )

  it("includes Prowl's own behaviours", function()
    local source = [[
      local patrol, parts = behaviour.timeout(0, behaviour.patrol { points = "beat" }), {}
      for i = 1, 40 do parts[i] = patrol end
      parts[#parts + 1] = behaviour.wait(0)
      return behaviour.loop(behaviour.priority(parts))]]
    local scene = testing.scene(levels.rooms, { allow_errors = true, dt = 1 }) -- so that much work is granted at once
    local beat, mod = {}, nil
    for i = 1, 1000 do
      beat[i] = { 12 + i / 200, 1.5 }
    end
    for _ = 1, 20 do -- a pause of the machine's may stop it as it loads
      mod = mod or mods.compile(source, "mod.lua", { seconds = 0.001 })
    end
    scene:spawn("a", { behaviour = assert(mod), memory = { beat = beat } })
    scene:run(5)
    assert.matches(SECONDS, scene.errors[1])
  end)

  it("is bounded over all its NPCs and many updates", function()
    local problem = play(action "for _ = 1, 1e6 do end", { instructions = 1e9, seconds = 1 / 64 }, 40)
    assert.matches("^mod.lua:?%d*: .* seconds", problem)
  end)
end)

describe("a mod that has had its share of an update", function()
  it("makes its other NPCs wait for a later one, with the time that they missed", function()
    local function work(seconds)
      local ends_at = os.clock() + seconds
      repeat
      until os.clock() >= ends_at
    end
    local source = [[return behaviour.action(function(npc, dt)
      npc.memory.turns, npc.memory.time = (npc.memory.turns or 0) + 1, (npc.memory.time or 0) + dt
      if npc.memory.turns == 2 then work(0.004) end
      return "running"
    end)]]
    local _, scene = play(source, { env = { work = work }, seconds = 0.01, instructions = 1e12 }, 12, 0)
    scene:run(2 / 60)
    assert.same({ 2, 1 }, { scene.world:get(1).memory.turns, scene.world:get(12).memory.turns })
    scene:run(0.5)
    assert.same({}, scene.errors)
    assert.near(scene.world:time(), scene.world:get(12).memory.time, 1e-9)
  end)
end)

describe("a method that NPCs gain", function()
  local npcs = require "prowl.world.npc"
  after_each(function()
    npcs.methods.boast, npcs.methods.cheat, npcs.HOST_ONLY.cheat = nil, nil, nil
  end)

  it("reaches mods, which get only plain copies from it, unless it is the host's only", function()
    local facts = { wins = 3, callback = print }
    function npcs.methods.boast(npc, extra) return facts, npc.agent, npc, extra end
    npcs.methods.cheat, npcs.HOST_ONLY.cheat = print, true
    local body = [[
      local facts, agent, whole, extra = npc:boast(5)
      assert(facts.wins == 3 and extra == 5 and not (facts.callback or agent or whole or npc.cheat))
      facts.wins = 99]]
    assert.is_nil((play(action(body), nil, 1, 0.1)))
    assert.equal(3, facts.wins)
  end)
end)
