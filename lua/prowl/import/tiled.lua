-- Maps from the Tiled editor, as JSON or as its Lua export.
local Level = require "prowl.import.editors.level"
local Map = require "prowl.import.tiled.map"
local check = require "prowl.check"
local check_options = require "prowl.import.editors.options"
local data = require "prowl.import.editors.data"
local outlines = require "prowl.import.tiled.outlines"
local raster = require "prowl.import.editors.raster"
local read_level = require "prowl.import.tiled.level"

local tiled = {}

---Also known as prowl.zone.from_tiled.
---@param map string|table a path, or a loaded map
---@param options? prowl.LevelZoneOptions
---@param ... nil
---@return prowl.Zone? zone
---@return string? message
function tiled.zone(map, options, ...)
  local checked = check_options("prowl.zone.from_tiled", map, options, "zone", "tilesets")
  check.no_surplus("prowl.zone.from_tiled", ...)
  return data.guard(function() return read_level(map, checked):zone(checked) end)
end

---Also known as prowl.grid.from_tiled.
---@param map string|table a path, or a loaded map
---@param options? prowl.LevelGridOptions
---@param ... nil
---@return prowl.Grid? grid
---@return string? message
function tiled.grid(map, options, ...)
  local checked = check_options("prowl.grid.from_tiled", map, options, "grid", "tilesets")
  check.no_surplus("prowl.grid.from_tiled", ...)
  return data.guard(function() return raster(read_level(map, checked), checked) end)
end

---@param map prowl.tiled.Map
---@param layer prowl.tiled.Layer
---@param object prowl.tiled.Object
---@param options table
---@return prowl.NamedShape
local function named_shape(map, layer, object, options)
  local outline, kind = outlines.of_object(map, layer, object)
  local shape =
    Level.named_shape(kind, Level.place_outline(outline, Level.placer(map.place, options, map.height)), options)
  if kind == "circle" then shape.radius = math.abs(object.source.width) / 2 * (options.scale or 1) end
  shape.name, shape.class, shape.id, shape.layer = object.name, object.class, object.source.id, layer.name
  shape.properties, shape.see_through = object.properties, object.properties.see_through == true or nil
  shape.tile = object.tile and object.tile.id
  return shape
end

---@param map prowl.tiled.Map
---@param name string?
---@param options table
---@return prowl.NamedShape[]
local function list_objects(map, name, options)
  local shapes, chosen, names = {}, {}, {}
  for _, layer in ipairs(map:layers()) do
    if layer.source.objects or layer.source.layers then names[#names + 1] = layer.name end
    local is_named = (layer.source.objects or layer.source.layers) and data.fold(layer.name) == data.fold(name or "")
    if not name or is_named or chosen[layer.parent] then
      chosen[layer] = true
      for object in data.each(layer.place, layer.source, "objects") do
        shapes[#shapes + 1] = named_shape(map, layer, map:object(layer, object), options)
      end
    end
  end
  if name and not next(chosen) then
    data.fail(map.place, 'it has no object layer "%s". Object layers and groups: %s', name, data.list(names))
  end
  return shapes
end

---The objects of a layer or a group, or of the whole map, in the order of the file.
---@param map string|table a path, or a loaded map
---@param layer? string
---@param options? prowl.PlacingOptions
---@param ... nil
---@return prowl.NamedShape[]? objects
---@return string? message
function tiled.objects(map, layer, options, ...)
  local checked = check_options("prowl.tiled.objects", map, options, "shapes", "tilesets")
  check.that("prowl.tiled.objects", "layer", layer, layer == nil or type(layer) == "string", "a layer's name, or nil")
  check.no_surplus("prowl.tiled.objects", ...)
  return data.guard(function() return list_objects(Map.open(map, checked), layer, checked) end)
end

return tiled
