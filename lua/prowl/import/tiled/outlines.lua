-- The outlines of Tiled's objects and of its tiles' collision shapes, as flat lists in pixels.
local Layout = require "prowl.import.tiled.layout"
local Level = require "prowl.import.editors.level"
local core = require "prowl.core"
local data = require "prowl.import.editors.data"

local outlines = {}

local direction = core.math.direction
local ROUND_SIDES, MAX_SIDE = 16, 16384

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

---From an object's own axes to pixels. It turns about its own x and y, as drawn.
---@param place string
---@param object table
---@param layout prowl.tiled.Layout
---@param offset { x: number, y: number } of its layer
---@param is_upright? boolean whether it is a picture or a text, which an isometric map does not slant
---@return prowl.editors.Placer
local function object_placer(place, object, layout, offset, is_upright)
  local cosine, sine = direction(data.number(place, object, "rotation", 0) % 360 / 180 * math.pi)
  local x, y = layout:project(data.number(place, object, "x", 0), data.number(place, object, "y", 0))
  local zero = layout:project(0, 0)
  return function(u, v)
    if not is_upright then
      u, v = layout:project(u, v)
      u = u - zero
    end
    return offset.x + x + u * cosine - v * sine, offset.y + y + u * sine + v * cosine
  end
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

---From the pixels of a tile's picture to a box that it is drawn in: scaled, offset, flipped and turned.
---@param map prowl.tiled.Map
---@param tile prowl.tiled.Tile
---@param width number of the box, whose top left is 0, 0
---@param height number
---@return prowl.editors.Placer
local function picture_placer(map, tile, width, height)
  local own_width, own_height = picture_size(map, tile)
  local across, down = width / own_width, height / own_height
  if tile.tileset.fillmode == "preserve-aspect-fit" then
    across, down = math.min(across, down), math.min(across, down)
  end
  local offset = data.table(tile.place, tile.tileset, "tileoffset", {})
  local x = width / 2 + data.number(tile.place, offset, "x", 0) * across
  local y = height / 2 + data.number(tile.place, offset, "y", 0) * down
  local is_hexagonal = map.layout.orientation == "hexagonal"
  local is_transposed, cosine, sine = tile.flipped_diagonally and not is_hexagonal, 1, 0
  if is_hexagonal then
    cosine, sine = direction(((tile.flipped_diagonally and 1 or 0) + (tile.turned_120 and 2 or 0)) / 3 * math.pi)
  elseif is_transposed then -- it still stands on the box's bottom left
    x, y = x + (height - width) / 2, y + (height - width) / 2
  end
  return function(u, v)
    u, v = (u - own_width / 2) * across, (v - own_height / 2) * down
    if is_transposed then
      u, v = v, u
    end
    u, v = tile.flipped_across and -u or u, tile.flipped_down and -v or v
    return x + u * cosine - v * sine, y + u * sine + v * cosine
  end
end

---@class prowl.tiled.Outline
---@field [integer] number
---@field is_line? boolean

---A tile's collision shapes. A tileset with an isometric grid has them along that grid, at the picture's foot.
---@param map prowl.tiled.Map
---@param tile prowl.tiled.Tile
---@param placer prowl.editors.Placer from the picture's pixels
---@return prowl.tiled.Outline[]
local function collision_shapes(map, tile, placer)
  local place, shapes = tile.place, {}
  local grid, root, offset =
    data.table(place, tile.tileset, "grid", {}), { tilewidth = 1, tileheight = 1 }, { x = 0, y = 0 }
  if grid.orientation == "isometric" then
    root = { orientation = "isometric", height = 1, tilewidth = grid.width, tileheight = grid.height }
    offset.y = select(2, picture_size(map, tile)) - data.size(place, grid, "height")
  end
  local layout = Layout.new(place, root)
  for object in
    data.each(place, data.table(place, tile.source, "objectgroup", tile.source.objectGroup or {}), "objects")
  do
    local outline, kind = own_outline(place, object)
    if kind ~= "point" then
      local shape =
        Level.place_outline(Level.place_outline(outline, object_placer(place, object, layout, offset)), placer)
      shape.is_line = kind == "polyline"
      shapes[#shapes + 1] = shape
    end
  end
  return shapes
end

---The collision shapes of a tile in a layer, within the box round its cell. Its picture stands on the bottom left.
---@param map prowl.tiled.Map
---@param tile prowl.tiled.Tile
---@return prowl.tiled.Outline[]
function outlines.of_cell(map, tile)
  local width, height = picture_size(map, tile)
  if tile.tileset.tilerendersize == "grid" then
    width, height = map.tile_width, map.tile_height
  end
  local placer = picture_placer(map, tile, width, height)
  local foot = map.layout.stagger_axis and map.tile_height - map.tile_height % 2 or map.tile_height
  return collision_shapes(map, tile, function(u, v)
    local x, y = placer(u, v)
    return x, y + foot - height
  end)
end

---From the pixels of a tile object's picture to the map's.
---@param map prowl.tiled.Map
---@param layer prowl.tiled.Layer
---@param object prowl.tiled.Object
---@return prowl.editors.Placer
local function tile_object_placer(map, layer, object)
  local place, tile = object.place, assert(object.tile)
  local own_width, own_height = picture_size(map, tile)
  local width, height = data.number(place, object.source, "width", 0), data.number(place, object.source, "height", 0)
  width, height = width == 0 and own_width or width, height == 0 and own_height or height
  local alignment = data.text(tile.place, tile.tileset, "objectalignment", "unspecified")
  if alignment == "unspecified" then alignment = map.layout.orientation == "isometric" and "bottom" or "bottomleft" end
  local left = width * (alignment:find "left" and 0 or alignment:find "right" and 1 or 0.5)
  local top = height * (alignment:find "top" and 0 or alignment:find "bottom" and 1 or 0.5)
  local in_box, in_map =
    picture_placer(map, tile, width, height), object_placer(place, object.source, map.layout, layer, true)
  return function(u, v)
    local x, y = in_box(u, v)
    return in_map(x - left, y - top)
  end
end

---@param map prowl.tiled.Map
---@param layer prowl.tiled.Layer
---@param object prowl.tiled.Object
---@return number[] outline
---@return string kind as a named shape has it
function outlines.of_object(map, layer, object)
  local source, kind = object.source, "rectangle"
  local outline
  if object.tile then
    local width, height = picture_size(map, object.tile)
    outline = Level.place_outline({ 0, 0, width, 0, width, height, 0, height }, tile_object_placer(map, layer, object))
  else
    local is_text = source.text ~= nil or source.shape == "text"
    outline, kind = own_outline(object.place, source)
    outline = Level.place_outline(outline, object_placer(object.place, source, map.layout, layer, is_text))
    local is_slanted = map.layout.orientation == "isometric" or map.layout.skew_x
    if is_slanted and not is_text and #outline > 4 and kind ~= "polyline" then kind = "polygon" end
  end
  local is_upright = data.number(object.place, source, "rotation", 0) % 90 == 0
  return outline, kind == "rectangle" and not is_upright and "polygon" or kind
end

---The collision shapes of a tile object.
---@param map prowl.tiled.Map
---@param layer prowl.tiled.Layer
---@param object prowl.tiled.Object
---@return prowl.tiled.Outline[]
function outlines.of_tile_object(map, layer, object)
  return collision_shapes(map, object.tile, tile_object_placer(map, layer, object))
end

---Outlines whose union is the whole map. An infinite map without tiles spans its objects.
---@param map prowl.tiled.Map
---@param layers prowl.tiled.Layer[]
---@return number[][] outlines
---@return prowl.tiled.Block? block
function outlines.of_ground(map, layers)
  local block, box = map:block(layers), nil
  if block and map.layout.stagger_axis and math.max(block.right - block.left, block.bottom - block.top) > MAX_SIDE then
    data.fail(map.place, "a side of a staggered or hexagonal map may have %d cells", MAX_SIDE)
  end
  if block then return map.layout:cover(block), block end
  for _, layer in ipairs(layers) do
    for object in data.each(layer.place, layer.source, "objects") do
      box = Level.enclose(box, (outlines.of_object(map, layer, map:object(layer, object))))
    end
  end
  return { box and Level.corners_of(box) }
end

return outlines
