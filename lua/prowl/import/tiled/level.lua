-- From a Tiled map to a level. A role passes from a group to its layers, and from a layer to its tiles and objects.
local Level = require "prowl.import.editors.level"
local Map = require "prowl.import.tiled.map"
local data = require "prowl.import.editors.data"
local new_roles = require "prowl.import.editors.roles"
local outlines = require "prowl.import.tiled.outlines"

local MAX_TILES_IN_ALL = 2 ^ 26

---@class prowl.tiled.Reader
---@field map prowl.tiled.Map
---@field level prowl.editors.Level
---@field used? prowl.editors.Box round the tiles of an infinite map
---@field objects? prowl.editors.Box round its objects
---@field classes string[] of tiles and objects, for a message

---A tile with collision shapes answers to the name "collision".
---@param reader prowl.tiled.Reader
---@param tile prowl.tiled.Tile
---@param parent prowl.editors.Role
---@param shapes prowl.tiled.Outline[]
---@return prowl.editors.Role
local function tile_role(reader, tile, parent, shapes)
  local class = Map.class(tile.place, tile.source)
  if class ~= "" then table.insert(reader.classes, class) end
  return reader.level.roles:of(parent, { tile.id, class, #shapes > 0 and "collision" or nil }, tile.properties)
end

---What is left for the cell when collision shapes do the blocking.
---@param roles prowl.editors.Roles
---@param role prowl.editors.Role
---@return prowl.editors.Role
local function ground_role(roles, role)
  return roles:of({ walkable = role.walkable, area = role.area, cost = role.cost }, {})
end

---@param shapes prowl.tiled.Outline[]
---@param map prowl.tiled.Map
---@return boolean
local function fills_cell(shapes, map)
  local shape = shapes[1]
  if #shapes ~= 1 or #shape ~= 8 or shape.is_line then return false end
  for i = 1, 8, 2 do
    local x, y, next_x, next_y = shape[i], shape[i + 1], shape[i + 2] or shape[1], shape[i + 3] or shape[2]
    local is_corner = (x == 0 or x == map.tile_width) and (y == 0 or y == map.tile_height)
    if not is_corner or (x == next_x) == (y == next_y) then return false end
  end
  return shape[1] ~= shape[5] and shape[2] ~= shape[6] and shape[3] ~= shape[7]
end

---@class prowl.tiled.Meaning
---@field cell? prowl.editors.Role nil where the cell is empty
---@field role? prowl.editors.Role of the shapes
---@field shapes? prowl.tiled.Outline[]

---@param reader prowl.tiled.Reader
---@param layer prowl.tiled.Layer
---@param layer_role prowl.editors.Role
---@param id any
---@return prowl.tiled.Meaning
local function meaning_of(reader, layer, layer_role, id)
  local tile = reader.map:tile(layer.place, id)
  if not tile then return {} end
  local shapes = outlines.of_cell(reader.map, tile)
  local role = tile_role(reader, tile, layer_role, shapes)
  if #shapes == 0 or not (role.solid or role.see_through) or fills_cell(shapes, reader.map) then
    return { cell = role }
  end
  return { cell = ground_role(reader.level.roles, role), role = role, shapes = shapes }
end

---A finite layer of tiles is its own chunk.
---@param layer prowl.tiled.Layer
---@return fun(): table?
local function chunks_of(layer)
  local source = layer.source
  local has_tiles = source.type == "tilelayer" or source.data
  return data.each(
    layer.place,
    has_tiles and (source.chunks ~= nil and source or { chunks = { source } }) or {},
    "chunks"
  )
end

---Refuses a map of too many tiles before any is unpacked.
---@param map prowl.tiled.Map
---@param layers prowl.tiled.Layer[]
local function count_tiles(map, layers)
  local tiles = 0.0
  for _, layer in ipairs(layers) do
    for chunk in chunks_of(layer) do
      local columns, rows = Map.chunk_size(layer, chunk)
      tiles = tiles + columns * rows
    end
  end
  if tiles > MAX_TILES_IN_ALL then data.fail(map.place, "it has over %.0f tiles in all", MAX_TILES_IN_ALL) end
end

---@param reader prowl.tiled.Reader
---@param layer prowl.tiled.Layer
---@param role prowl.editors.Role
local function read_tiles(reader, layer, role)
  local level, width, height = reader.level, reader.map.tile_width, reader.map.tile_height
  local meanings, is_infinite = {}, layer.source.chunks ~= nil
  local pieces_before = #level.pieces
  for chunk in chunks_of(layer) do
    local ids, columns, rows = Map.tile_ids(layer, chunk)
    local cells = { width = width, height = height, columns = columns, rows = rows }
    cells.x = layer.x + (is_infinite and data.number(layer.place, chunk, "x") + 0.0 or 0) * width
    cells.y = layer.y + (is_infinite and data.number(layer.place, chunk, "y") + 0.0 or 0) * height
    level:add_cells(cells, function(position, x, y)
      local id = ids[position]
      local meaning = meanings[id]
      if not meaning then
        meaning = meaning_of(reader, layer, role, id)
        meanings[id] = meaning
      end
      for i = 1, meaning.shapes and #meaning.shapes or 0 do
        local shape = meaning.shapes[i]
        level:add(Level.place_outline(shape, function(u, v) return x + u, y + v end), meaning.role, shape.is_line)
      end
      if is_infinite and meaning.cell then reader.used = Level.enclose(reader.used, { x, y, x + width, y + height }) end
      return meaning.cell
    end)
  end
  if is_infinite and pieces_before == 0 and #level.pieces > 0 then
    level.lattice_x, level.lattice_y = layer.x, layer.y
  end
end

---@param reader prowl.tiled.Reader
---@param layer prowl.tiled.Layer
---@param role prowl.editors.Role
---@param object prowl.tiled.Object
local function read_object(reader, layer, role, object)
  local level = reader.level
  local outline, kind = outlines.of_object(reader.map, layer, object)
  local shapes = object.tile and outlines.of_tile_object(reader.map, layer, object) or {}
  if object.tile then role = tile_role(reader, object.tile, role, shapes) end
  role = level.roles:of(role, { object.name, object.class }, object.properties, true)
  if object.class ~= "" then table.insert(reader.classes, object.class) end
  reader.objects = Level.enclose(reader.objects, outline)
  if #shapes > 0 and (role.solid or role.see_through) then
    for _, shape in ipairs(shapes) do
      level:add(shape, role, shape.is_line)
    end
    role = ground_role(level.roles, role)
  end
  local is_label = object.source.text or object.source.shape == "text"
  if not is_label then level:add(outline, role, kind == "polyline") end
end

---@param reader prowl.tiled.Reader
---@return prowl.editors.Box
local function ground_of(reader)
  local map = reader.map
  if map.root.infinite ~= true then
    local right = (data.count(map.place, map.root, "width") + 0.0) * map.tile_width
    return { left = 0, top = 0, right = right, bottom = map.height }
  end
  return reader.used or reader.objects or data.fail(map.place, "this infinite map has no tiles and no objects")
end

---@param source string|table
---@param options table
---@return prowl.editors.Level
return function(source, options)
  local map = Map.open(source, options)
  local level = Level.new(map.place, new_roles(options))
  level.tile_width, level.tile_height, level.height = map.tile_width, map.tile_height, map.height
  local reader, roles, names = { map = map, level = level, classes = {} }, {}, {}
  local layers = map:layers()
  count_tiles(map, layers)
  for _, layer in ipairs(layers) do
    local keys = { layer.name, data.text(layer.place, layer.source, "class", "") }
    local is_picture = layer.source.type == "imagelayer"
    local parent = roles[layer.parent] or level.roles.none
    roles[layer] = is_picture and parent or level.roles:of(parent, keys, Map.properties(layer.place, layer.source))
    names[#names + 1] = layer.name
    read_tiles(reader, layer, roles[layer])
    for object in data.each(layer.place, layer.source, "objects") do
      read_object(reader, layer, roles[layer], map:object(layer, object))
    end
  end
  level.roles:know(map:tile_classes())
  local classes = #reader.classes > 0 and ". Classes: " .. data.list(reader.classes) or ""
  level.roles:check(map.place, "Layers: " .. data.list(names) .. classes)
  level.boxes[1] = ground_of(reader)
  return level
end
