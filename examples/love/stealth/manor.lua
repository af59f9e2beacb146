-- The manor, read from a Tiled map: its ground, its doors, and the places and routes that the map names.
local motion = require "shared.motion"
local prowl = require "prowl"

---@class example.Door
---@field shape table the map's rectangle
---@field is_open boolean
---@field swing number from 0, shut, to 1
---@field obstacle prowl.Obstacle
---@field shade prowl.Obstacle
---@field link prowl.Link

---@class example.Manor
---@field width number
---@field height number
---@field zone prowl.Zone where bodies can go
---@field light prowl.Zone where light can go, for drawing: over water and tables too
---@field doors example.Door[]
---@field spawns table[]
---@field routes table<string, table>
local Manor = { MAP = "stealth/manor.tmj" }
Manor.__index = Manor

local DOORSTEP = 30 -- how far from a door an NPC opens it
local DOOR_COST = 200 -- the detour that an NPC would sooner take

---A shut door is an obstacle. A link leads through it, so that NPCs plan their way by it and open it as they come.
---@param manor example.Manor
---@param shape table
---@return example.Door
local function hang_door(manor, shape)
  local x, y = shape.centre[1], shape.centre[2]
  local dx, dy = shape.width < shape.height and DOORSTEP or 0, shape.width < shape.height and 0 or DOORSTEP
  local through = { from = { x - dx, y - dy }, to = { x + dx, y + dy }, both_ways = true, cost = DOOR_COST }
  return {
    shape = shape,
    is_open = false,
    swing = 0,
    link = assert(manor.zone:add_link(through)),
    obstacle = manor.zone:add_obstacle(shape),
    shade = manor.light:add_obstacle(shape),
  }
end

---@return example.Manor
function Manor.load()
  local manor = setmetatable({ doors = {}, routes = {} }, Manor)
  manor.zone = assert(prowl.zone.from_tiled(Manor.MAP, { see_through = "Furniture" }))
  manor.light = assert(prowl.zone.from_tiled(Manor.MAP, { solid = "Walls" }))
  local _, _, width, height = assert(prowl.grid.from_tiled(Manor.MAP)):bounds()
  manor.width, manor.height = width, height
  manor.spawns = assert(prowl.tiled.objects(Manor.MAP, "Spawns"))
  for _, route in ipairs(assert(prowl.tiled.objects(Manor.MAP, "Routes"))) do
    manor.routes[route.name] = { unpack(route) }
  end
  for i, shape in ipairs(assert(prowl.tiled.objects(Manor.MAP, "Doors"))) do
    manor.doors[i] = hang_door(manor, shape)
    Manor.set_open(manor.doors[i], shape.properties.open == true)
  end
  return manor
end

---Paths, crowds and the fog all follow the zone, so this is all that a door has to do.
---@param door example.Door
---@param is_open boolean
function Manor.set_open(door, is_open)
  door.is_open = is_open
  door.obstacle:set_enabled(not is_open)
  door.shade:set_enabled(not is_open)
  door.link:set_enabled(not is_open)
end

---@param npc prowl.Npc
---@return example.Door?
function Manor:door_near(npc)
  for _, door in ipairs(self.doors) do
    if npc:distance_to(door.shape.centre) < 2.6 * DOORSTEP then return door end
  end
end

---@param dt number
function Manor:update(dt)
  for _, door in ipairs(self.doors) do
    door.swing = motion.ease(door.swing, door.is_open and 1 or 0, 14, dt)
  end
end

return Manor
