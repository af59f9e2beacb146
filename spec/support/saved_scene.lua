-- A scene with a little of everything that a world saves. After 8 seconds, `busy` was saved as
-- spec/fixtures/world-1.save and `full` as world-2.save; and with a crier at "f", as world-3.save. Those need the
-- behaviours below to stay as they are.
local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local native = require("prowl.core").sandbox
local packed = require "prowl.world.packed"
local plain = require "prowl.world.plain"
local prowl = require "prowl"
local testing = require "prowl.testing"

local CLERK = [[
  local book, count = { pages = {} }, 0
  return behaviour.script(function(npc)
    npc.memory.book = book
    for page = 1, 1000 do
      count, book.pages[page % 3 + 1] = count + 1, npc:random()
      npc:run(behaviour.timeout(0.7, behaviour.wander()))
      npc:emit("said", count)
    end
  end)]]

local function courier(npc)
  local path = npc.world.zone:find_path(npc, 8, 2)
  while true do
    npc:move_to(path:point(#path))
    npc.memory.weight = (npc.memory.weight or 1.0) * 2
    npc:move_to(npc:random_point(3))
  end
end

local function crier(npc)
  local function cry(first, ...)
    npc:wait(0.3)
    npc:wait(0.4)
    npc:emit("cried", table.concat({ first, ... }, " "))
    return 1
  end
  for hour = 1, 99 do
    npc.memory.cries = (npc.memory.cries or 0) + cry(hour, "and", 2 * hour)
  end
end

local function empty_scene(options)
  local patrol = B.patrol { points = { { 2, 2 }, { 18, 2 }, { 5, 5 } }, order = "random", wait = 0.5, pace = 0.8 }
  options = options or {}
  options.seed, options.dt = 5, 1 / 15
  options.behaviours = {
    guard = B.priority { B.cooldown(4, B.timeout(3, B.chase())), B.search(), B.investigate(), patrol },
    thief = assert(prowl.mod.compile("return behaviour.priority { behaviour.hide(), behaviour.wander() }", "thief")),
    clerk = assert(prowl.mod.compile(CLERK, "clerk")),
    courier = B.script(courier),
    crier = B.script(crier),
    scout = B.sequence { B.explore(), B.parallel { B.wait(3), B.ambush() }, B.seek() },
  }
  return testing.scene(levels.rooms, options)
end

local function busy_scene(options)
  local scene = empty_scene(options)
  scene.zone:add_obstacle({ x = 5, y = 2.5, width = 1, height = 1 }, { id = "crate", position = { 6, 3 }, angle = 0.3 })
  scene.zone:add_obstacle({ x = 10, y = 6, width = 1, height = 1 }, { id = "door", enabled = false })
  scene.zone:add_link { id = "hatch", from = { 9, 1.5 }, to = { 12, 1.5 }, cost = 4 }
  scene:spawn("a", { id = "guard", behaviour = "guard", sight = { radius = 6, angle = 2 }, memory = { pay = 0.1 } })
  scene:spawn("h", { id = 1, team = 2, behaviour = "thief" })
  scene:spawn("d", { id = "1", behaviour = "scout", sight = { radius = 4 } })
  return scene
end

-- The same, with what only later versions save.
local function full_scene(options)
  local scene = busy_scene(options)
  local world, zone = scene.world, scene.zone
  zone:add_area("fire", { x = 13, y = 2, width = 2, height = 2 }, { id = "fire" })
  zone:add_door({ x = 16, y = 1, width = 0.3, height = 2 }, { id = "gate", state = "locked" })
  zone:add_ground({ x = 9, y = 3, width = 3, height = 1.5 }, { id = "breach" })
  world:set_squad("watch", { news = "radio", delay = 0.5 })
  world:set_board("watch", "password", "owl")
  world:get("guard"):set { squad = "watch" }
  world:add_object { id = "bed", tags = "bed", position = { 2, 5 }, duration = 60 }
  scene:spawn("g", { id = "clerk", behaviour = "clerk", squad = "watch" })
  scene:spawn("e", { id = "courier", behaviour = "courier" })
  scene:spawn("d", { id = "sleeper", behaviour = B.use "bed" })
  scene:spawn("c", { id = "hero", team = 2, driven = true })
  return scene
end

local POSITIONS = {}
for i = 1, 999 do
  POSITIONS[i] = "held " .. i
end

-- A journal's turns are bytes, with more bytes inside them.
local function open_turns(list, seen)
  seen[list] = true
  for key, value in next, list do
    list[key] = type(value) == "string" and native.unpack(value, POSITIONS, "hole") or value
    if type(list[key]) == "table" and not seen[list[key]] then open_turns(list[key], seen) end
  end
  return list
end

-- All that a saved world holds, as plain data.
local function contents(bytes)
  local data = assert(plain.open(bytes))
  local row, records = assert(plain.decode_row(data.row)), {}
  for i, start in ipairs(packed.check({ dimensions = 2 }, data.records, row, data.nodes)) do
    records[i] = open_turns(native.read_record(data.records, start, "self", "hole", row), {})
  end
  data.row, data.records = row, records
  return data
end

-- A number for a saved world, which is the same on every Lua although only Lua 5.4 tells 1.0 from 1.
local function digest(bytes) return plain.digest(contents(bytes)) % 2 ^ 32 end

return { empty = empty_scene, busy = busy_scene, full = full_scene, contents = contents, digest = digest }
