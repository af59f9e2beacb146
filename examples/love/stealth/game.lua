-- Hide-and-seek in a manor, played from either side. Prowl runs the round, the other players and the fog.
local Camera = require "shared.camera"
local Effects = require "shared.effects"
local Manor = require "stealth.manor"
local motion = require "shared.motion"
local prowl = require "prowl"
local prowl_love = require "prowl.love"
local theme = require "shared.theme"
local view = require "stealth.view"

local B = prowl.behaviour

---@class example.Stealth
---@field side "hider"|"seeker"
---@field seed integer
---@field manor example.Manor
---@field world prowl.World
---@field round prowl.Round
---@field player prowl.Npc
---@field hiders prowl.Npc[]
---@field enemies prowl.RevealView
---@field fog_view prowl.FogView
---@field camera example.Camera
---@field effects example.Effects
---@field next_step number when a runner's next footfall is due
---@field next_giggle number
---@field outcome? "won"|"lost"
local Game = { draw = view.draw, draw_hud = view.draw_hud }
Game.__index = Game

local TEAMS = { hider = 1, seeker = 2 }
local SIGHT = { hider = { radius = 540 }, seeker = { radius = 400, angle = math.rad(70) } }
local SPEED = { hider = 135, seeker = 165, walk = 140, run = 220 }
local NOISE = { step = 230, door = 260, giggle = 520 }
local COUNT, DURATION, LAST_SWEEP, GIGGLE_PERIOD = 6, 60, 20, 12

---The first line that applies wins. A seeker keeps to its route until time runs short, and then looks everywhere.
local SEEKER = B.priority {
  B.chase { suspicion = 0.6, range = 520 },
  B.search { duration = 4, range = 520, pace = 0.8 },
  B.investigate { pace = 0.7 },
  B.when(
    function(npc) return npc.memory.route ~= nil and npc:time() < COUNT + DURATION - LAST_SWEEP end,
    B.patrol { points = "route", wait = 1, pace = 0.55 }
  ),
  B.seek { pace = 0.7 },
}

---@param side? "hider"|"seeker"
---@return example.Stealth
function Game.new(side)
  local game = setmetatable({}, Game)
  game:start(side or "hider", 1)
  return game
end

---Spawns everyone at the map's points. The player takes the first of its side, and seeks alone.
function Game:cast()
  local cast = { hider = {}, seeker = {} }
  for _, spawn in ipairs(self.manor.spawns) do
    local side = spawn.class
    if not (side == "seeker" and self.side == "seeker" and cast.seeker[1]) then
      local npc = self.world:spawn {
        id = spawn.name,
        position = spawn.centre,
        heading = math.rad(spawn.properties.heading or 0),
        team = TEAMS[side],
        speed = SPEED[side],
        sight = SIGHT[side],
        memory = { route = self.manor.routes[spawn.properties.route] },
      }
      table.insert(cast[side], assert(npc))
      npc.data = { side = side }
    end
  end
  self.player, self.hiders = cast[self.side][1], cast.hider
  self.round:start { seekers = cast.seeker, hiders = cast.hider, players = { self.player } }
end

---@param side "hider"|"seeker"
---@param seed integer
function Game:start(side, seed)
  self.side, self.seed, self.outcome = side, seed, nil
  self.manor, self.effects, self.next_step, self.next_giggle = Manor.load(), Effects.new(), 0, COUNT + GIGGLE_PERIOD
  local zone = self.manor.zone
  local fog =
    prowl.fog.new { zone = zone, cell_size = 8, margin = 48, mode = "accurate", fade = 0.25, color = view.FOG }
  self.world = prowl.world.new { zone = zone, fog = fog, seed = seed, defaults = { radius = 14, turn_rate = 7 } }
  self.round = prowl.hide_and_seek.new(self.world, { count = COUNT, duration = DURATION, seeker = SEEKER })
  self:cast()
  fog:add_explorer { agent = self.player.agent, team = TEAMS[side], radius = 90 } -- one senses what is just behind

  self.enemies = prowl.reveal.new(self.world, TEAMS[side], { marker = 0.9, duration = 12 })
  self.fog_view = prowl_love.fog_view(fog, { team = TEAMS[side], blur = 2 })
  local x, y = self.player:position()
  self.camera = Camera.new(self.manor, x, y, 0.92)

  self.world:on("link_entered", function(npc) self:work_door(npc, true) end)
  self.world:on("tagged", function(npc)
    local at_x, at_y = npc:position()
    npc.data.is_out = true
    self.effects:ring(at_x, at_y, 120, theme.coral, 1)
  end)
end

---@param npc prowl.Npc
---@param radius number
function Game:make_noise(npc, radius)
  local x, y = npc:position()
  self.world:noise(npc, radius, npc)
  self.effects:ring(x, y, math.min(radius, 260) / 2, npc.data.side == "hider" and theme.teal or theme.amber, 1.2)
end

---@param npc prowl.Npc
---@param is_open? boolean by default, the opposite of what it is
function Game:work_door(npc, is_open)
  local door = self.manor:door_near(npc)
  if not door then return end
  Manor.set_open(door, is_open or not door.is_open)
  self:make_noise(npc, NOISE.door)
end

---@return boolean
function Game:may_move() return not self.outcome and (self.side == "hider" or self.round:phase() == "seeking") end

function Game:steer()
  local agent, x, y = self.player.agent, motion.keys()
  local is_running = love.keyboard.isDown("lshift", "rshift")
  local speed = is_running and SPEED.run or SPEED.walk
  if speed ~= agent:speed() then agent:set { speed = speed } end
  if x ~= 0 or y ~= 0 or agent:order() == "set_velocity" then agent:set_velocity(x * speed, y * speed) end
  if is_running and motion.length(agent:velocity()) > SPEED.walk and self.world:time() >= self.next_step then
    self.next_step = self.world:time() + 0.35
    self:make_noise(self.player, NOISE.step)
  end
end

---Nobody keeps quiet for ever, which gives a lone seeker a chance.
function Game:giggle()
  self.next_giggle = self.next_giggle + GIGGLE_PERIOD
  for _, hider in ipairs(self.hiders) do
    if not hider.data.is_out then self:make_noise(hider, NOISE.giggle) end
  end
end

---@param dt number
function Game:update(dt)
  if self:may_move() then self:steer() end
  if not self.outcome then
    if self.side == "seeker" and self.world:time() >= self.next_giggle then self:giggle() end
    self.world:update(dt)
    self.round:update()
    local result = self.round:result()
    if result then self.outcome = result.winner == self.side .. "s" and "won" or "lost" end
    if self.player.data.is_out then self.outcome = "lost" end
  end
  self.manor:update(dt)
  self.effects:update(dt)
  self.camera:look_at(self.player:position())
  self.camera:update(dt)
end

---@param key string
function Game:keypressed(key)
  if key == "e" and self:may_move() then self:work_door(self.player) end
  if key == "r" then self:start(self.side, self.seed + 1) end
  if key == "tab" then self:start(self.side == "hider" and "seeker" or "hider", self.seed) end
end

---@param x number
---@param y number
function Game:mousepressed(x, y)
  if not self:may_move() then return end
  x, y = self.camera:to_world(x, y)
  self.player.agent:move_to(x, y)
  self.effects:ring(x, y, 18, theme.text)
end

return Game
