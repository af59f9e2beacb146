-- From an LDtk project's layers to a level, or to named shapes.
local Level = require "prowl.import.editors.level"
local data = require "prowl.import.editors.data"
local new_roles = require "prowl.import.editors.roles"

local layers = {}

---@class prowl.ldtk.Layer
---@field place string
---@field name string
---@field source table
---@field level string
---@field x number
---@field y number
---@field size number of its cells

---From the bottom up, where the file has them top first.
---@param project prowl.ldtk.Project
---@return prowl.ldtk.Layer[]
local function list_layers(project)
  local list = {}
  for _, level in ipairs(project.levels) do
    local sources = data.table(level.place, level.source, "layerInstances")
    for i = #sources, 1, -1 do
      local source = data.table(level.place, sources, i)
      local name = data.text(level.place, source, "__identifier")
      local place = ('%s: layer "%s"'):format(level.place, name:sub(1, 60))
      local layer = { place = place, name = name, source = source, level = level.name }
      layer.x = level.x + data.number(place, source, "__pxTotalOffsetX", 0) + 0.0
      layer.y = level.y + data.number(place, source, "__pxTotalOffsetY", 0) + 0.0
      layer.size = data.size(place, source, "__gridSize") + 0.0
      list[#list + 1] = layer
    end
  end
  return list
end

---@param place string
---@param owner table
---@param key string
---@param uid any
---@return table
local function find(place, owner, key, uid)
  for definition in data.each(place, owner, key) do
    if definition.uid == uid then return definition end
  end
  return {}
end

---@param place string
---@param owner table
---@param key string
---@return number x
---@return number y
local function pair(place, owner, key)
  local list = data.table(place, owner, key, key == "__pivot" and { 0, 0 } or nil)
  if type(list[1]) ~= "number" or type(list[2]) ~= "number" then data.fail(place, "'%s' must be two numbers", key) end
  return data.number(place, list, 1), data.number(place, list, 2)
end

---@param level prowl.editors.Level
---@param layer prowl.ldtk.Layer
---@param role prowl.editors.Role
---@param definition table
---@param names string[] to add the values' names to
local function read_values(level, layer, role, definition, names)
  local place, roles = layer.place, {}
  for value in data.each(place, definition, "intGridValues") do
    local number, name = data.count(place, value, "value"), data.text(place, value, "identifier", "")
    local group = data.text(place, find(place, definition, "intGridValuesGroups", value.groupUid), "identifier", "")
    roles[number] = level.roles:of(role, { number, name, group })
    names[#names + 1] = name ~= "" and name or ("%.0f"):format(number)
  end
  local values = data.table(place, layer.source, "intGridCsv")
  local cells = { vertex = function(column, row) return layer.x + column * layer.size, layer.y + row * layer.size end }
  cells.columns, cells.rows = data.count(place, layer.source, "__cWid"), data.count(place, layer.source, "__cHei")
  if #values ~= cells.columns * (cells.rows + 0.0) then
    data.fail(place, "it has %d values, not %.0f by %.0f", #values, cells.columns, cells.rows)
  end
  level:add_cells(cells, function(position)
    local value = values[position]
    if value == 0 then return nil end
    if not roles[value] then
      value = data.number(place, values, position)
      roles[value] = level.roles:of(role, { value })
    end
    return roles[value]
  end)
end

---A tile answers to the enum values that it is tagged with.
---@param level prowl.editors.Level
---@param layer prowl.ldtk.Layer
---@param role prowl.editors.Role
---@param tileset table
---@param definition table the layer's
local function read_tiles(level, layer, role, tileset, definition)
  local place, roles = layer.place, {}
  local size = math.max(data.size(place, tileset, "tileGridSize", layer.size), layer.size)
  local left = layer.x + data.number(place, definition, "tilePivotX", 0) * (layer.size - size)
  local top = layer.y + data.number(place, definition, "tilePivotY", 0) * (layer.size - size)
  for tag in data.each(place, tileset, "enumTags") do
    local ids, keys = data.table(place, tag, "tileIds"), { data.text(place, tag, "enumValueId") }
    for i = 1, #ids do
      local id = data.number(place, ids, i)
      roles[id] = level.roles:of(roles[id] or role, keys)
    end
  end
  for _, key in ipairs { "gridTiles", "autoLayerTiles" } do
    for tile in data.each(place, layer.source, key) do
      -- On an IntGrid layer the values say where the layer is, and tiles only dress them.
      local own = roles[tile.t]
      if layer.source.__type ~= "IntGrid" or (own and own ~= role) then
        local x, y = pair(place, tile, "px")
        x, y = left + x, top + y
        level:add(Level.corners_of { left = x, top = y, right = x + size, bottom = y + size }, own or role)
      end
    end
  end
end

---@param layer prowl.ldtk.Layer
---@param entity table
---@return number[] outline
---@return number x its pivot
---@return number y
local function entity_outline(layer, entity)
  local place = layer.place
  local x, y = pair(place, entity, "px")
  local across, down = pair(place, entity, "__pivot")
  local width, height = data.size(place, entity, "width", layer.size), data.size(place, entity, "height", layer.size)
  x, y = layer.x + x, layer.y + y
  local left, top = x - across * width, y - down * height
  return Level.corners_of { left = left, top = top, right = left + width, bottom = top + height }, x, y
end

---Fields by name. A point becomes the centre of its cell, and a list of points a route.
---@param layer prowl.ldtk.Layer
---@param entity table
---@param placer prowl.editors.Placer
---@return table
local function entity_fields(layer, entity, placer)
  local place, fields = layer.place, {}
  local function point(cell)
    local column, row = data.number(place, cell, "cx"), data.number(place, cell, "cy")
    return { placer(layer.x + (column + 0.5) * layer.size, layer.y + (row + 0.5) * layer.size) }
  end
  for field in data.each(place, entity, "fieldInstances") do
    local value = field.__value
    if field.__type == "Point" and type(value) == "table" then
      value = point(value)
    elseif field.__type == "Array<Point>" and type(value) == "table" then
      local route = {}
      for i = 1, #value do
        if type(value[i]) == "table" then route[#route + 1] = point(value[i]) end
      end
      value = route
    end
    fields[data.text(place, field, "__identifier")] = value
  end
  return fields
end

---@param project prowl.ldtk.Project
---@param options table
---@return prowl.editors.Level
function layers.level(project, options)
  local level = Level.new(project.place, new_roles(options))
  local placer = Level.placer(project.place, {}, 0)
  local names, values, size, blocking_size = {}, {}, nil, nil
  -- An option may name a kind of entity that this level happens not to have.
  for entity in data.each(project.place, project.definitions, "entities") do
    local keys = data.texts(project.place, entity, "tags")
    keys[#keys + 1] = data.text(project.place, entity, "identifier", "")
    level.roles:know(keys)
  end
  for _, layer in ipairs(list_layers(project)) do
    local place, source, before = layer.place, layer.source, #level.pieces
    local role = level.roles:of(level.roles.none, { layer.name })
    names[#names + 1] = layer.name
    local definition = find(place, project.definitions, "layers", source.layerDefUid)
    if source.__type == "IntGrid" then read_values(level, layer, role, definition, values) end
    read_tiles(level, layer, role, find(place, project.definitions, "tilesets", source.__tilesetDefUid), definition)
    size = math.min(size or layer.size, layer.size)
    if #level.pieces > before then blocking_size = math.min(blocking_size or layer.size, layer.size) end
    for entity in data.each(place, source, "entityInstances") do
      local keys = data.texts(place, entity, "__tags")
      keys[#keys + 1] = data.text(place, entity, "__identifier")
      local fields = entity_fields(layer, entity, placer)
      if not (options.is_placed and options.is_placed { class = keys[#keys], tags = keys, properties = fields }) then
        level:add(entity_outline(layer, entity), level.roles:of(role, keys, fields, true))
      end
    end
  end
  local found = "Layers: " .. data.list(names) .. (#values > 0 and ". IntGrid values: " .. data.list(values) or "")
  level:check(options, #project.levels == 1 and project.levels[1].place or project.place, found)
  for i, part in ipairs(project.levels) do
    level.grounds[i] =
      Level.corners_of { left = part.x, top = part.y, right = part.x + part.width, bottom = part.y + part.height }
  end
  size = blocking_size or size or project.grid_size
  level.tile_width, level.tile_height, level.height = size, size, project.height
  return level
end

---@param project prowl.ldtk.Project
---@param options table
---@return prowl.NamedShape[]
function layers.entities(project, options)
  local shapes, placer = {}, Level.placer(project.place, options, project.height)
  for _, layer in ipairs(list_layers(project)) do
    for entity in data.each(layer.place, layer.source, "entityInstances") do
      local outline, x, y = entity_outline(layer, entity)
      local shape = Level.named_shape("rectangle", Level.place_outline(outline, placer), options)
      local fields = entity_fields(layer, entity, placer)
      local name = fields.name or fields.Name
      shape.class, shape.tags =
        data.text(layer.place, entity, "__identifier"), data.texts(layer.place, entity, "__tags")
      shape.name, shape.id = type(name) == "string" and name or shape.class, entity.iid
      shape.layer, shape.level, shape.pivot = layer.name, layer.level, { placer(x, y) }
      shape.properties, shape.see_through = fields, fields.see_through == true or nil
      shapes[#shapes + 1] = shape
    end
  end
  return shapes
end

return layers
