-- Two crowds cross a hall, through three gates.
local prowl = require "prowl"
local B = prowl.behaviour

local WALKERS = 300

local zone = assert(prowl.zone.from_shapes {
  walkable = {
    { x = 0, y = 0, width = 60, height = 40 },
  },
  obstacles = {
    { x = 29, y = 0, width = 2, height = 6 },
    { x = 29, y = 12, width = 2, height = 5 },
    { x = 29, y = 23, width = 2, height = 5 },
    { x = 29, y = 34, width = 2, height = 6 },
    { x = 15, y = 20, radius = 3 },
    { x = 45, y = 20, radius = 3 },
  },
  radius = 0.35,
})
for _, x in ipairs { 20, 37 } do
  zone:add_obstacle {
    x = x,
    y = 7,
    width = 3,
    height = 3,
  }
end

local commute = B.script(function(npc)
  while true do
    local x = npc:position()
    x = x < 30 and 52 or 2
    npc:move_to(
      x + 6 * npc:random(),
      2 + 36 * npc:random()
    )
    npc:wait(2 * npc:random())
  end
end)

local world = prowl.world.new {
  zone = zone,
  behaviours = { commute = commute },
  defaults = { radius = 0.35, behaviour = "commute" },
}
world:set_hostile(1, 3, false)
for i = 1, WALKERS do
  local is_left = i % 2 == 0
  local x = is_left and 2 or 48
  world:spawn {
    position = {
      x + i * 0.37 % 10,
      1 + i * 38 / WALKERS,
    },
    team = is_left and 1 or 3,
    speed = 3 + i % 5 / 4,
  }
end

return {
  world = world,
  hint = "Drag a crate into a gate. Then try WALKERS = 1000.",
}
