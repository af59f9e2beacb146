-- The dots are where the squad thinks you could be.
-- They divide it up, and clear what they see of it.
local prowl = require "prowl"
local B = prowl.behaviour

local MAP = [[
################################
#......#.........#.............#
#..##..#...##....#...##...##...#
#..##......##........##...##...#
#......#.........#.............#
###..#####..########..######..##
#..............................#
#.g.g..........................#
#.g.g....#####..####..#####....#
#........#.......#........#....#
####..####..##...#...##...##..##
#........#..##.......##...#....#
#..##............#.............#
#..##....#.......#........#....#
#........####..######..####....#
#...............h..............#
#........#.............#.......#
################################
]]

local scene = require("prowl.testing").scene(MAP)
local world = scene.world

local hero = scene:spawn("h", { id = "you", speed = 5 })

world:define(
  "hunter",
  B.priority {
    B.engage(B.chase()), -- two attack at a time
    B.search { duration = 40 },
    B.surround(),
    B.wander { pace = 0.5 },
  }
)
for i, point in ipairs(scene:points "g") do
  world:spawn {
    id = "guard " .. i,
    position = point,
    team = 2,
    squad = "watch",
    sight = { radius = 6, angle = 1.8 },
    behaviour = "hunter",
  }
end

local function raise_alarm()
  world:clear_contacts(hero)
  world:alert(2, hero)
end
raise_alarm()

world:on(
  "search_ended",
  function() print "They give up, until the next alarm." end
)

world:on("caught", function(npc)
  print(npc:id(), "found you")
  hero.agent:teleport(hero:random_point(40))
  raise_alarm()
end)

return {
  world = world,
  player = hero,
  squad = "watch",
  hint = "The alarm is up. Click or use WASD to hide.",
}
