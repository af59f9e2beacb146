-- The burglar: a driven body that zone:clamp_step keeps on the ground, with a stance, a ladder and a purse of coins.
local level = require "house.level"
local motion = require "shared.motion"

---@class example.Thief
---@field npc prowl.Npc
---@field polygon? integer where the last step ended
---@field is_crouching boolean
---@field height number
---@field light number how brightly it is lit, from 0 to 1
---@field climb? { to: number[], done: number }
---@field coins integer
local Thief = { RADIUS = 0.3 }
Thief.__index = Thief

local STANDING, CROUCHING = 1.75, 0.9
local WALK, CREEP, CLIMB_SECONDS, FLIGHT_SECONDS = 3.4, 1.8, 1.8, 0.7
local DIMMEST = 0.04 -- its visibility in full shadow

Thief.GRAVITY = 12

---@param world prowl.World
---@return example.Thief
function Thief.new(world)
  local npc = world:spawn { id = "thief", position = level.start, driven = true, sight = { radius = 16 } }
  return setmetatable({ npc = assert(npc), is_crouching = false, height = STANDING, light = 0, coins = 6 }, Thief)
end

---@param dt number
function Thief:move(dt)
  local climb, x, y, z = self.climb, self.npc:position()
  if climb then -- straight up, and then over the edge of the hatch
    climb.done = math.min(climb.done + dt / CLIMB_SECONDS, 1)
    local risen, foot, head =
      climb.to == level.ladder.to and climb.done or 1 - climb.done, level.ladder.from, level.ladder.to
    x, y, z = foot[1] + (head[1] - foot[1]) * risen ^ 6, foot[2] + (head[2] - foot[2]) * risen, foot[3]
    self.climb = climb.done < 1 and climb or nil
  else
    local stride, east, south = (self.is_crouching and CREEP or WALK) * dt, motion.keys()
    local to_x, to_z = x + stride * east, z + stride * south
    x, y, z, self.polygon = assert(self.npc.world.zone:clamp_step(x, y, z, to_x, y, to_z, self.polygon, Thief.RADIUS))
  end
  self.npc.agent:set_position(x, y, z)
end

---Each lamp lights as much of the body as it sees, so a chest shades one who crouches behind it.
---@param lamps example.Lamp[]
function Thief:measure_light(lamps)
  local zone, body, light = self.npc.world.zone, { height = self.height, radius = Thief.RADIUS }, 0
  for _, lamp in ipairs(lamps) do
    local strength = lamp.is_lit and 1 - self.npc:distance_to(lamp) / lamp.range or 0
    if strength > 0 then light = light + 1.5 * strength * zone:exposure(lamp, self.npc, body) end
  end
  self.light = math.min(light, 1)
end

---@param dt number
---@param lamps example.Lamp[]
function Thief:update(dt, lamps)
  self.is_crouching = love.keyboard.isDown("c", "lshift", "rshift") and not self.climb
  self.height = motion.ease(self.height, self.is_crouching and CROUCHING or STANDING, 14, dt)
  self:move(dt)
  self:measure_light(lamps)
  self.npc:set { height = self.height, visibility = DIMMEST + (1 - DIMMEST) * self.light }
end

---@param target number[]
---@return table? coin a point, with its `velocity`
function Thief:throw(target)
  if self.coins == 0 then return nil end
  local coin = { velocity = {}, self.npc:position() }
  local seconds = FLIGHT_SECONDS + 0.17 * math.max(coin[2] - target[2], 0) -- a lob clears the edge of a drop
  self.coins, coin[2] = self.coins - 1, coin[2] + 0.8 * self.height
  for i = 1, 3 do
    coin.velocity[i] = (target[i] - coin[i]) / seconds + (i == 2 and Thief.GRAVITY * seconds / 2 or 0)
  end
  return coin
end

return Thief
