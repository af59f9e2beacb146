-- A world with scripts, mods and a fog, in words that the first release knows too.
-- spec/fixtures/world-1-scripts.save is `busy` after 6.5 seconds in that release.
local prowl = require "prowl"

local B = prowl.behaviour
local scene = {}

local MOD = [[
  local sentry = behaviour.guard()
  return behaviour.priority {
    behaviour.investigate { wait = 4 },
    behaviour.script(function(npc)
      npc.memory.rounds = (npc.memory.rounds or 0) + 1
      npc:run(sentry)
    end),
  }]]

local BEAT = { { 2, 18 }, { 10, 18 }, { 10, 12 }, { 2, 12 } }

local function box(x, y, width, height) return { x = x, y = y, width = width, height = height } end

function scene.empty(wall)
  local zone = assert(prowl.zone.from_shapes {
    walkable = { box(0, 0, 40, 20) },
    obstacles = { wall or box(19, -1, 2, 16) },
    areas = { mud = { box(25, 5, 5, 10) } },
    radius = 0.4,
  })
  return prowl.world.new {
    zone = zone,
    fog = prowl.fog.new { zone = zone, cell_size = 1 },
    seed = 3,
    defaults = { radius = 0.4, speed = 2 },
    behaviours = {
      courier = B.script(function(npc)
        for _, stop in ipairs(npc.memory.stops) do
          npc:move_to(stop, { pace = 0.5 })
          npc.memory.delivered = npc.memory.delivered + 1
        end
      end),
      sentry = assert(prowl.mod.compile(MOD, "sentry.lua")),
      broken = assert(prowl.mod.compile("return behaviour.action(function() error 'no' end)", "broken.lua")),
      guard = B.priority { B.search(), B.patrol { points = BEAT, wait = 1 } },
      runner = B.sequence { B.move_to { 34, 3 }, B.wait(5), B.move_to { 38, 8 } },
      sleeper = B.sequence { B.wait(10), B.move_to { 36, 18 } },
    },
  }
end

function scene.busy()
  local world = scene.empty()
  world:on("script_error", function() end)
  world.zone:add_obstacle(box(6, 6, 1, 2), { id = "crate", angle = 0.5, see_through = true })
  world.zone:add_link { id = "window", from = { 18, 3 }, to = { 22, 3 }, kind = "window" }
  world.memory.alarm = { level = 2, 0.25, "two" }
  world:set_hostile(1, 3, false)
  local memory = { stops = { { 4, 2 }, { 16, 9 } }, delivered = 0 }
  world:spawn { id = "courier", position = { 2, 2 }, team = 3, behaviour = "courier", memory = memory }
  world:spawn { id = "sentry", position = { 30, 17 }, behaviour = "sentry", sight = { radius = 3, angle = 1 } }
  world:spawn { id = "broken", position = { 38, 1 }, team = 3, behaviour = "broken" }
  world:spawn { id = "guard", position = { 2, 18 }, behaviour = "guard", sight = { radius = 9 } }
  world:spawn { id = "runner", position = { 8, 3 }, team = 3, behaviour = "runner" }
  world:spawn { id = "sleeper", position = { 32, 18 }, team = 3, behaviour = "sleeper" }
  world:spawn { id = "thief", position = { 6, 14 }, team = 2, sight = { radius = 2 } }
  for update = 1, 65 do
    if update == 30 then world:get("thief").agent:teleport(38, 12) end
    if update == 50 then world:noise(24, 17, 8) end
    world:update(0.1)
  end
  return world
end

return scene
