-- A Tiled map's objects, as named shapes in the game's units.
local Level = require "prowl.import.editors.level"
local core = require "prowl.core"
local data = require "prowl.import.editors.data"
local outlines = require "prowl.import.tiled.outlines"

---@param map prowl.tiled.Map
---@param layer prowl.tiled.Layer
---@param object prowl.tiled.Object
---@param placer prowl.editors.Placer
---@param options table
---@return prowl.NamedShape
local function named_shape(map, layer, object, placer, options)
  local outline, kind = outlines.of_object(map, layer, object)
  local shape = Level.named_shape(kind, Level.place_outline(outline, placer), options)
  if kind == "circle" then shape.radius = math.abs(object.source.width) / 2 * (options.scale or 1) end
  shape.name, shape.class, shape.id, shape.layer = object.name, object.class, object.source.id, layer.name
  shape.properties, shape.see_through = object.properties, object.properties.see_through == true or nil
  shape.tile = object.tile and object.tile.id
  local x, y = core.math.direction(data.number(object.place, object.source, "rotation", 0) % 360 / 180 * math.pi)
  shape.heading = core.math.heading(x, options.flip_y and -y or y)
  return shape
end

---@param layer prowl.tiled.Layer
---@param name string
---@return boolean
local function is_called(layer, name)
  for i = 1, #layer.names - 1 do
    if data.fold(layer.names[i]) == data.fold(name) then return true end
  end
  return false
end

---@param map prowl.tiled.Map
---@param name string? of a layer or a group
---@param options table
---@return prowl.NamedShape[]
return function(map, name, options)
  local layers, shapes, chosen, names, box = map:layers(), {}, {}, {}, nil
  for _, ground in ipairs(options.flip_y and outlines.of_ground(map, layers) or {}) do
    box = Level.enclose(box, ground)
  end
  local placer = Level.placer(map.place, options, options.bottom or box and box.bottom or 0)
  for _, layer in ipairs(layers) do
    local may_hold = layer.source.objects or layer.source.layers
    if may_hold then names[#names + 1] = layer.name end
    if not name or (may_hold and is_called(layer, name)) or chosen[layer.parent] then
      chosen[layer] = true
      for object in data.each(layer.place, layer.source, "objects") do
        shapes[#shapes + 1] = named_shape(map, layer, map:object(layer, object), placer, options)
      end
    end
  end
  if name and not next(chosen) then
    data.fail(map.place, 'it has no object layer "%s". Object layers and groups: %s', name, data.list(names))
  end
  return shapes
end
