local B = require "prowl.behaviour"
local child = require "spec.limits.child"
local levels = require "spec.support.levels"
local mods = require "prowl.mod"
local plain = require "prowl.world.plain"
local testing = require "prowl.testing"

local function new_scene(behaviours)
  return testing.scene(levels.yard, { behaviours = behaviours, fog = false, dt = 0.1 })
end
local function doing(npc) return (select(2, npc:status())) end

local function collect()
  for _ = 1, 4 do
    collectgarbage()
  end
end

local function saying(word)
  return B.action(function() return "running", word end)
end

describe("a behaviour with no name", function()
  it("is the one that each slot was saved with", function()
    local scene, slots = new_scene(), {}
    local npc = scene:spawn "a"
    for i = 1, 40 do
      npc:set_behaviour(i == 1 and B.wander() or i == 2 and B.guard() or saying("slot " .. i))
      scene:run(0.1)
      slots[i] = scene.world:encode()
    end
    collect()
    for i, expected in ipairs { "wander", "guard", "slot 3", "slot 4" } do
      assert(scene.world:restore(slots[i]))
      scene:run(0.1)
      assert.equal(expected, (select(i <= 2 and 2 or 3, npc:status())))
    end
  end)

  it("is saved once for all NPCs that have an equal one, however they came by it", function()
    local old, new = new_scene(), new_scene()
    for _, mark in ipairs { "a", "c" } do
      old:spawn(mark, { behaviour = B.sequence { B.wait(1), B.wander() } })
    end
    local bytes = old.world:encode()
    assert.equal(1, select(2, bytes:gsub("seconds", "")))
    assert.is_true(bytes == assert(new.world:restore(bytes)):encode())
  end)

  it("comes back with an NPC that was removed after the save", function()
    local scene = new_scene()
    scene:spawn("a", { id = "g", behaviour = saying "old" })
    local bytes = scene.world:encode()
    scene.world:get("g"):remove()
    scene:spawn("a", { id = "g", behaviour = saying "new" })
    scene:run(0.1)
    scene.world:encode()
    collect()
    assert(scene.world:restore(bytes))
    scene:run(0.1)
    assert.equal("old", (select(3, scene.world:get("g"):status())))
  end)

  it("is restored in a new world if it is only data, whatever that NPC was spawned with", function()
    local scene, copy, empty = new_scene(), new_scene(), new_scene()
    local npc = scene:spawn("a", { id = "g", behaviour = B.move_to { 2, 5 } })
    copy:spawn("a", { id = "g", behaviour = B.move_to { 2, 5 } })
    scene:run(0.2)
    npc:set_behaviour(B.move_to { 9, 5 })
    for _, other in ipairs { copy, empty } do
      assert(other.world:restore(scene.world:encode()))
      other:run(5)
      assert.near(9, other.world:get("g"):position(), 0.3)
    end
  end)

  it("is found by its name if it is a mod, or else that name is given", function()
    local function load_mod() return assert(mods.compile("return behaviour.wander()", "stroller.lua")) end
    local bytes = (function()
      local scene = new_scene()
      scene:spawn("a", { behaviour = load_mod() })
      scene:run(0.2)
      return scene.world:encode()
    end)()
    local copy = new_scene()
    local data = plain.open(bytes)
    data.behaviours[1].mod = "absent.lua"
    assert.matches("the mod 'absent.lua'; load that", select(2, copy.world:restore(plain.seal(data))))
    local mod = load_mod()
    collect()
    assert(copy.world:restore(bytes))
    assert.same({ "wander", true }, { doing(copy.world:get(1)), copy.world:get(1).behaviour == mod })
  end)

  it("is restored by a game that has made no behaviour yet", function()
    if not child.can_cap then return pending "it needs a child process" end
    local scene = new_scene()
    scene:spawn("a", { behaviour = B.wander() })
    local escaped = scene.world:encode():gsub(".", function(byte) return ("\\%d"):format(byte:byte()) end)
    local source = [[
      assert(not package.loaded["prowl.behaviour"])
      local world = assert(prowl.world.new({ zone = make.field(40) }):restore("%s"))
      world:update(0.1)
      return (select(2, world:get(1):status()))]]
    assert.equal("done: wander", child.run(200, source:format(escaped)))
  end)

  it("does not outlive its NPC, or keep it", function()
    local scene, alive = new_scene(), setmetatable({}, { __mode = "k" })
    for i = 1, 60 do
      local behaviour = i % 2 == 0 and B.wander() or B.script(function(npc) npc:wait(i) end)
      local npc = scene:spawn("a", { behaviour = behaviour })
      scene:run(0.1)
      scene.world:encode()
      npc:remove()
      alive[npc], alive[behaviour] = i, i
    end
    scene:run(0.1)
    collect()
    for value, i in pairs(alive) do
      assert.is_true(i > 60 - 16 and i % 2 == 1 and tostring(value) == "Behaviour(script)", i .. tostring(value))
    end
  end)
end)

describe("a behaviour that was edited since the save", function()
  it("goes to its new goal, whether it has a name or was given at the start", function()
    for _, is_named in ipairs { true, false } do
      local function set_up(x)
        local errand = B.sequence { B.wait(0.5), B.move_to { x, 3 } }
        local scene = new_scene { errand = is_named and errand or nil }
        return scene, scene:spawn("m", { id = "g", behaviour = errand })
      end
      local old, new, npc = set_up(18), set_up(2)
      old:run(1)
      assert(new.world:restore(old.world:encode()))
      new:run(0.1)
      assert.equal("move_to", doing(npc))
      new:run(6)
      assert.near(2, npc:position(), 0.3)
    end
  end)
end)

describe("Defold's values", function()
  -- Stand-ins for the engine's userdata. Its hashes are one object each, and cannot be made from their digits.
  local values, hashes, files = {}, {}, {}
  local function new_value(text)
    local value = assert(io.tmpfile())
    values[value], files[#files + 1] = text, value
    return value
  end
  local function hash(text)
    hashes[text] = hashes[text] or new_value("#" .. text)
    return hashes[text]
  end
  setup(function()
    _G.hash_to_hex = function(value) return assert(values[value]:match "^#(.*)") end
    _G.sys = {
      serialize = function(list) return assert(values[list[1]]) end,
      deserialize = function(text) return { text:find "^#" and hash(text:sub(2)) or new_value(text) } end,
    }
  end)
  teardown(function()
    _G.hash_to_hex, _G.sys = nil, nil
    for _, file in ipairs(files) do
      file:close()
    end
  end)

  it("are saved in memory, as keys too, and serve as ids", function()
    local scene, copy, home = new_scene(), new_scene(), new_value "1 2 3"
    local npc = scene:spawn("a", { id = hash "guard", memory = { home = home, [hash "key"] = hash "door" } })
    scene:spawn("d", { id = hash "thief", team = 2, behaviour = B.follow { target = hash "guard" } })
    local crate = scene.zone:add_obstacle({ x = 9, y = 3, radius = 1 }, { id = hash "crate" })
    assert.is_true(npc:id() == hash "guard" and crate:id() == hash "crate" and npc.memory.home ~= home)
    scene:run(1)
    assert(copy.world:restore(scene.world:encode()))
    local restored = copy.world:get(hash "guard")
    assert.equal("1 2 3", values[restored.memory.home])
    assert.is_true(restored.memory[hash "key"] == hash "door" and copy.zone:get(hash "crate") ~= nil)
    assert.is_true(restored:target().id == hash "thief")
  end)
end)
