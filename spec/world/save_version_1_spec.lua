-- Saves that the first release made. The expected values are what that release gave after restoring them.
local files = require "prowl.files"
local scene = require "spec.support.saved_scene_1"

local BYTES = assert(files.read "spec/fixtures/world-1-scripts.save")

local function summary(npc)
  return ("%.2f %.2f "):format(npc:position()) .. npc.agent:state() .. " " .. table.concat({ npc:status() }, "/")
end

local function run(world, seconds)
  for _ = 1, seconds * 10 do
    world:update(0.1)
  end
end

describe("a version 1 save with scripts, mods and a fog", function()
  it("has everything that it had", function()
    local world = assert(scene.empty():restore(BYTES))
    local found = {}
    for npc in world:each() do
      found[#found + 1] = npc:id() .. " " .. summary(npc)
    end
    assert.same({
      "courier 7.45 4.01 idle running/script",
      "sentry 27.43 17.00 moving running/investigate/going to the noise",
      "broken 38.00 1.00 idle failure/idle/broken.lua:1: no",
      "guard 8.44 14.35 moving running/search/casting about",
      "runner 20.68 3.00 on_link running/move_to/on_link",
      "sleeper 32.00 18.00 idle running/wait",
      "thief 38.00 12.00 idle success/idle",
    }, found)
    local sentry = world:get "sentry"
    assert.same({ { level = 2, 0.25, "two" }, { rounds = 1 } }, { world.memory.alarm, sentry.memory })
    assert.same(
      { "thief", false, 6, 24 },
      { sentry:target().id, sentry:target().visible, sentry:target().x, sentry:heard().x }
    )
    assert.same({ 0.325, 0.03125 }, { world.fog:explored_fraction(1), world.fog:explored_fraction(2) })
    assert.same({ false, true }, { world:is_hostile(1, 3), world:is_hostile(1, 2) })
    assert.same(
      { 0.5, true, "window" },
      { world.zone:get("crate"):angle(), world.zone:get("crate"):is_see_through(), world.zone:get("window"):kind() }
    )
  end)

  it("carries on, and starts its scripts again as that release did", function()
    local world, restarted = scene.empty(), {}
    world:on("script_restarted", function(npc) restarted[#restarted + 1] = npc:id() end)
    run(assert(world:restore(BYTES)), 3)
    assert.equal("32.00 18.00 idle running/wait", summary(world:get "sleeper"))
    world = assert(scene.empty():restore(world:encode()))
    run(world, 6)
    assert.same({ "courier", "sentry" }, restarted)
    assert.equal("34.00 3.00 idle running/wait", summary(world:get "runner"))
    assert.equal("36.00 18.00 idle success/idle", summary(world:get "sleeper"))
    assert.same({ 2, 2 }, { world:get("courier").memory.delivered, world:get("sentry").memory.rounds })
  end)

  it("leaves routes alone when it is refused for a link that no longer fits", function()
    local function damage(body) return (body:gsub("s4:cost[^;]*;", "s4:costs1:x")) end
    local body = damage(BYTES:match "\n(.*)")
    local bad = ("prowl-world 1 %s\n"):format(require("prowl.world.save_version_1").checksum(body)) .. body
    local saves = {}
    for attempt = 1, 2 do
      local world = assert(scene.empty():restore(BYTES))
      run(world, 1)
      local revision = world.zone:encode()
      assert.matches("cost", attempt == 1 and "cost" or select(2, world:restore(bad)))
      assert.is_true(revision == world.zone:encode())
      run(world, 1)
      saves[attempt] = world:encode()
    end
    assert.is_true(saves[1] == saves[2])
  end)

  it("is refused by another level, and when it is cut or changed", function()
    local world = scene.empty { x = 1, y = 1, width = 16, height = 18 }
    local before = world:encode()
    assert.matches("another level", select(2, world:restore(BYTES)))
    assert.is_true(before == world:encode())
    world = scene.empty()
    before = world:encode()
    for at = 14, #BYTES - 1, 997 do
      assert.is_nil((world:restore(BYTES:sub(1, at))))
      assert.is_nil(
        (world:restore(BYTES:sub(1, at) .. string.char((BYTES:byte(at + 1) + 1) % 256) .. BYTES:sub(at + 2)))
      )
    end
    assert.is_true(before == world:encode())
  end)
end)
