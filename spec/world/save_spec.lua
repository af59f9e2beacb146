local B = require "prowl.behaviour"
local files = require "prowl.files"
local levels = require "spec.support.levels"
local plain = require "prowl.world.plain"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local rounds = require "spec.support.rounds"
local scenes = require "spec.support.saved_scene"
local testing = require "prowl.testing"

local empty_scene, busy_scene = scenes.empty, scenes.busy

describe("a saved world", function()
  it("carries on exactly as the original does, in a new world, from any moment", function()
    for _, fog in ipairs { true, false } do
      local original = busy_scene { fog = fog }
      for turn = 1, 5 do
        if turn == 3 then original.world:noise(4, 4, 30, original.world:get(1)) end
        local copy, bytes = empty_scene { fog = fog }, original.world:encode()
        assert(copy.world:restore(bytes))
        assert.is_true(bytes == copy.world:encode())
        original:run(3.3)
        copy:run(3.3)
        assert.is_true(original.world:encode() == copy.world:encode())
      end
    end
  end)

  it("restores in place, and keeps the handles that survive", function()
    local scene = busy_scene()
    local world, zone = scene.world, scene.zone
    scene:run(4)
    local bytes, guard, door = world:encode(), world:get "guard", zone:get "door"
    local agent, at = guard.agent, { guard:position() }
    guard.data, guard.memory.pay = "sprite", 9
    door:set_enabled(true)
    zone:get("crate"):remove()
    zone:get("hatch"):set_enabled(false)
    zone:add_obstacle({ x = 15, y = 3, radius = 1 }, { id = "barrel" })
    world:get(1):remove()
    world:set_hostile(1, 2, false)
    local newcomer = scene:spawn("c", { id = "newcomer" })
    scene:run(3)
    assert.equal(world, world:restore(bytes))
    assert.is_true(world:get "guard" == guard and guard.agent == agent and zone:get "door" == door)
    assert.same({ at, "sprite", { pay = 0.1 } }, { { guard:position() }, guard.data, guard.memory })
    assert.same({ false, true, false }, { door:is_enabled(), zone:get("hatch"):is_enabled(), zone:contains(6, 3) })
    assert.is_true(zone:contains(15, 3) and world:is_hostile(1, 2) and world:get(1).team == 2)
    raises("was removed", function() newcomer:position() end)
    scene:run(1)
  end)

  it("carries last-seen markers, and a round", function()
    local scene, round = rounds.set_up(levels.house, 2)
    local view = prowl.reveal.new(scene.world, 2)
    local function marked()
      round:update()
      for npc, state in view:each() do
        if state == "remembered" then return npc end
      end
    end
    assert(scene:run_until(marked, 100))
    local copy, id = testing.scene(levels.house, { dt = 1 / 15 }), marked():id()
    local resumed = prowl.hide_and_seek.new(copy.world, { duration = rounds.DURATION })
    assert(copy.world:restore(scene.world:encode()))
    assert.same({ view:get(scene.world:get(id)) }, { prowl.reveal.new(copy.world, 2):get(copy.world:get(id)) })
    assert(scene:run_until(function() return round:update() == "over" end, 200))
    assert(copy:run_until(function() return resumed:update() == "over" end, 200))
    assert.same(round:result(), resumed:result())
  end)

  it("carries a script on, and remembers a behaviour that has no name", function()
    local scene = testing.scene(levels.yard)
    local behaviour = B.script(function(npc)
      npc.memory.starts = (npc.memory.starts or 0) + 1
      npc:move_to(scene:point "c", { pace = 0.5 })
    end)
    local npc = scene:spawn("a", { behaviour = behaviour })
    scene:run(1)
    local bytes = scene.world:encode()
    npc:set_behaviour(nil)
    assert(scene.world:restore(bytes))
    assert.same({ "moving", 1.5 }, { npc.agent:state(), npc.agent:speed() })
    assert(scene:run_until(function() return npc:status() == "success" end))
    assert.equal(1, npc.memory.starts)
    assert.matches("a behaviour that has no name", select(2, testing.scene(levels.yard).world:restore(bytes)))
  end)

  it("starts a behaviour afresh if that has been edited since", function()
    local scene = busy_scene()
    scene:run(2)
    local bytes = scene.world:encode()
    scene.world:define("guard", B.wait(1))
    assert(scene.world:restore(bytes))
    assert.near(1, scene:run_until(function() return scene.world:get("guard"):status() == "success" end), 0.1)
  end)

  it("refuses the game's memory that is not plain, and leaves out a mod's", function()
    local scene = busy_scene()
    scene:run(0.1)
    scene.world:get(1).memory.callback = print
    assert(scene.world:restore(scene.world:encode()))
    assert.same({}, scene.world:get(1).memory)
    setmetatable(scene.world:get(1).memory, {})
    raises("the memory of NPC(1) cannot be saved", function() scene.world:encode() end)
    scene.world:get("guard").memory.callback = print
    raises("the memory of NPC(guard) cannot be saved: its field 'callback'", function() scene.world:encode() end)
  end)

  it("is not made while any NPC lacks its agent, since it could not be restored", function()
    local scene = testing.scene(levels.yard, { fog = false })
    for i = 1, 150 do
      scene.world:spawn { position = { 1.5 + i % 17, 1.5 + i % 5 } }
    end
    for id = 1, 3 do
      scene.world:get(id).agent:remove()
      assert.error_matches(function() scene.world:encode() end, "the agent of NPC(" .. id .. ") was removed", 1, true)
      scene.world:get(id):remove()
    end
    assert.equal(147, assert(scene.world:restore(scene.world:encode())):count())
  end)

  it("can be restored whatever a behaviour has raised", function()
    local problem = setmetatable({}, { __tostring = function() return {} end })
    local scene = testing.scene(levels.yard, { allow_errors = true })
    local npc = scene:spawn("a", { behaviour = B.action(function() error(problem) end) })
    scene:run(0.1)
    local explanation = npc:explain()
    assert(scene.world:restore(scene.world:encode()))
    assert.same({ "failure", explanation }, { (npc:status()), npc:explain() })
  end)

  it("says why it cannot be restored, and changes nothing", function()
    local scene = busy_scene()
    local bytes = scene.world:encode()
    scene:run(2)
    local before = scene.world:encode()
    local function edited(edit)
      local data = plain.open(bytes)
      edit(data)
      return plain.seal(data)
    end
    for expected, bad in pairs {
      ["not a saved world"] = "return os.exit()",
      ["cut short"] = bytes:sub(1, -9),
      ["binary mode"] = bytes:gsub("\n", "\r\n"),
      ["has version 4"] = bytes:gsub("\3", "\4", 1),
      ["bad record"] = edited(function(data) data.records = data.records:sub(1, -2) end),
      ["no behaviour named 'ghost'"] = edited(function(data) data.behaviours[3] = "ghost" end),
      ["has no fog"] = edited(function(data) data.fog = nil end),
      ["fog"] = edited(function(data) data.fog = data.fog:sub(1, -2) end),
      ["crowd"] = edited(function(data) data.crowd = "" end),
      ["zone's changes"] = edited(function(data) data.zone.changes = data.zone.changes:sub(1, -2) end),
    } do
      local restored, message = scene.world:restore(bad)
      assert.is_nil(restored)
      assert.matches(expected, message, 1, true)
      assert.is_true(before == scene.world:encode(), expected)
    end
  end)

  it("is refused if any value in an NPC's record is out of range, though its checksum is right", function()
    local scene = busy_scene()
    scene:run(2)
    local world, guard = scene.world, scene.world:get "guard"
    local patrol, before = guard.task[4], world:encode()
    -- stylua: ignore
    for i, case in ipairs {
      { guard, "range", -1 }, { guard, "range", 0 / 0 }, { guard, "range", false }, { guard, "full_speed", "fast" },
      { guard, "outcome", "won" }, { guard, "order", 3 }, { guard, "reason", true }, { guard, "serial", 0.5 },
      { guard, "chance", { 1, 2 ^ 32 } }, { guard, "chance", { 1 } }, { guard, "goal", { 1 } }, { guard, "goal", "x" },
      { guard, "spot", { "x", "y" } }, { guard, "spot", { 1, x = 2 } }, { guard, "signals", { lost = 1 } },
      { patrol, "status", "asleep" }, { patrol, "detail", {} }, { patrol, "index", "first" }, { patrol, "goal", 1 },
    } do
      local holder, key = case[1], case[2]
      local sound = holder[key]
      holder[key] = case[3]
      local bytes = world:encode()
      holder[key] = sound
      local restored, message = world:restore(bytes)
      assert.same({ i, "the saved world is damaged: bad record, that of NPC number 1" }, { restored or i, message })
    end
    local old = plain.open(assert(files.read "spec/fixtures/world-2.save"))
    old.fields.range[2] = -1
    assert.matches("bad record, that of NPC number 2", select(2, world:restore(plain.seal(old))))
    assert.is_true(before == world:encode())
  end)

  it("is either refused or usable, whichever value is damaged", function()
    local scene, draw = busy_scene { allow_errors = true }, require "spec.support.random"(9)
    scene:run(8)
    local bytes, refused = scene.world:encode(), 0
    for _ = 1, tonumber(os.getenv "PROWL_FUZZ_RUNS") or 40 do
      local data = plain.open(bytes)
      local holder, key = { data }, 1
      while type(holder[key]) == "table" and next(holder[key]) and (holder[key] == data or draw.chance(0.9)) do
        local keys = {}
        for each in pairs(holder[key]) do
          keys[#keys + 1] = each
        end
        table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
        holder, key =
          holder[key],
          holder[key] == data and draw.pick { "nodes", "records", "row", "sections", draw.pick(keys) } or draw.pick(
            keys
          )
      end
      local old = holder[key]
      holder[key] = ({ -1, 0.5, 2, 1e300, 0 / 0, "x", true, false, {}, data, nil })[draw.integer(1, 11)]
      if key == "records" or key == "row" then
        local at = draw.integer(1, #old)
        holder[key] = old:sub(1, at - 1) .. string.char(draw.integer(0, 20)) .. old:sub(at + 1)
      end
      if not scene.world:restore(plain.seal(data)) then refused = refused + 1 end
      scene:run(0.2)
      assert(scene.world:encode())
    end
    assert.is_true(refused > 5)
  end)

  it("has the areas, doors and ground that play has changed", function()
    local scene = busy_scene()
    local zone = scene.zone
    local fire = zone:add_area("fire", { x = 12, y = 2, width = 2, height = 2 }, { id = "fire" })
    local gate = zone:add_door({ x = 16, y = 1, width = 0.3, height = 2 }, { id = "gate", state = "locked" })
    local breach = zone:add_ground({ x = 9, y = 3, width = 3, height = 1.5 }, { id = "breach" })
    local bytes = scene.world:encode()
    fire:remove()
    breach:remove()
    gate:set_state "open"
    zone:add_area("flood", { x = 2, y = 2, width = 2, height = 2 }, { id = "flood" })
    for _, each in ipairs { scene, empty_scene() } do
      assert(each.world:restore(bytes))
      zone = each.zone
      assert.same(
        { "fire", "locked", true },
        { zone:get("fire"):name(), zone:get("gate"):state(), zone:contains(10.5, 3.7) }
      )
      assert.is_nil(zone:get "flood")
    end
    assert.equal("locked", gate:state())
  end)

  it("has a point's whole coordinates as the floats that they were", function()
    local world = testing.scene(levels.yard).world
    world:set_focus(3, 4, 10)
    local before = table.concat(world.focus, " ")
    assert.equal(before, table.concat(assert(world:restore(world:encode())).focus, " "))
  end)

  it("has the awareness that was building up", function()
    local scene, copy = testing.scene(levels.yard, { notice = 9 }), testing.scene(levels.yard, { notice = 9 })
    local guard, thief = scene:spawn "a", scene:spawn("d", { team = 2 })
    scene:run(1)
    local _, level = guard:awareness(thief)
    assert(copy.world:restore(scene.world:encode()))
    assert.same({ guard:awareness(thief) }, { copy.world:get(1):awareness(copy.world:get(2)) })
    scene:run(0.5)
    assert.is_true(level > 0 and level < select(2, guard:awareness(thief)))
  end)

  it("has the events that were still waiting when a handler saved it", function()
    local behaviours = {
      it = B.action(function(npc)
        npc:emit "checkpoint"
        npc:emit("paid", { gold = 5, to = npc })
      end),
    }
    local scene, bytes = testing.scene(levels.yard, { behaviours = behaviours }), nil
    scene.world:on("checkpoint", function() bytes = scene.world:encode() end)
    scene:events "paid"
    scene:spawn("a", { behaviour = "it" })
    scene:run(0.1)
    scene = testing.scene(levels.yard, { behaviours = behaviours })
    assert(scene.world:restore(bytes))
    local checkpoints, paid = scene:events "checkpoint", scene:events "paid"
    scene:run(0.1)
    assert.same({ 0, 1, 5 }, { #checkpoints, #paid, paid[1].detail.gold })
    assert.equal(scene.world:get(1), paid[1].detail.to)
  end)

  it("opens version 2, which Lua 5.4 made, and carries its scripts on", function()
    local scene = empty_scene()
    local world, zone, said, restarts = scene.world, scene.zone, scene:events "said", scene:events "script_restarted"
    assert(world:restore(assert(files.read "spec/fixtures/world-2.save")))
    local doing = {}
    for npc in world:each() do
      doing[#doing + 1] = select(2, npc:status())
    end
    assert.same({ "chase", "hide", "wait", "wander", "move_to", "use", "idle" }, doing)
    assert.same(
      { "fire", "locked", true },
      { zone:get("fire"):name(), zone:get("gate"):state(), zone:contains(10.5, 3.7) }
    )
    assert.same(
      { "owl", "watch", "hero" },
      { world:board("watch", "password"), (world:get("clerk"):squad()), world:get("guard"):target().id }
    )
    assert.same(
      { 3, tostring(32.0) },
      { #world:get("clerk").memory.book.pages, tostring(world:get("courier").memory.weight) }
    )
    assert.same({ 19.5, 6.5 }, { world:get("hero"):position() })
    local past = world:get("guard"):history()
    assert.same({ 6, "patrol", "hero", "alert" }, { #past, past[1].subject, past[6].subject, past[6].detail })
    assert.near(8, world:time(), 1e-6)
    scene:run(2)
    assert.same({ 0, 11, 12 }, { #restarts, said[1].detail, said[2].detail })
  end)

  it("opens version 3, which Lua 5.1 made while a script waited in a function with varying arguments", function()
    local scene = empty_scene()
    local world, said, cried = scene.world, scene:events "said", scene:events "cried"
    assert(world:restore(assert(files.read "spec/fixtures/world-3.save")))
    local doing = {}
    for npc in world:each() do
      doing[#doing + 1] = select(2, npc:status())
    end
    assert.same({ "chase", "hide", "wait", "wander", "move_to", "use", "idle", "wait" }, doing)
    local guard = world:get "guard"
    assert.same({ "hero", 6, 32 }, { guard:target().id, #guard:history(), world:get("courier").memory.weight })
    assert.same({ "owl", "locked" }, { world:board("watch", "password"), scene.zone:get("gate"):state() })
    scene:run(2)
    assert.same(
      { 11, 12, "11 and 22", "12 and 24" },
      { said[1].detail, said[2].detail, cried[1].detail, cried[2].detail }
    )
    assert.same({ 13, {} }, { world:get("crier").memory.cries, scene:events "script_restarted" })
  end)

  it("opens version 1", function()
    local scene = empty_scene()
    assert(scene.world:restore(assert(files.read "spec/fixtures/world-1.save")))
    assert.near(8, scene.world:time(), 1e-6)
    assert.same({ pay = 0.1 }, scene.world:get("guard").memory)
    assert.is_false(scene.zone:contains(6, 3))
    scene:run(2)
    assert.equal("running", (scene.world:get("guard"):status()))
  end)
end)
