-- The outlines of Tiled's objects and of its tiles' collision shapes, as flat lists in pixels.
local Level = require "prowl.import.editors.level"
local core = require "prowl.core"
local data = require "prowl.import.editors.data"

local outlines = {}

local direction = core.math.direction
local ROUND_SIDES = 16

---Corners on each quarter of an ellipse lie outside it, so that its sides touch it. With `stretch_x` or `stretch_y`,
---the quarters are moved that far apart, which makes a capsule.
---@param width number
---@param height number
---@param stretch_x number
---@param stretch_y number
---@return number[]
local function round(width, height, stretch_x, stretch_y)
  local outline, reach = {}, 1 / direction(math.pi / ROUND_SIDES)
  for side = 1, ROUND_SIDES do
    local x, y = direction((2 * side - 1) * math.pi / ROUND_SIDES)
    x, y = math.max(-1, math.min(x * reach, 1)), math.max(-1, math.min(y * reach, 1))
    outline[#outline + 1] = (width + x * (width - stretch_x) + (x > 0 and stretch_x or -stretch_x)) / 2
    outline[#outline + 1] = (height + y * (height - stretch_y) + (y > 0 and stretch_y or -stretch_y)) / 2
  end
  return outline
end

---@param place string
---@param object table
---@return number[] outline about the object's own x and y, not yet rotated
---@return string kind
local function own_outline(place, object)
  local key = object.polygon and "polygon" or object.polyline and "polyline"
  if key then
    local outline = {}
    for point in data.each(place, object, key) do
      outline[#outline + 1] = data.number(place, point, "x")
      outline[#outline + 1] = data.number(place, point, "y")
    end
    if #outline < 4 then return { outline[1] or 0, outline[2] or 0 }, "point" end
    return outline, #outline == 4 and "polyline" or key
  end
  local width, height = data.number(place, object, "width", 0), data.number(place, object, "height", 0)
  if object.point or object.shape == "point" or (width == 0 and height == 0) then return { 0, 0 }, "point" end
  if width == 0 or height == 0 then return { 0, 0, width, height }, "polyline" end
  local kind = width == height and "circle" or "polygon"
  if object.ellipse or object.shape == "ellipse" then return round(width, height, 0, 0), kind end
  if object.capsule or object.shape == "capsule" then
    return round(width, height, math.max(width - height, 0), math.max(height - width, 0)), kind
  end
  return { 0, 0, width, 0, width, height, 0, height }, "rectangle"
end

---@param place string
---@param object table
---@param x number the offset of its layer
---@param y number
---@return prowl.editors.Placer
local function object_placer(place, object, x, y)
  local degrees = data.number(place, object, "rotation", 0) % 360
  local cosine, sine = direction(degrees / 180 * math.pi)
  x, y = x + data.number(place, object, "x", 0), y + data.number(place, object, "y", 0)
  return function(u, v) return x + u * cosine - v * sine, y + u * sine + v * cosine end
end

---The size of a tile's picture, in which its collision shapes are drawn.
---@param map prowl.tiled.Map
---@param tile prowl.tiled.Tile
---@return number width
---@return number height
local function picture_size(map, tile)
  local function side(name, of_map)
    local of_tileset = data.size(tile.place, tile.tileset, "tile" .. name, of_map)
    return data.size(tile.place, tile.source, name, data.size(tile.place, tile.source, "image" .. name, of_tileset))
  end
  return side("width", map.tile_width), side("height", map.tile_height)
end

---@param tile prowl.tiled.Tile
---@return number x
---@return number y
local function picture_offset(tile)
  local offset = data.table(tile.place, tile.tileset, "tileoffset", {})
  return data.number(tile.place, offset, "x", 0), data.number(tile.place, offset, "y", 0)
end

---@class prowl.tiled.Outline
---@field [integer] number
---@field is_line? boolean

---A tile's collision shapes. `placer` is given the shares of the picture's width and height, after flipping.
---@param map prowl.tiled.Map
---@param tile prowl.tiled.Tile
---@param placer prowl.editors.Placer
---@return prowl.tiled.Outline[]
local function collision_shapes(map, tile, placer)
  local width, height = picture_size(map, tile)
  local function flip(x, y)
    x, y = x / width, y / height
    if tile.flipped_diagonally then
      x, y = y, x
    end
    return placer(tile.flipped_across and 1 - x or x, tile.flipped_down and 1 - y or y)
  end
  local shapes, group = {}, data.table(tile.place, tile.source, "objectgroup", tile.source.objectGroup or {})
  for object in data.each(tile.place, group, "objects") do
    local outline, kind = own_outline(tile.place, object)
    if kind ~= "point" then
      local shape = Level.place_outline(Level.place_outline(outline, object_placer(tile.place, object, 0, 0)), flip)
      shape.is_line = kind == "polyline"
      shapes[#shapes + 1] = shape
    end
  end
  return shapes
end

---The collision shapes of a tile in a layer, about its cell's top left corner. Its picture stands on the bottom left.
---@param map prowl.tiled.Map
---@param tile prowl.tiled.Tile
---@return prowl.tiled.Outline[]
function outlines.of_cell(map, tile)
  local width, height = picture_size(map, tile)
  local left, top = picture_offset(tile)
  if tile.tileset.tilerendersize == "grid" then
    local across, down = map.tile_width / width, map.tile_height / height
    if tile.tileset.fillmode == "preserve-aspect-fit" then
      across, down = math.min(across, down), math.min(across, down)
    end
    width, height = width * across, height * down
    left, top = left * across + (map.tile_width - width) / 2, top * down - (map.tile_height - height) / 2
  end
  if tile.flipped_diagonally then
    width, height = height, width
  end
  top = top + map.tile_height - height
  return collision_shapes(map, tile, function(x, y) return left + x * width, top + y * height end)
end

---From shares of a tile object's width and height to pixels.
---@param map prowl.tiled.Map
---@param layer prowl.tiled.Layer
---@param object prowl.tiled.Object
---@return prowl.editors.Placer
local function picture_placer(map, layer, object)
  local place, tile = object.place, assert(object.tile)
  local own_width, own_height = picture_size(map, tile)
  local width, height = data.number(place, object.source, "width", 0), data.number(place, object.source, "height", 0)
  width, height = width == 0 and own_width or width, height == 0 and own_height or height
  local alignment = data.text(tile.place, tile.tileset, "objectalignment", "unspecified")
  if alignment == "unspecified" then alignment = "bottomleft" end
  local left, top = picture_offset(tile)
  left = left / own_width - (alignment:find "left" and 0 or alignment:find "right" and 1 or 0.5)
  top = top / own_height - (alignment:find "top" and 0 or alignment:find "bottom" and 1 or 0.5)
  local placer = object_placer(place, object.source, layer.x, layer.y)
  return function(x, y) return placer((left + x) * width, (top + y) * height) end
end

---@param map prowl.tiled.Map
---@param layer prowl.tiled.Layer
---@param object prowl.tiled.Object
---@return number[] outline
---@return string kind as a named shape has it
function outlines.of_object(map, layer, object)
  local outline, kind
  if object.tile then
    outline, kind = Level.place_outline({ 0, 0, 1, 0, 1, 1, 0, 1 }, picture_placer(map, layer, object)), "rectangle"
  else
    outline, kind = own_outline(object.place, object.source)
    outline = Level.place_outline(outline, object_placer(object.place, object.source, layer.x, layer.y))
  end
  local is_upright = data.number(object.place, object.source, "rotation", 0) % 90 == 0
  return outline, kind == "rectangle" and not is_upright and "polygon" or kind
end

---The collision shapes of a tile object.
---@param map prowl.tiled.Map
---@param layer prowl.tiled.Layer
---@param object prowl.tiled.Object
---@return prowl.tiled.Outline[]
function outlines.of_tile_object(map, layer, object)
  return collision_shapes(map, object.tile, picture_placer(map, layer, object))
end

return outlines
