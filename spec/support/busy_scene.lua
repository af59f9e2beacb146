-- A world, 800 by 600, with one of everything that the debug views draw.
local B = require "prowl.behaviour"
local prowl = require "prowl"

local function box(x, y, width, height) return { x = x, y = y, width = width, height = height } end

return function()
  local zone = assert(prowl.zone.from_shapes {
    walkable = { box(20, 20, 560, 400), box(20, 480, 300, 100) },
    obstacles = { box(280, 20, 20, 80), box(280, 150, 20, 90), box(280, 290, 20, 130), box(420, 120, 40, 40) },
    radius = 8,
  })
  zone:add_door(box(280, 100, 20, 50), { state = "locked" })
  zone:add_door(box(280, 240, 20, 50), { state = "shut", open_time = 60 })
  zone:add_concealment { x = 500, y = 340, radius = 40 }
  zone:add_area("mud", { 40, 40, 140, 40, 140, 70, 70, 70, 70, 140, 40, 140 })
  zone:add_link { from = { 100, 400 }, to = { 100, 500 }, capacity = 1, duration = 6, kind = "ladder" }
  zone:add_ground(box(320, 510, 200, 40))
  assert(
    zone:attach(prowl.zone.from_shapes { walkable = { box(0, 0, 180, 200) }, radius = 8 }, { offset = { 580, 100 } })
  )
  local world = prowl.world.new { zone = zone, defaults = { radius = 8, speed = 60 } }
  for i = 1, 3 do
    world:spawn { position = { 70 + 25 * i, 350 }, behaviour = B.move_to { 200, 540 } }
  end
  world:spawn { position = { 220, 265 }, behaviour = B.move_to { 380, 265 } }
  world:spawn { position = { 350, 60 }, heading = 0.5, sight = { radius = 260, angle = 1.3 }, id = "guard" }
  world:spawn { position = { 530, 90 }, team = 2, driven = true, id = "player" }
  local island = zone:add_ground(box(620, 480, 80, 80))
  world:spawn { position = { 660, 520 }, id = "stranded" }
  island:remove()
  zone:add_obstacle(box(150, 100, 100, 100))
  for _ = 1, 150 do
    world:update(1 / 30)
  end
  return world
end
