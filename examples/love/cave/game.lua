-- Mark the rock, and a crew digs it out. The cave has no edge, and the game no end.
local Camera = require "shared.camera"
local Cave = require "cave.cave"
local Crew = require "cave.crew"
local motion = require "shared.motion"
local prowl = require "prowl"
local prowl_love = require "prowl.love"
local view = require "cave.view"

---@class example.Digging
---@field cave example.Cave
---@field crew example.Crew
---@field fog prowl.Fog
---@field fog_view prowl.FogView
---@field camera example.Camera
---@field is_following boolean whether the camera keeps to the crew
---@field box? integer[] the tile at which a drag began
local Game = { draw = view.draw, draw_hud = view.draw_hud }
Game.__index = Game

local TILE, SCROLL_SPEED = Cave.TILE, 800

---@return example.Digging
function Game.new()
  local game = setmetatable({}, Game)
  game:start()
  return game
end

function Game:start()
  self.cave, self.is_following, self.box = Cave.new(), true, nil
  self.fog = prowl.fog.new {
    zone = self.cave.zone,
    cell_size = TILE / 2,
    margin = 2 * TILE,
    wall_depth = 1.5 * TILE,
    fade = 0.4,
    color = view.FOG,
  }
  self.crew, self.fog_view = Crew.new(self.cave, self.fog), prowl_love.fog_view(self.fog)
  self.camera = Camera.new(nil, 8.5 * TILE, 8.5 * TILE, 1)
  self:tunnel(20, 11) -- something to be getting on with
  self:tunnel(-3, 4)
end

---Marks a tunnel from the nearest worker, two tiles wide.
---@param to_column integer
---@param to_row integer
function Game:tunnel(to_column, to_row)
  local nearest, x, y = nil, to_column * TILE, to_row * TILE
  for worker in self.crew.world:each() do
    if not nearest or worker:distance_to(x, y) < nearest:distance_to(x, y) then nearest = worker end
  end
  local from_x, from_y = assert(nearest):position()
  local steps = math.ceil(2 * motion.length(x - from_x, y - from_y) / TILE) + 1
  for step = 0, steps do
    local column = math.floor((from_x + (x - from_x) * step / steps) / TILE)
    local row = math.floor((from_y + (y - from_y) * step / steps) / TILE)
    for corner = 0, 3 do
      self.crew:mark(column + corner % 2, row + math.floor(corner / 2))
    end
  end
end

---@param dt number
function Game:update(dt)
  local camera, east, south = self.camera, motion.keys()
  local points, middle_x, middle_y = { { x = camera.x, y = camera.y, reach = 700 } }, 0, 0
  for worker in self.crew.world:each() do
    local x, y = worker:position()
    table.insert(points, { x = x, y = y, reach = Crew.SIGHT + 2 * TILE })
    middle_x, middle_y = middle_x + x / Crew.SIZE, middle_y + y / Crew.SIZE
  end
  self.cave:stream(points)
  self.crew.world:update(dt)
  self.crew.effects:update(dt)

  self.is_following = self.is_following and east == 0 and south == 0
  camera:look_at(camera.goal_x + SCROLL_SPEED * dt * east, camera.goal_y + SCROLL_SPEED * dt * south)
  if self.is_following and not self.box then camera:look_at(middle_x, middle_y) end
  camera:update(dt)
end

---@param x number on the screen
---@param y number
---@return integer column, integer row
function Game:tile_at(x, y)
  x, y = self.camera:to_world(x, y)
  return math.floor(x / TILE), math.floor(y / TILE)
end

---@param key string
function Game:keypressed(key)
  if key == "space" then self.is_following = true end
  if key == "r" then self:start() end
end

---@param x number
---@param y number
---@param button integer
function Game:mousepressed(x, y, button)
  if button == 1 then self.box = { self:tile_at(x, y) } end
  if button == 2 then self:tunnel(self:tile_at(x, y)) end
end

---@param x number
---@param y number
---@param button integer
function Game:mousereleased(x, y, button)
  local box, to_column, to_row = self.box, self:tile_at(x, y)
  if not box or button ~= 1 then return end
  local change = love.keyboard.isDown("lshift", "rshift") and Crew.unmark or Crew.mark
  for row = math.min(box[2], to_row), math.max(box[2], to_row) do
    for column = math.min(box[1], to_column), math.max(box[1], to_column) do
      change(self.crew, column, row)
    end
  end
  self.box = nil
end

return Game
