-- Sight, hearing and cover, each as the first question, which builds what it needs.
local boxes = require "spec.sense.boxes"
local prowl = require "prowl"
local support = require "spec.allocation.support"

local LEVEL = { { 0, -0.2, 0, 8, 0, 5 }, { 3, 0, 0, 4, 1, 3 } }
local ROOM = boxes.bake(LEVEL):encode()

local function room() return assert(prowl.zone.decode(ROOM)) end

local function furnished()
  local zone = support.yard()
  zone:add_obstacle(support.CRATE)
  return zone
end

local function bare()
  local zone = room()
  zone:set_occluders(false)
  return zone
end

local function dug()
  local zone = support.yard()
  zone:hear(1, 3, 11, 4, 30)
  zone:add_ground { x = 4, y = 2, width = 4, height = 2 }
  return zone
end

local pillars = {}
for i = 0, 69 do
  pillars[i + 1] = { x = 1 + i % 10 * 2, y = 1 + math.floor(i / 10) * 2, width = 1, height = 1 }
end
local HALL = boxes.field(22, 16, pillars):encode()

local cases, add = support.cases(furnished, function(_, result) return support.describe(result) end)

add("cast_ray", function(zone) return { zone:cast_ray(1, 3, 11, 4) } end)
add("cast_ray among many walls", function(zone) return { zone:cast_ray(0.5, 0.7, 21, 15) } end, {
  make = function() return assert(prowl.zone.decode(HALL)) end,
  failures = { "once" },
})
add("sight_polygon", function(zone) return zone:sight_polygon(1, 3, 9) end)
add("hear", function(zone) return { zone:hear(1, 3, 11, 4, 30) } end)
add("hear after digging", function(zone) return { zone:hear(1, 3, 11, 4, 30) } end, { make = dug })
add("hear in a level", function(zone) return { zone:hear(1, 0.5, 1, 7, 0.5, 1, 12) } end, { make = room })
add("can_see on a bare navmesh", function(zone) return { zone:can_see(1, 1, 1, 7, 1, 1) } end, { make = bare })

local function look(zone) return support.describe(zone:cast_ray(1, 0.5, 1, 7, 0.5, 1)) .. zone:encode() end
local WALL = boxes.geometry { { 5, 0, 0, 6, 3, 5 } }
add("set_occluders", function(zone) return zone:set_occluders(WALL) end, { make = room, look = look })
add("add_concealment", function(zone) return zone:add_concealment(support.CRATE, { depth = 4 }) end, {
  look = function(zone) return support.describe(zone:exposure(2.5, 1, 2.5, 7.5)) end,
  make = support.yard,
})

add("a fog on 3D ground that changes", function(fog) return fog:update(0) or { fog:pixels() } end, {
  make = function()
    local zone = room()
    local fog = prowl.fog.new { zone = zone, cell_size = 0.5 }
    fog:add_explorer { position = { 1, 0, 1 }, radius = 9 }
    zone:add_ground({ x = 2, z = 1, width = 3, height = 1.5 }, { height = 0 })
    return fog
  end,
  look = function(_, result) return support.describe(result) end,
})

return cases
