-- Rob a castle. Nothing here tells a guard what to do: the map holds the beds, posts and bell, and a mod the AI.
local Camera = require "shared.camera"
local Effects = require "shared.effects"
local Player = require "shared.player"
local prowl = require "prowl"
local theme = require "shared.theme"
local view = require "garrison.view"

---@class example.Garrison
---@field level prowl.Level
---@field world prowl.World
---@field player example.Player
---@field guards prowl.Npc[]
---@field using table<prowl.Npc, string> the tag of the smart object that each is at
---@field camera example.Camera
---@field effects example.Effects
---@field watched? prowl.Npc the guard whose mind is shown
---@field darkness number from 0 by day to 1 by night
---@field is_alarmed boolean
---@field has_gold boolean
---@field outcome? "won"|"lost"
local Game = { draw = view.draw, draw_hud = view.draw_hud }
Game.__index = Game

local CLASSES = { guard = { class = "guard", speed = 165, sight = 330, sight_angle = 90 } }
local NOISE = { step = 230, door = 150, chest = 200 }
local START_HOUR, HOURS_A_SECOND, HASTE, NIGHT_VISIBILITY, REACH = 17, 0.1, 8, 0.5, 36

---The mod lies outside the game's folder, as a player's own would.
---@return prowl.Behaviour
local function load_mod()
  local file = assert(io.open(love.filesystem.getSource() .. "/../mods/garrison.lua"))
  local source = file:read "*a"
  file:close()
  return assert(prowl.mod.compile(source, "garrison.lua"))
end

---@return example.Garrison
function Game.new()
  local game = setmetatable({ camera = Camera.new(nil, 364, 426, 0.62) }, Game) -- the castle, beside the panel
  game:start()
  return game
end

function Game:start()
  self.level = assert(prowl.level.load(view.MAP, { classes = CLASSES, behaviours = { guard = load_mod() } }))
  local world = self.level.world
  self.world, self.player, self.effects = world, Player.new(self.level.player), Effects.new()
  self.guards = world:squad "watch" or {}
  self.watched, self.darkness, self.is_alarmed, self.has_gold, self.outcome = self.guards[1], 0, false, false, nil
  world:set_clock(START_HOUR, HOURS_A_SECOND)

  self.using = {}
  world:on("use_started", function(guard, object)
    self.using[guard] = world:object(object).slots[1].tags[1]
    guard:set { blind = self.using[guard] == "bed" } -- a sleeper still hears
  end)
  world:on("use_ended", function(guard)
    self.using[guard] = nil
    guard:set { blind = false }
  end)
  world:on("squad_message", function(_, message)
    if message ~= "alarm" or self.is_alarmed then return end
    local bell = world:object("bell").slots[1].position
    self.is_alarmed = true
    for ring = 1, 3 do
      self.effects:ring(bell[1], bell[2] + 48, 200 * ring, theme.coral, ring)
    end
  end)
  world:on("stood_down", function() self.is_alarmed = false end)
  world:on("caught", function() self.outcome = "lost" end)
end

---@param radius number
function Game:make_noise(radius)
  local you = self.player.npc
  local x, y = you:position()
  self.world:noise(you, radius, you)
  self.effects:ring(x, y, radius / 2, theme.teal, 1.2)
end

---@param dt number
function Game:play(dt)
  local you, named = self.player.npc, self.level.named
  if self.player:update(dt) then self:make_noise(NOISE.step) end
  self.darkness = math.min(math.max(0.5 + 1.5 * math.cos(self.world:clock() * math.pi / 12), 0), 1)
  you:set { visibility = 1 - (1 - NIGHT_VISIBILITY) * self.darkness }
  self.world:update(dt)
  if not self.has_gold and you:distance_to(named.gold) < REACH then
    self.has_gold = true
    self:make_noise(NOISE.chest)
  end
  if self.has_gold and you:distance_to(named.gate) < REACH then self.outcome = "won" end
end

---@param dt number
function Game:update(dt)
  for _ = 1, love.keyboard.isDown "t" and HASTE or 1 do
    if not self.outcome then self:play(dt) end
    self.effects:update(dt)
  end
end

---@param key string
function Game:keypressed(key)
  if key == "e" and not self.outcome and self.player:work_door() then self:make_noise(NOISE.door) end
  if key == "r" then self:start() end
end

return Game
