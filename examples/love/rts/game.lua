-- A thousand soldiers under the mouse: selecting, ordering, building and scrolling.
local Battle = require "rts.battle"
local Camera = require "shared.camera"
local field = require "rts.field"
local motion = require "shared.motion"
local prowl_love = require "prowl.love"
local theme = require "shared.theme"
local view = require "rts.view"

---@class example.Rts
---@field battle example.Battle
---@field camera example.Camera
---@field fog_view prowl.FogView
---@field formation "block"|"line"|"circle"|"keep"
---@field box? number[] the world point at which a selection began
---@field plan? table the kind of building that is being placed
---@field outcome? "won"|"lost"
local Game = { draw = view.draw, draw_hud = view.draw_hud }
Game.__index = Game

local KINDS = Battle.KINDS
local PLANS = { ["1"] = KINDS.tower, ["2"] = KINDS.barracks, ["3"] = KINDS.wall }
local NEXT_FORMATION = { block = "keep", keep = "circle", circle = "line", line = "block" }
local SCROLL_SPEED, SITE_GRID, CLICK_REACH = 900, 32, 8

---@return example.Rts
function Game.new()
  local game = setmetatable({}, Game)
  game:start()
  return game
end

function Game:start()
  self.battle, self.camera = Battle.new(), Camera.new(field, field.muster[1] + 100, field.muster[2] - 100, 0.7)
  self.fog_view = prowl_love.fog_view(self.battle.fog, { team = Battle.US, blur = 2 })
  self.formation, self.box, self.plan, self.outcome = "block", nil, nil, nil
end

---Selects the soldiers in the box between two corners. Shift adds them to the selection.
---@param x number
---@param y number
---@param other_x number
---@param other_y number
function Game:select(x, y, other_x, other_y)
  local is_adding = love.keyboard.isDown("lshift", "rshift")
  for _, piece in ipairs(self.battle.pieces) do
    local at_x, at_y = piece.body:position()
    local is_inside = math.abs(2 * at_x - x - other_x) <= math.abs(x - other_x) + 2 * CLICK_REACH
      and math.abs(2 * at_y - y - other_y) <= math.abs(y - other_y) + 2 * CLICK_REACH
    piece.is_selected = piece.kind == KINDS.soldier and (is_inside or is_adding and piece.is_selected)
  end
end

---@return prowl.Agent[]
function Game:selection()
  local agents = {}
  for _, piece in ipairs(self.battle.pieces) do
    if piece.is_selected then table.insert(agents, piece.body) end
  end
  return agents
end

---@param x number
---@param y number
function Game:order(x, y)
  self.battle.crowd:move_group(self:selection(), x, y, { formation = self.formation, spacing = 16 })
  self.battle.effects:ring(x, y, 46, theme.text)
end

---Where the planned building would stand.
---@return number x, number y
function Game:site()
  local x, y = self.camera:to_world(love.mouse.getPosition())
  return (math.floor(x / SITE_GRID) + 0.5) * SITE_GRID, (math.floor(y / SITE_GRID) + 0.5) * SITE_GRID
end

---@param dt number
function Game:update(dt)
  local camera, dx, dy = self.camera, motion.keys()
  local stride = SCROLL_SPEED * dt / camera.zoom
  camera:look_at(camera.goal_x + dx * stride, camera.goal_y + dy * stride)
  camera:update(dt)
  self.battle.effects:update(dt)
  if self.outcome then return end
  self.battle:update(dt)
  self.outcome = self.battle:outcome()
end

---@param key string
function Game:keypressed(key)
  if PLANS[key] then self.plan = self.plan ~= PLANS[key] and PLANS[key] or nil end
  if key == "space" then self:select(0, 0, field.width, field.height) end
  if key == "f" then self.formation = NEXT_FORMATION[self.formation] end
  if key == "r" then self:start() end
end

---@param screen_x number
---@param screen_y number
---@param button integer
function Game:mousepressed(screen_x, screen_y, button)
  local map_x, map_y = view.on_minimap(screen_x, screen_y)
  local x, y = self.camera:to_world(screen_x, screen_y)
  if button == 2 and self.plan then
    self.plan = nil
  elseif button == 2 then
    self:order(map_x or x, map_y or y)
  elseif map_x and map_y then
    self.camera:look_at(map_x, map_y)
  elseif self.plan then
    self.battle:build(self.plan, self:site())
    if self.plan ~= KINDS.wall then self.plan = nil end
  else
    self.box = { x, y }
  end
end

---@param screen_x number
---@param screen_y number
function Game:mousemoved(screen_x, screen_y)
  if self.box or not love.mouse.isDown(1) then return end
  local map_x, map_y = view.on_minimap(screen_x, screen_y)
  if map_x and map_y then
    self.camera:look_at(map_x, map_y)
  elseif self.plan == KINDS.wall then
    self.battle:build(self.plan, self:site())
  end
end

---@param x number
---@param y number
function Game:mousereleased(x, y)
  if self.box then self:select(self.box[1], self.box[2], self.camera:to_world(x, y)) end
  self.box = nil
end

---@param _ number
---@param notches number
function Game:wheelmoved(_, notches) self.camera.zoom = motion.clamp(self.camera.zoom * 1.12 ^ notches, 0.35, 1.6) end

return Game
