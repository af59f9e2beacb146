-- Your level. Its files stay in this browser.
local prowl = require "prowl"
local B = prowl.behaviour

local FILE = "level.obj"
local zone = assert(prowl.zone.load(FILE))
local fog = prowl.fog.new { zone = zone }
local made = prowl.world.new { zone = zone, fog = fog }
local level = { world = made }

-- A level with no NPCs of its own is given some.
local world = level.world
local info = world.zone:info()
local size = math.sqrt(info.area) / 80
size = math.max(size, info.inset or 0)

local function spawn(seed, options)
  local where = { seed = seed, near = level.player }
  options.position = { world.zone:random_point(where) }
  options.radius, options.clearance = size, 0
  return world:spawn(options)
end

level.player = level.player
  or spawn(1, {
    id = "you",
    speed = 12 * size,
    sight = { radius = 30 * size },
  })

for i = 1, world:count() > 1 and 0 or 4 do
  spawn(1 + i, {
    id = "guard " .. i,
    team = 2,
    speed = 7 * size,
    sight = { radius = 20 * size, angle = 1.7 },
    behaviour = B.priority {
      B.chase(),
      B.search(),
      B.wander(),
    },
  })
end

level.hint = "Click to walk, or use WASD."
  .. " Click a guard to read his mind."
return level
