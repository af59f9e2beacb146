-- A Tiled map in any of its forms: its layers, and the tilesets and templates that it names, which are read when they
-- are first needed. The user's tables are never changed.
local Layout = require "prowl.import.tiled.layout"
local Level = require "prowl.import.editors.level"
local data = require "prowl.import.editors.data"
local files = require "prowl.files"
local from_sti = require "prowl.import.tiled.sti"
local from_xml = require "prowl.import.tiled.xml"

---@class prowl.tiled.Map
---@field place string
---@field root table
---@field layout prowl.tiled.Layout
---@field tile_width number
---@field tile_height number
---@field x number where all of it is moved to
---@field y number
---@field private path string beside which its other files are
---@field private reads_tilesets boolean
---@field private tilesets table<table, prowl.tiled.Tileset>
---@field private has_classless? boolean
---@field private templates table<string, table>
local Map = {}
Map.__index = Map

local MAX_DEPTH, MAX_LAYERS, MAX_TILES, MAX_TILES_IN_ALL = 100, 65536, data.MAX_TILES, 2 ^ 26
local ID_RANGE = 0x10000000 -- above a global tile id are its flags

---@param content table
---@return boolean
function Map.is_world(content) return content.layers == nil and (content.maps or content.patterns) ~= nil end

---@param source string|table
---@param options table
---@return prowl.tiled.Map
function Map.open(source, options)
  local opened = data.opened(source, options, "the Tiled map")
  local place, path, root = opened.place, opened.path, opened.content
  root = from_sti(place, from_xml(place, root))
  if root.jsonVersion or root.layerInstances then data.fail(place, "this is an LDtk file; use from_ldtk") end
  if Map.is_world(root) then
    data.fail(place, "this is a world of maps; make a zone or a level of it, or read one of its maps")
  end
  if root.layers == nil then data.fail(place, "this is not a Tiled map: it has no 'layers'") end
  local map =
    { place = place, path = path, root = root, tilesets = {}, templates = {}, layout = Layout.new(place, root) }
  map.reads_tilesets = options.tilesets ~= false
  map.tile_width, map.tile_height = root.tilewidth, root.tileheight
  local shift = options.shift or data.table(place, root, "shift", {})
  map.x, map.y = data.number(place, shift, "x", 0) + 0.0, data.number(place, shift, "y", 0) + 0.0
  return setmetatable(map, Map)
end

---Properties by name. JSON lists them, except before Tiled 1.2.
---@param place string
---@param owner table
---@param into? table
---@return table
function Map.properties(place, owner, into)
  local properties, given = into or {}, data.table(place, owner, "properties", {})
  for property in data.each(place, owner, "properties") do
    properties[data.text(place, property, "name")] = property.value
  end
  for name, value in pairs(#given == 0 and given or {}) do
    properties[name] = value
  end
  return properties
end

---An object's or a tile's class is its `type`, except in Tiled 1.9.
---@param place string
---@param owner table
---@return string
function Map.class(place, owner)
  local class = data.text(place, owner, "class", "")
  return class ~= "" and class or data.text(place, owner, "type", "")
end

---@class prowl.tiled.Layer
---@field place string
---@field source table
---@field name string
---@field names string[] its name, its class and any others that it answers to
---@field parent? prowl.tiled.Layer
---@field x number its offset, with those of its groups
---@field y number

---Every layer, from the bottom up, each group ahead of what it holds.
---@return prowl.tiled.Layer[]
function Map:layers()
  local layers = {}
  local function visit(group, parent, depth)
    if depth > MAX_DEPTH then data.fail(self.place, "groups are nested over %d deep", MAX_DEPTH) end
    for source in data.each(self.place, group, "layers") do
      if #layers == MAX_LAYERS then data.fail(self.place, "it has over %d layers", MAX_LAYERS) end
      local name = data.text(self.place, source, "name", "")
      local place = ('%s: layer "%s"'):format(self.place, name:sub(1, 60))
      local layer = { place = place, source = source, name = name, parent = parent }
      layer.x = data.number(place, source, "offsetx", 0) + (parent and parent.x or self.x)
      layer.y = data.number(place, source, "offsety", 0) + (parent and parent.y or self.y)
      layer.names = data.texts(place, source, "aliases")
      table.insert(layer.names, name)
      table.insert(layer.names, data.text(place, source, "class", ""))
      layers[#layers + 1] = layer
      visit(source, layer, depth + 1)
    end
  end
  visit(self.root, nil, 0)
  local tiles = 0.0 -- too many are refused before any is unpacked
  for _, layer in ipairs(layers) do
    for chunk in Map.chunks(layer) do
      local columns, rows = Map.chunk_size(layer, chunk)
      tiles = tiles + columns * rows
    end
  end
  if tiles > MAX_TILES_IN_ALL then data.fail(self.place, "it has over %.0f tiles in all", MAX_TILES_IN_ALL) end
  return layers
end

---A finite layer of tiles is its own chunk.
---@param layer prowl.tiled.Layer
---@return fun(): table?
function Map.chunks(layer)
  local source = layer.source
  local is_finite = source.chunks == nil and (source.type == "tilelayer" or source.data)
  return data.each(layer.place, is_finite and { chunks = { source } } or source, "chunks")
end

---@param layer prowl.tiled.Layer
---@param chunk table
---@return number column of its first cell
---@return number row
function Map.chunk_start(layer, chunk)
  if chunk == layer.source then return 0.0, 0.0 end
  return math.floor(data.number(layer.place, chunk, "x")) + 0.0, math.floor(data.number(layer.place, chunk, "y")) + 0.0
end

---@param layer prowl.tiled.Layer
---@param chunk table
---@return integer columns
---@return integer rows
function Map.chunk_size(layer, chunk)
  local columns, rows = data.count(layer.place, chunk, "width"), data.count(layer.place, chunk, "height")
  if columns * (rows + 0.0) > MAX_TILES then data.fail(layer.place, "it has over %.0f tiles", MAX_TILES) end
  return columns, rows
end

---The global tile ids of a layer, or of one of its chunks.
---@param layer prowl.tiled.Layer
---@param chunk table
---@return any[] ids
---@return integer columns
---@return integer rows
function Map.tile_ids(layer, chunk)
  local place, columns, rows = layer.place, Map.chunk_size(layer, chunk)
  if type(chunk.data) ~= "string" then
    local ids = data.table(place, chunk, "data")
    if #ids ~= columns * rows then data.fail(place, "it has %d tiles, not %.0f by %.0f", #ids, columns, rows) end
    return ids, columns, rows
  end
  local format = data.text(place, layer.source, "compression", "")
  if format == "" then
    format = layer.source.encoding == "csv" and "csv" or "base64"
  elseif format ~= "zlib" and format ~= "gzip" and format ~= "zstd" then
    data.fail(place, "%s compression is unknown; in Map Properties, set Tile Layer Format to CSV", format:sub(1, 40))
  end
  local ids, message = data.native(place).tiles(chunk.data, columns * rows, format)
  if not ids then data.fail(place, "%s", message) end
  return ids, columns, rows
end

---@param layer prowl.tiled.Layer
---@return prowl.editors.Box? box round the cells that have a tile
local function used_cells(layer)
  local box
  for chunk in Map.chunks(layer) do
    local ids, columns, rows = Map.tile_ids(layer, chunk)
    local left, top = Map.chunk_start(layer, chunk)
    for row = 0, columns > 0 and rows - 1 or -1 do
      local first, last
      for column = 1, columns do
        if ids[row * columns + column] ~= 0 then
          first, last = first or column - 1, column
        end
      end
      if first then box = Level.enclose(box, { left + first, top + row, left + last, top + row + 1 }) end
    end
  end
  return box
end

---The map's cells. An infinite map, which a Lua export marks only by its chunks, spans those that have tiles.
---@param layers prowl.tiled.Layer[]
---@return prowl.tiled.Block? block nil for an infinite map without tiles
function Map:block(layers)
  local is_infinite = self.root.infinite == true
  for _, layer in ipairs(layers) do
    is_infinite = is_infinite or layer.source.chunks ~= nil
  end
  if not is_infinite then
    local columns, rows = data.count(self.place, self.root, "width"), data.count(self.place, self.root, "height")
    return { left = 0.0, top = 0.0, right = columns + 0.0, bottom = rows + 0.0, x = self.x, y = self.y }
  end
  local block
  for _, layer in ipairs(layers) do
    local used = used_cells(layer)
    if used then
      block = Level.enclose(block, Level.corners_of(used)) --[[@as prowl.tiled.Block]]
      block.x, block.y = block.x or layer.x, block.y or layer.y
    end
  end
  return block
end

---@class prowl.tiled.Tileset
---@field place string
---@field source table
---@field tiles table<number, table> by their own ids

---A Lua export names both the tileset's own file and the one that it was exported to, and either may have shipped.
---@param path string
---@param entry table
---@param beside string
---@return table
function Map:load_tileset(path, entry, beside)
  local content, message = data.load(path)
  if not content and entry.exportfilename and type(entry.filename) == "string" then
    content = data.load(files.beside(beside, entry.filename))
  end
  if not content then
    local remedy = "put it there, or pass tilesets = false to do without its classes and collision shapes"
    return data.fail(self.place, "its tileset cannot be read: %s; %s", message, remedy)
  end
  content = from_xml(path, content)
  if content.layers or content.object then data.fail(self.place, "its tileset %s is not a tileset", path) end
  return content
end

---@param entry table in a map's or a template's list
---@param beside string
---@return prowl.tiled.Tileset
function Map:tileset(entry, beside)
  if self.tilesets[entry] then return self.tilesets[entry] end
  local place, source = self.place .. ": a tileset", entry
  -- A Lua export names the file of an embedded tileset too.
  local key = entry.source and "source" or entry.exportfilename and "exportfilename" or "filename"
  if entry[key] and not entry.tilewidth then
    local path = files.beside(beside, data.text(place, entry, key))
    -- The editor's own tiles for automapping are in no file.
    local is_read = self.reads_tilesets and not entry[key]:find "^:" and not entry[key]:find "^qrc:"
    place, source = path, is_read and self:load_tileset(path, entry, beside) or {}
  end
  local tileset = { place = place, source = source, tiles = {} }
  for tile in data.each(place, source, "tiles") do
    tileset.tiles[data.count(place, tile, "id")] = tile
  end
  -- Before Tiled 1.2, JSON has tiles and their properties in objects whose keys are the ids.
  for id, tile in pairs(data.table(place, source, "tiles", {})) do
    if type(id) == "string" and id:find "^%d+$" and type(tile) == "table" then tileset.tiles[tonumber(id)] = tile end
  end
  self.tilesets[entry] = tileset
  return tileset
end

---Of the tilesets read so far, in no order.
---@return string[]
function Map:tile_classes()
  local classes = {}
  for _, tileset in pairs(self.tilesets) do
    for _, tile in pairs(tileset.tiles) do
      local class = tile.class or tile.type
      if type(class) == "string" then classes[#classes + 1] = class end
    end
  end
  return classes
end

---A template numbers its tiles apart from the map, which has the same tileset.
---@param tileset prowl.tiled.Tileset
---@return integer
function Map:first_id(tileset)
  for entry in data.each(self.place, self.root, "tilesets") do
    local name = entry.source or entry.filename
    if type(name) == "string" and files.simplify(files.beside(self.path, name)) == files.simplify(tileset.place) then
      return data.count(self.place, entry, "firstgid")
    end
  end
  return ID_RANGE -- past any of the map's own
end

---@class prowl.tiled.Tile
---@field place string
---@field id integer global, without flags
---@field source table empty unless the tileset says something of this tile
---@field tileset table
---@field properties table
---@field flipped_across boolean
---@field flipped_down boolean
---@field flipped_diagonally boolean on a hexagonal map, turned by 60 degrees
---@field turned_120 boolean on a hexagonal map

---@param place string
---@param flagged_id any
---@param template? table whose tileset it is from
---@return prowl.tiled.Tile? tile nil for an empty cell
function Map:tile(place, flagged_id, template)
  if type(flagged_id) ~= "number" or not (flagged_id >= 0 and flagged_id < 2 ^ 32) or flagged_id % 1 ~= 0 then
    data.fail(place, "%s is not a tile id", tostring(flagged_id):sub(1, 40))
  end
  local id, flags = flagged_id % ID_RANGE, math.floor(flagged_id / ID_RANGE)
  if id == 0 then return nil end
  local found, first = nil, 0
  for entry in data.each(self.place, template or self.root, "tilesets") do
    local start = data.count(self.place .. ": a tileset", entry, "firstgid")
    if start <= id and start > first then
      found, first = entry, start
    end
  end
  local tileset = found and self:tileset(found, template and template.path or self.path)
    or { place = place, source = {}, tiles = {} }
  local source = tileset.tiles[id - first] or {}
  local old = data.table(tileset.place, tileset.source, "tileproperties", {})[("%.0f"):format(id - first)]
  return {
    place = ("%s: tile %.0f"):format(tileset.place, id - first),
    id = template and found and self:first_id(tileset) + id - first or id,
    source = source,
    tileset = tileset.source,
    properties = Map.properties(tileset.place, source, Map.properties(tileset.place, { properties = old })),
    flipped_across = flags >= 8,
    flipped_down = flags % 8 >= 4,
    flipped_diagonally = flags % 4 >= 2,
    turned_120 = flags % 2 == 1,
  }
end

---@param place string
---@param name string
---@return table
function Map:template(place, name)
  if self.templates[name] then return self.templates[name] end
  local path = files.beside(self.path, name)
  local content, message = data.load(path)
  if not content then
    local remedy = 'put it there, or export the map with "Detach templates" on in Preferences > Export Options'
    return data.fail(place, "its template cannot be read: %s; %s", message, remedy)
  end
  content = from_xml(path, content)
  self.templates[name] = { path = path, object = data.table(path, content, "object"), tilesets = { content.tileset } }
  return self.templates[name]
end

---@class prowl.tiled.Object
---@field place string
---@field source table with what its template adds
---@field name string
---@field class string
---@field properties table with those of its tile and its template
---@field tile? prowl.tiled.Tile

---@param layer prowl.tiled.Layer
---@param given table
---@return prowl.tiled.Object
function Map:object(layer, given)
  local place = ("%s: object %s"):format(layer.place, tostring(given.id or given.name):sub(1, 40))
  -- A Lua export, whose objects have a `shape`, has merged all of a template but its class.
  local class = Map.class(place, given)
  local template = given.template
    and not (given.shape and class ~= "")
    and self:template(place, data.text(place, given, "template"))
  local source = template
      and setmetatable({}, { __index = function(_, key) return given[key] or template.object[key] end })
    or given
  local tile = source.gid and self:tile(place, source.gid, not given.gid and template or nil) or nil
  local properties = tile and tile.properties or {}
  if template and class == "" then class = Map.class(place, template.object) end
  if template then Map.properties(place, template.object, properties) end
  self.has_classless = self.has_classless or class == ""
  return {
    place = place,
    source = source,
    name = data.text(place, source, "name", ""),
    class = class == "" and tile and Map.class(place, tile.source) or class,
    properties = Map.properties(place, given, properties),
    tile = tile,
  }
end

---Since Tiled 1.9, a Lua export has neither the class that an object takes from its template, nor the template's name.
---@return string? note for a message, where some object read so far may be such a one
function Map:may_lack_classes()
  local major, minor = tostring(self.root.tiledversion):match "^(%d+)%.(%d+)"
  if not (self.root.luaversion and self.has_classless) or (major == "1" and tonumber(minor) < 9) then return nil end
  return "A Lua export leaves out the class that an object takes from its template; load the .tmx, or export with "
    .. '"Detach templates" on'
end

return Map
