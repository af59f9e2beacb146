-- From a Tiled map to a level. A role passes from a group to its layers, and from a layer to its tiles and objects.
local Level = require "prowl.import.editors.level"
local Map = require "prowl.import.tiled.map"
local data = require "prowl.import.editors.data"
local new_roles = require "prowl.import.editors.roles"
local outlines = require "prowl.import.tiled.outlines"

---@class prowl.tiled.Reader
---@field map prowl.tiled.Map
---@field level prowl.editors.Level
---@field block? prowl.tiled.Block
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
  if map.layout.orientation ~= "orthogonal" or #shapes ~= 1 or #shape ~= 8 or shape.is_line then return false end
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

---@param reader prowl.tiled.Reader
---@param layer prowl.tiled.Layer
---@param role prowl.editors.Role
local function read_tiles(reader, layer, role)
  local level, layout, meanings = reader.level, reader.map.layout, {}
  local is_on_lattice = reader.block and layer.x == reader.block.x and layer.y == reader.block.y
  for chunk in Map.chunks(layer) do
    local ids, columns, rows = Map.tile_ids(layer, chunk)
    local left, top = Map.chunk_start(layer, chunk)
    local function vertex(column, row)
      local x, y = layout:vertex(left + column, top + row)
      return layer.x + x, layer.y + y
    end
    level:add_cells({ columns = columns, rows = rows, vertex = vertex }, function(position, column, row)
      local id = ids[position]
      local meaning = meanings[id]
      if not meaning then
        meaning = meaning_of(reader, layer, role, id)
        meanings[id] = meaning
      end
      if meaning.shapes then
        local x, y = layout:corner(left + column, top + row)
        local function placer(u, v) return layer.x + x + u, layer.y + y + v end
        for _, shape in ipairs(meaning.shapes) do
          level:add(Level.place_outline(shape, placer), meaning.role, shape.is_line)
        end
      end
      if not (layout.stagger_axis and meaning.cell and meaning.cell ~= level.roles.none) then return meaning.cell end
      local cell = layout:outline(left + column, top + row, layer.x, layer.y) --[[@as prowl.editors.Piece]]
      if is_on_lattice then
        cell.column, cell.row = left + column, top + row
      end
      level:add(cell, meaning.cell)
    end)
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
  if #shapes > 0 and (role.solid or role.see_through) then
    for _, shape in ipairs(shapes) do
      level:add(shape, role, shape.is_line)
    end
    role = ground_role(level.roles, role)
  end
  local is_label = object.source.text or object.source.shape == "text"
  if not is_label then level:add(outline, role, kind == "polyline") end
end

---@param map prowl.tiled.Map
---@param options table
---@return prowl.editors.Level
return function(map, options)
  local level, layers = Level.new(map.place, new_roles(options)), map:layers()
  local reader, roles, names = { map = map, level = level, classes = {} }, {}, {}
  level.grounds, reader.block = outlines.of_ground(map, layers)
  if #level.grounds == 0 then data.fail(map.place, "this infinite map has no tiles and no objects") end
  level.tile_width, level.tile_height, level.height =
    map.tile_width, map.tile_height, options.bottom or level:bounds().bottom
  if reader.block then
    level.lattice_x, level.lattice_y = reader.block.x, reader.block.y
    if map.layout.orientation ~= "orthogonal" then
      level.layout, level.block = map.layout, reader.block
    end
  end
  for _, layer in ipairs(layers) do
    local is_picture = layer.source.type == "imagelayer"
    local parent = roles[layer.parent] or level.roles.none
    roles[layer] = is_picture and parent
      or level.roles:of(parent, layer.names, Map.properties(layer.place, layer.source))
    names[#names + 1] = layer.name
    read_tiles(reader, layer, roles[layer])
    for given in data.each(layer.place, layer.source, "objects") do
      local object = map:object(layer, given)
      if not (options.is_placed and options.is_placed(object)) then read_object(reader, layer, roles[layer], object) end
    end
  end
  level.roles:know(map:tile_classes())
  local classes = #reader.classes > 0 and ". Classes: " .. data.list(reader.classes) or ""
  local note = map:may_lack_classes()
  level:check(options, map.place, "Layers: " .. data.list(names) .. classes .. (note and ". " .. note or ""))
  return level
end
