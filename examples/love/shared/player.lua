-- A player whom love.physics moves. Prowl is only told where it is, and the others see, avoid and catch it.
local motion = require "shared.motion"

---@class example.Player
---@field npc prowl.Npc a driven one
---@field physics any
---@field body any
---@field doors table<prowl.Door, any> the fixture of each
---@field next_step number when a runner's next footfall is due
local Player = {}
Player.__index = Player

local WALK, RUN, GRIP = 140, 220, 14
local STRIDE, REACH = 0.35, 78 -- the seconds between a runner's footfalls, and how far off a door can be worked

---@param npc prowl.Npc
---@return example.Player
function Player.new(npc)
  local physics, zone, x, y = love.physics.newWorld(), npc.world.zone, npc:position()
  local player = setmetatable({ npc = npc, physics = physics, doors = {}, next_step = 0 }, Player)
  player.body = love.physics.newBody(physics, x, y, "dynamic")
  love.physics.newFixture(player.body, love.physics.newCircleShape(npc.agent:radius())):setFriction(0)

  local ground, walls = love.physics.newBody(physics), zone:walls()
  for i = 1, #walls, 4 do
    love.physics.newFixture(ground, love.physics.newEdgeShape(unpack(walls, i, i + 3)))
  end
  for door in zone:each() do
    if door:type() == "door" then
      player.doors[door] = love.physics.newFixture(ground, love.physics.newPolygonShape(door:shape()))
    end
  end
  return player
end

---Walks as the keys say. Call it before world:update.
---@param dt number
---@return boolean is_heard whether a runner's foot has just fallen
function Player:update(dt)
  local is_running, x, y = love.keyboard.isDown("lshift", "rshift"), motion.keys()
  local speed, along_x, along_y = is_running and RUN or WALK, self.body:getLinearVelocity()
  self.body:setLinearVelocity(motion.ease(along_x, x * speed, GRIP, dt), motion.ease(along_y, y * speed, GRIP, dt))
  for door, fixture in pairs(self.doors) do
    fixture:setSensor(door:state() == "open")
  end
  self.physics:update(dt)
  self.npc.agent:set_position(self.body:getPosition())

  local is_heard = is_running and motion.length(along_x, along_y) > WALK and self.npc:time() >= self.next_step
  if is_heard then self.next_step = self.npc:time() + STRIDE end
  return is_heard
end

---@return prowl.Door? door the one within reach
function Player:door()
  for door in pairs(self.doors) do
    if self.npc:distance_to(door:position()) < REACH then return door end
  end
end

---Opens or shuts the door within reach.
---@return prowl.Door? door
function Player:work_door()
  local door = self:door()
  return door and door:set_state(door:state() == "open" and "shut" or "open")
end

return Player
