-- A small castle for the garrison mod.
local mods = require "prowl.mod"
local testing = require "prowl.testing"

local MAP = [[
  ########################################
  #.B.B.B.B#..........#.........#........#
  #........#..........#.........#........#
  #........#...####...#...##.......##....#
  #...g....#...#..........##....#..##....#
  #............#......#.........#........#
  #........#..........#.........#........#
  #####.#######..##########..#######..####
  #......................................#
  #..T.T...........L.....................#
  #..T.T.................................#
  #......................................#
  ####..#######..######..######..#####.###
  #........#........#.........#..........#
  #..##....#...##...#...P.....#...###....#
  #..##........##...#.............#......#
  #........#........#.........#...#..h...#
  #..P.....#........#....t....#..........#
  #######################X################
]]

local TAGS = { B = "bed", T = "table", P = "post", X = "exit" }

return function(seed, news)
  local defaults = { sight = { radius = 8, angle = math.rad(110) } }
  local scene = testing.scene(MAP, { seed = seed, fog = false, defaults = defaults })
  local world, guards = scene.world, {}
  world:define("garrison", assert(mods.load("examples/mods/garrison.lua", { seconds = 10 })))
  for mark in ("BTPX"):gmatch "." do
    for _, point in ipairs(scene:points(mark)) do
      world:add_object { tags = TAGS[mark], position = point, heading = mark == "P" and math.pi / 2 or nil }
    end
  end
  world:add_object { id = "bell", tags = "bell", position = scene:point "L", duration = 1, message = "alarm" }
  if news then world:set_squad("watch", { news = news }) end
  for i = 1, 8 do
    local memory = { route = i > 6 and { { 3, 9 }, { 37, 9 } } or nil }
    guards[i] = scene:spawn("g", { id = i, behaviour = "garrison", squad = news and "watch", memory = memory })
  end
  world:set_clock(12)
  return scene, guards
end
