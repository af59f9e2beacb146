-- A burglary on three floors. Keep to the shadows, crouch behind furniture, and throw coins to draw the servants off.
local Effects = require "shared.effects"
local Eye = require "shared.eye"
local Thief = require "house.thief"
local level = require "house.level"
local motion = require "shared.motion"
local prowl = require "prowl"
local prowl_love = require "prowl.love"
local theme = require "shared.theme"
local view = require "house.view"

local B = prowl.behaviour

---A point, at the flame.
---@class example.Lamp
---@field [integer] number
---@field floor integer
---@field range number
---@field is_lit boolean

---@class example.House
---@field world prowl.World
---@field thief example.Thief
---@field floor integer the thief's
---@field lamps example.Lamp[]
---@field doors prowl.Door[]
---@field coins table[] those that have been thrown
---@field enemies prowl.RevealView
---@field fog_view prowl.FogView
---@field maps prowl.FogView[] for each floor
---@field effects example.Effects[] for each floor
---@field eye example.Eye
---@field next_step number when the next footfall is due
---@field has_jewel boolean
---@field outcome? "won"|"lost"
local Game = { draw = view.draw, draw_hud = view.draw_hud }
Game.__index = Game

local NOISE = { step = 2.2, door = 3, coin = 13 }
local REACH, STRIDE, BOUNCE = 1.4, 0.4, 0.3
local SERVANT = B.priority {
  B.chase { suspicion = 1 },
  B.notice(),
  B.search { duration = 8, pace = 0.7 },
  B.investigate { wait = 4, pace = 0.6 },
  B.patrol { points = "beat", wait = 2, pace = 0.4 },
}

---@return example.House
function Game.new()
  local game = setmetatable({}, Game)
  game:start()
  return game
end

function Game:start()
  local zone = level.zone()
  local fog =
    prowl.fog.new { zone = zone, cell_size = 0.25, margin = 1, mode = "accurate", fade = 0.3, color = view.FOG }
  local world = prowl.world.new { zone = zone, fog = fog, defaults = { radius = Thief.RADIUS, height = 1.75 } }
  self.world, self.thief, self.floor, self.has_jewel, self.outcome = world, Thief.new(world), 1, false, nil
  for _, name in ipairs { "butler", "cook", "maid", "watchman" } do
    local beat, sight = level.beats[name], { radius = 8, angle = math.rad(90) }
    world:spawn {
      id = name,
      position = beat[1],
      team = 2,
      speed = 3.2,
      sight = sight,
      behaviour = SERVANT,
      memory = { beat = beat },
    }
  end
  world:on("caught", function() self.outcome = "lost" end)

  self.lamps, self.doors, self.coins, self.effects, self.maps, self.next_step = {}, {}, {}, {}, {}, 0
  for _, block in ipairs(level.blocks) do
    local x, z = block.x + block.width / 2, block.z + block.depth / 2
    if block.symbol == "L" then
      table.insert(self.lamps, { x, block.base + 1, z, floor = block.floor, range = 6, is_lit = true })
    end
  end
  for floor = 1, level.floors do
    self.effects[floor], self.maps[floor] = Effects.new(), prowl_love.fog_view(fog, { floor = floor })
  end
  for member in zone:each() do
    if member:type() == "door" then table.insert(self.doors, member) end
  end
  self.enemies, self.fog_view = prowl.reveal.new(world, 1), prowl_love.fog_view(fog, { blur = 2 })
  self.eye = Eye.new { focus = { 13.5, 0, 8 }, yaw = -math.pi / 2, pitch = 0.98, distance = 28, lens = 3 }
end

---@param point number[]
---@param radius number
---@param source? prowl.Npc
function Game:make_noise(point, radius, source)
  self.world:noise(point, radius, source)
  local color = source and theme.teal or theme.white
  self.effects[level.floor_at(point[2])]:ring(
    point[1] * view.SCALE,
    point[3] * view.SCALE,
    radius * view.SCALE / 2,
    color,
    1.2
  )
end

---A coin glances off walls, and rings where it lands, which may be a floor below.
---@param coin table
---@param dt number
function Game:fly(coin, dt)
  local velocity, to = coin.velocity, {}
  velocity[2] = velocity[2] - Thief.GRAVITY * dt
  for i = 1, 3 do
    to[i] = coin[i] + velocity[i] * dt
  end
  local hit = { self.world.zone:cast_ray(coin, to) } -- a point, then a normal
  local into = hit[1] and velocity[1] * hit[4] + velocity[2] * hit[5] + velocity[3] * hit[6]
  for i = 1, 3 do
    coin[i] = into and hit[i] + 0.03 * hit[i + 3] or to[i]
    velocity[i] = into and BOUNCE * (velocity[i] - 2 * into * hit[i + 3]) or velocity[i]
  end
  if into and hit[5] > 0.5 then self:make_noise(coin, NOISE.coin) end
  if into and hit[5] > 0.5 or coin[2] < -1 then coin.velocity = nil end
end

---What E would work now.
---@return any thing a door, a lamp, or the near end of the ladder
---@return number[]? place
function Game:within_reach()
  local nearest, place, least = nil, nil, REACH
  local function consider(thing, x, y, z)
    local distance = self.thief.npc:distance_to(x, (level.floor_at(y) - 1) * level.STOREY, z)
    if distance < least and not self.thief.climb then
      nearest, place, least = thing, { x, y, z }, distance
    end
  end
  for _, door in ipairs(self.doors) do
    consider(door, door:position())
  end
  for _, point in ipairs { level.ladder.from, level.ladder.to, unpack(self.lamps) } do
    consider(point, unpack(point))
  end
  return nearest, place
end

---@param dt number
function Game:play(dt)
  local thief, you = self.thief, self.thief.npc
  thief:update(dt, self.lamps)
  local east, _, south = you.agent:velocity()
  if not thief.is_crouching and motion.length(east, south) > 1 and self.world:time() >= self.next_step then
    self.next_step = self.world:time() + STRIDE
    self:make_noise({ you:position() }, NOISE.step, you)
  end
  for _, coin in ipairs(self.coins) do
    if coin.velocity then self:fly(coin, dt) end
  end
  self.world:update(dt)
  self.has_jewel = self.has_jewel or you:distance_to(level.jewel) < 0.9
  if self.has_jewel and you:distance_to(level.start) < 1.2 then self.outcome = "won" end
end

---@param dt number
function Game:update(dt)
  if not self.outcome then self:play(dt) end
  local x, y, z = self.thief.npc:position()
  self.floor = level.floor_at(y)
  for i, goal in ipairs { 0.2 * x + 0.4 * level.width + 1.2, y, 0.2 * z + 0.4 * (level.depth + self.floor) - 0.7 } do
    self.eye.focus[i] = motion.ease(self.eye.focus[i], goal, 4, dt)
  end
  for _, effects in ipairs(self.effects) do
    effects:update(dt)
  end
end

---@param key string
function Game:keypressed(key)
  if key == "r" then self:start() end
  local thing = key == "e" and not self.outcome and self:within_reach()
  if thing == level.ladder.from or thing == level.ladder.to then
    self.thief.climb = { to = thing == level.ladder.from and level.ladder.to or level.ladder.from, done = 0 }
  elseif type(thing) == "table" then
    thing.is_lit = not thing.is_lit
  elseif thing then
    thing:set_state(thing:state() == "open" and "shut" or "open")
    self:make_noise({ self.thief.npc:position() }, NOISE.door, self.thief.npc)
  end
end

---Throws a coin toward what is under the mouse: the thief's floor or, through a hole in that, the one below.
---@param x number
---@param y number
function Game:mousepressed(x, y)
  local from, to = self.eye:ray(x, y)
  local height = (self.floor - 1) * level.STOREY + 0.1 -- what is higher has been cut away
  local share = (height - from[2]) / (to[2] - from[2])
  local target = { from[1] + share * (to[1] - from[1]), height, from[3] + share * (to[3] - from[3]) }
  local hit = { self.world.zone:cast_ray(target, to) }
  if not self.outcome then self.coins[#self.coins + 1] = self.thief:throw(hit[1] and hit or target) end
end

return Game
