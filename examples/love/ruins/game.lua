-- A 3D level with no physics engine: from above you click and an agent walks; in first person, clamp-step moves you.
local Eye = require "shared.eye"
local level = require "ruins.level"
local motion = require "shared.motion"
local prowl = require "prowl"
local prowl_love = require "prowl.love"
local view = require "ruins.view"

local B = prowl.behaviour

---@class example.Ruins
---@field mode "above"|"first_person"
---@field world prowl.World
---@field hero prowl.Npc
---@field polygon? integer where the last step ended
---@field crystals number[][] those that are left
---@field enemies prowl.RevealView
---@field fog_view prowl.FogView
---@field eye example.Eye
---@field pitch number where the player looks in first person
---@field distance number of the view from above
---@field outcome? "won"|"lost"
local Game = { draw = view.draw, draw_hud = view.draw_hud }
Game.__index = Game

local RADIUS, SPEED, EYE_HEIGHT, MOUSE_TURN = 0.45, 5.5, 1.6, 0.003
local ABOVE_PITCH, ABOVE_LENS, FIRST_PERSON_LENS = 0.62, 3, 1.4
local SENTINEL = B.priority {
  B.chase { suspicion = 1 },
  B.notice(),
  B.search { duration = 2 },
  B.patrol { points = "beat", wait = 2, pace = 0.6 },
}

---@return example.Ruins
function Game.new()
  local game = setmetatable({ mode = "above", pitch = 0, distance = 50 }, Game)
  game.eye = Eye.new { focus = { 20, 0, 17 }, yaw = -1.25, pitch = ABOVE_PITCH, distance = 50, lens = ABOVE_LENS }
  game:start()
  return game
end

function Game:start()
  local zone = level.zone()
  local fog = prowl.fog.new { zone = zone, cell_size = 0.25, mode = "accurate", fade = 0.4, color = view.FOG }
  local world = prowl.world.new { zone = zone, fog = fog, defaults = { radius = RADIUS } }
  self.hero = assert(world:spawn { position = level.start, speed = SPEED, sight = { radius = 15 } })
  self.hero.agent:set { driven = self.mode == "first_person" }
  for _, beat in ipairs(level.beats) do
    world:spawn {
      position = beat[1],
      team = 2,
      speed = 3.4,
      sight = { radius = 7, angle = math.rad(100) },
      behaviour = SENTINEL,
      memory = { beat = beat },
    }
  end
  world:on("caught", function() self.outcome = "lost" end)
  self.world, self.crystals, self.polygon, self.outcome = world, { unpack(level.crystals) }, nil, nil
  self.enemies, self.fog_view = prowl.reveal.new(world, 1), prowl_love.fog_view(fog, { blur = 2 })
end

---All of first-person collision: the step slides along walls, follows ramps, and keeps to its own floor.
---@param dt number
function Game:step(dt)
  local right, back = motion.keys()
  local ahead_x, ahead_z, x, y, z = math.cos(self.eye.yaw), math.sin(self.eye.yaw), self.hero:position()
  local to_x = x + SPEED * dt * (-back * ahead_x - right * ahead_z)
  local to_z = z + SPEED * dt * (-back * ahead_z + right * ahead_x)
  x, y, z, self.polygon = assert(self.world.zone:clamp_step(x, y, z, to_x, y, to_z, self.polygon, RADIUS))
  self.hero.agent:set_position(x, y, z)
end

---@param dt number
function Game:move_eye(dt)
  local eye, is_above, x, y, z = self.eye, self.mode == "above", self.hero:position()
  local focus = is_above and { (x + level.width) / 3, y / 3, (z + level.depth) / 3 + 2 } or { x, y + EYE_HEIGHT, z }
  for i = 1, 3 do
    eye.focus[i] = motion.ease(eye.focus[i], focus[i], is_above and 3 or 25, dt)
  end
  eye.distance = motion.ease(eye.distance, is_above and self.distance or 0, 8, dt)
  eye.pitch = motion.ease(eye.pitch, is_above and ABOVE_PITCH or self.pitch, eye.distance > 0.5 and 5 or 40, dt)
  eye.lens = motion.ease(eye.lens, is_above and ABOVE_LENS or FIRST_PERSON_LENS, 6, dt)
  if is_above then eye.yaw = eye.yaw - 1.6 * dt * motion.keys() end
end

---@param dt number
function Game:update(dt)
  if not self.outcome then
    if self.mode == "first_person" then self:step(dt) end
    self.world:update(dt)
    for i = #self.crystals, 1, -1 do
      if self.hero:distance_to(self.crystals[i]) < 1.1 then table.remove(self.crystals, i) end
    end
    if #self.crystals == 0 then self.outcome = "won" end
  end
  self:move_eye(dt)
end

---@param key string
function Game:keypressed(key)
  if key == "r" then self:start() end
  if key ~= "tab" then return end
  self.mode = self.mode == "above" and "first_person" or "above"
  self.hero.agent:set { driven = self.mode == "first_person" }
  love.mouse.setRelativeMode(self.mode == "first_person")
end

---@param x number
---@param y number
function Game:mousepressed(x, y)
  local hit_x, hit_y, hit_z = self.world.zone:cast_ray(self.eye:ray(x, y))
  if hit_x and self.mode == "above" then self.hero.agent:move_to(hit_x, hit_y, hit_z) end
end

---@param _x number
---@param _y number
---@param dx number
---@param dy number
function Game:mousemoved(_x, _y, dx, dy) -- luacheck: ignore 212
  if self.mode ~= "first_person" then return end
  self.eye.yaw, self.pitch = self.eye.yaw + MOUSE_TURN * dx, motion.clamp(self.pitch + MOUSE_TURN * dy, -1.3, 1.3)
end

---@param _ number
---@param notches number
function Game:wheelmoved(_, notches) self.distance = motion.clamp(self.distance * 0.9 ^ notches, 30, 80) end

return Game
