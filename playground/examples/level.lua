-- Your level. Its files stay in this browser.
local prowl = require "prowl"
local B = prowl.behaviour

local FILE = "level.obj"
local zone = assert(prowl.zone.load(FILE))
local fog = prowl.fog.new { zone = zone }
local level = { world = prowl.world.new { zone = zone, fog = fog } }

-- A level with no NPCs of its own is given some.
local world, info = level.world, level.world.zone:info()
local radius = math.max(info.inset or 0, math.sqrt(info.area) / 80)

local function spawn(seed, options)
  local near = level.player
  options.position = { world.zone:random_point { seed = seed, near = near } }
  options.radius, options.clearance = radius, 0
  return world:spawn(options)
end

level.player = level.player or spawn(1, { id = "you", speed = 12 * radius, sight = { radius = 30 * radius } })
for i = 1, world:count() > 1 and 0 or 4 do
  spawn(1 + i, {
    id = "guard " .. i,
    team = 2,
    speed = 7 * radius,
    sight = { radius = 20 * radius, angle = math.rad(100) },
    behaviour = B.priority { B.chase(), B.search(), B.wander() },
  })
end

level.hint = "Click to walk, or use WASD. Click a guard to read his mind."
return level
