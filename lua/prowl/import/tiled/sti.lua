-- A map that Simple Tiled Implementation has loaded, as the Lua export that it was made from. STI flattens groups, puts
-- tile tables in place of ids, sorts objects, and moves polygons' points to where it draws them.
local core = require "prowl.core"
local data = require "prowl.import.editors.data"

local copy = data.merged

---@param place string
---@param source table a layer or a chunk
---@return table
local function with_ids(place, source)
  local result, ids = copy(source), {}
  local columns, rows = data.count(place, source, "width"), data.count(place, source, "height")
  if columns * (rows + 0.0) > data.MAX_TILES then data.fail(place, "it has over %.0f tiles", data.MAX_TILES) end
  for row = 1, columns > 0 and rows or 0 do
    local tiles = data.table(place, data.table(place, source, "data"), row)
    for column = 1, columns do
      ids[#ids + 1] = type(tiles[column]) == "table" and tiles[column].gid or 0
    end
  end
  result.data = ids
  return result
end

---@param place string
---@param map table
---@param layer table
---@param source table
---@return table
local function with_own_points(place, map, layer, source)
  local object, key = copy(source), source.polygon and "polygon" or "polyline"
  object.ellipse = nil -- STI's corners; `shape` says what it is
  if not source[key] then return object end
  local x = data.number(place, layer, "x", 0) + data.number(place, source, "x", 0)
  local y = data.number(place, layer, "y", 0) + data.number(place, source, "y", 0)
  local aspect = map.orientation == "isometric"
    and data.size(place, map, "tilewidth") / data.size(place, map, "tileheight")
  if aspect then
    x, y = (x - y) * aspect / 2 + data.count(place, map, "width") * map.tilewidth / 2, (x + y) / 2
  end
  local cosine, sine = core.math.direction(data.number(place, source, "rotation", 0) % 360 / 180 * math.pi)
  object[key] = {}
  for point in data.each(place, source, key) do
    local u, v = data.number(place, point, "x") - x, data.number(place, point, "y") - y
    u, v = u * cosine + v * sine, v * cosine - u * sine
    table.insert(object[key], aspect and { x = v + u / aspect, y = v - u / aspect } or { x = u, y = v })
  end
  return object
end

---@param place string
---@param map table
---@param source table
---@return table
local function plain_layer(place, map, source)
  local layer = source.type == "tilelayer" and not source.chunks and with_ids(place, source) or copy(source)
  layer.aliases = {}
  for name in data.text(place, source, "name", ""):gmatch "[^.]+" do -- STI calls it "group.layer"
    table.insert(layer.aliases, name)
  end
  layer.chunks, layer.objects = source.chunks and {}, source.objects and {}
  for chunk in data.each(place, source, "chunks") do
    table.insert(layer.chunks, with_ids(place, chunk))
  end
  for object in data.each(place, source, "objects") do
    object = with_own_points(place, map, source, object)
    object.id = data.number(place, object, "id")
    table.insert(layer.objects, object)
  end
  table.sort(layer.objects or {}, function(a, b) return a.id < b.id end)
  return layer
end

---@param place string
---@param map table
---@return table map the same table, unless STI has loaded it
return function(place, map)
  if rawget(map, "tileInstances") == nil then return map end
  local root = copy(map)
  root.layers = {}
  for layer in data.each(place, map, "layers") do
    if layer.type ~= "customlayer" then table.insert(root.layers, plain_layer(place, map, layer)) end
  end
  root.shift = { x = data.number(place, map, "offsetx", 0), y = data.number(place, map, "offsety", 0) }
  if map.orientation == "isometric" then -- STI centres the top corner by the width, where Tiled uses the height
    local excess = data.count(place, map, "width") - data.count(place, map, "height")
    root.shift.x = root.shift.x + excess * data.size(place, map, "tilewidth") / 2
  end
  return root
end
