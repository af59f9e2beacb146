-- Hide-and-seek in a manor, played from either side. The Tiled map holds the walls, doors, bushes, routes and people.
local Camera = require "shared.camera"
local Effects = require "shared.effects"
local Player = require "shared.player"
local prowl = require "prowl"
local prowl_love = require "prowl.love"
local theme = require "shared.theme"
local view = require "stealth.view"

local B = prowl.behaviour

---@class example.Stealth
---@field side "hider"|"seeker"
---@field seed integer
---@field world prowl.World
---@field round prowl.Round
---@field player example.Player
---@field cast table<string, prowl.Npc[]> by side
---@field enemies prowl.RevealView
---@field fog_view prowl.FogView
---@field camera example.Camera
---@field effects example.Effects
---@field next_giggle number
---@field outcome? "won"|"lost"
local Game = { draw = view.draw, draw_hud = view.draw_hud }
Game.__index = Game

local CLASSES = {
  hider = { class = "npc", team = 1, speed = 135, sight = 540, sight_angle = 360 },
  seeker = { class = "guard", team = 2, speed = 165, sight = 400, sight_angle = 70 },
}
local FOG = { cell_size = 8, margin = 48, mode = "accurate", fade = 0.25, color = view.FOG }
local NOISE = { step = 230, door = 260, giggle = 520 }
local COUNT, DURATION, LAST_SWEEP, GIGGLE_PERIOD = 6, 60, 20, 12

---The first line that applies wins. A seeker keeps to its route until time runs short, and then looks everywhere.
local SEEKER = B.priority {
  B.chase { suspicion = 1 },
  B.notice(),
  B.search { duration = 4, range = 520, pace = 0.8 },
  B.investigate { pace = 0.7 },
  B.when(
    function(npc) return npc:time() < COUNT + DURATION - LAST_SWEEP end,
    B.patrol { points = "route", wait = 1, pace = 0.55 }
  ),
  B.seek { pace = 0.7 },
}

---@return example.Stealth
function Game.new()
  local game = setmetatable({}, Game)
  game:start("hider", 1)
  return game
end

---The player takes over the first of its side, and seeks alone.
---@param side "hider"|"seeker"
---@param seed integer
function Game:start(side, seed)
  local level = assert(prowl.level.load(view.MAP, { classes = CLASSES, fog = FOG, seed = seed }))
  local world, cast = level.world, { hider = {}, seeker = {} }
  for npc in world:each() do
    npc.data = {}
    table.insert(cast[npc.memory.class], npc)
  end
  while side == "seeker" and cast.seeker[2] do
    table.remove(cast.seeker):remove()
  end
  local you = cast[side][1]
  you:set_behaviour(nil)
  you.agent:set { driven = true }
  world.fog:add_explorer { agent = you.agent, team = you.team, radius = 90 } -- one senses what is just behind
  self.round = prowl.hide_and_seek.new(world, { count = COUNT, duration = DURATION, seeker = SEEKER })
  self.round:start { seekers = cast.seeker, hiders = cast.hider }

  self.side, self.seed, self.world, self.cast, self.outcome = side, seed, world, cast, nil
  self.player, self.effects, self.next_giggle = Player.new(you), Effects.new(), COUNT + GIGGLE_PERIOD
  self.enemies = prowl.reveal.new(world, you.team, { marker = 0.9, duration = 12 })
  self.fog_view = prowl_love.fog_view(world.fog, { team = you.team, blur = 2 })
  local x, y = you:position()
  self.camera = Camera.new(view, x, y, 0.92)

  world:on("door_opened", function(npc) self:make_noise(npc, NOISE.door) end)
  world:on("tagged", function(npc)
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
  self.effects:ring(x, y, math.min(radius, 260) / 2, npc.memory.class == "hider" and theme.teal or theme.amber, 1.2)
end

---@return boolean
function Game:may_move() return not self.outcome and (self.side == "hider" or self.round:phase() == "seeking") end

---Nobody keeps quiet for ever, which gives a lone seeker a chance.
function Game:giggle()
  self.next_giggle = self.next_giggle + GIGGLE_PERIOD
  for _, hider in ipairs(self.cast.hider) do
    if not hider.data.is_out then self:make_noise(hider, NOISE.giggle) end
  end
end

---@param dt number
function Game:update(dt)
  local you = self.player.npc
  if self:may_move() and self.player:update(dt) then self:make_noise(you, NOISE.step) end
  if not self.outcome then
    if self.side == "seeker" and self.world:time() >= self.next_giggle then self:giggle() end
    self.world:update(dt)
    self.round:update()
    local result = self.round:result()
    if result then self.outcome = result.winner == self.side .. "s" and "won" or "lost" end
    if you.data.is_out then self.outcome = "lost" end
  end
  self.effects:update(dt)
  self.camera:look_at(you:position())
  self.camera:update(dt)
end

---@param key string
function Game:keypressed(key)
  if key == "e" and self:may_move() and self.player:work_door() then self:make_noise(self.player.npc, NOISE.door) end
  if key == "r" then self:start(self.side, self.seed + 1) end
  if key == "tab" then self:start(self.side == "hider" and "seeker" or "hider", self.seed) end
end

return Game
