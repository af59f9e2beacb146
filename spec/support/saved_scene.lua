-- A scene with a little of everything that a world saves. spec/fixtures/world-1.save is `busy` after 8 seconds.
local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local plain = require "prowl.world.plain"
local prowl = require "prowl"
local testing = require "prowl.testing"

local function empty_scene(options)
  local patrol = B.patrol { points = { { 2, 2 }, { 18, 2 }, { 5, 5 } }, order = "random", wait = 0.5, pace = 0.8 }
  options = options or {}
  options.seed, options.dt = 5, 1 / 15
  options.behaviours = {
    guard = B.priority { B.cooldown(4, B.timeout(3, B.chase())), B.search(), B.investigate(), patrol },
    thief = assert(prowl.mod.compile("return behaviour.priority { behaviour.hide(), behaviour.wander() }", "thief")),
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

-- A number for a saved world, which is the same on every Lua although only Lua 5.4 tells 1.0 from 1.
local function digest(bytes)
  local data = assert(plain.open(bytes))
  data.user_data = assert(plain.decode(data.user_data))
  return plain.digest(data) % 2 ^ 32
end

return { empty = empty_scene, busy = busy_scene, digest = digest }
