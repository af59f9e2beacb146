-- A Tiled map, from JSON or the Lua export: its layers, and the tilesets and templates that it names, which are read
-- when they are first needed. The user's tables are never changed.
local data = require "prowl.import.editors.data"
local files = require "prowl.files"

---@class prowl.tiled.Map
---@field place string
---@field root table
---@field tile_width number
---@field tile_height number
---@field height number in pixels
---@field private path string beside which its other files are
---@field private reads_tilesets boolean
---@field private tilesets table<table, prowl.tiled.Tileset>
---@field private templates table<string, table>
local Map = {}
Map.__index = Map

local MAX_DEPTH, MAX_LAYERS, MAX_TILES = 100, 65536, 2 ^ 24
local ID_RANGE = 0x10000000 -- above a global tile id are its flags

---@param source string|table
---@param options table
---@return prowl.tiled.Map
function Map.open(source, options)
  local place, path, root = data.open(source, options, "the Tiled map")
  if type(root) ~= "table" then
    data.fail(place, "XML maps (.tmx) are not supported; in Tiled, use File > Export As, and choose JSON or Lua")
  end
  ---@cast root table
  if root.jsonVersion or root.layerInstances then data.fail(place, "this is an LDtk file; use from_ldtk") end
  if root.layers == nil then data.fail(place, "this is not a Tiled map: it has no 'layers'") end
  local orientation = data.text(place, root, "orientation", "orthogonal")
  if orientation ~= "orthogonal" then
    data.fail(
      place,
      "%s maps are not supported; in Map Properties, Orientation must be Orthogonal",
      orientation:sub(1, 40)
    )
  end
  local map = { place = place, path = path, root = root, tilesets = {}, templates = {} }
  map.reads_tilesets = options.tilesets ~= false
  map.tile_width, map.tile_height = data.size(place, root, "tilewidth"), data.size(place, root, "tileheight")
  map.height = (data.count(place, root, "height") + 0.0) * map.tile_height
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
      layer.x = data.number(place, source, "offsetx", 0) + (parent and parent.x or 0.0)
      layer.y = data.number(place, source, "offsety", 0) + (parent and parent.y or 0.0)
      layers[#layers + 1] = layer
      visit(source, layer, depth + 1)
    end
  end
  visit(self.root, nil, 0)
  return layers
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

---@class prowl.tiled.Tileset
---@field place string
---@field source table
---@field tiles table<number, table> by their own ids

local EMBED = 'turn on "Embed tilesets" in Preferences > Export Options and export the map again'
local UNREAD = "or pass tilesets = false to do without its classes and collision shapes"
-- What an XML tileset may hold that would change the result.
local TELLING_XML =
  { "<objectgroup", "<property", "<tileoffset", "objectalignment=", "<tile%s[^<>]-%stype=", "%sclass=" }

---@param path string
---@return table
function Map:load_tileset(path)
  local content, message = data.load(path)
  if type(content) == "table" then return content end
  if not content and not path:find "%.[tT][sS][xX]$" then
    data.fail(self.place, "its tileset cannot be read: %s; put it there, %s, %s", message, EMBED, UNREAD)
  end
  for _, pattern in ipairs(TELLING_XML) do
    if not content or content:find(pattern) then
      data.fail(
        self.place,
        "%s is an XML tileset, which is not supported; save it as JSON, %s, %s",
        path,
        EMBED,
        UNREAD
      )
    end
  end
  return {}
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
    place = files.beside(beside, data.text(place, entry, key))
    source = self.reads_tilesets and self:load_tileset(place) or {}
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

---@class prowl.tiled.Tile
---@field place string
---@field id integer global, without flags
---@field source table empty unless the tileset says something of this tile
---@field tileset table
---@field properties table
---@field flipped_across boolean
---@field flipped_down boolean
---@field flipped_diagonally boolean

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
    id = id,
    source = source,
    tileset = tileset.source,
    properties = Map.properties(tileset.place, source, Map.properties(tileset.place, { properties = old })),
    flipped_across = flags >= 8,
    flipped_down = flags % 8 >= 4,
    flipped_diagonally = flags % 4 >= 2,
  }
end

---@param place string
---@param name string
---@return table
function Map:template(place, name)
  if self.templates[name] then return self.templates[name] end
  local path = files.beside(self.path, name)
  local content, message = data.load(path)
  if type(content) ~= "table" then
    if content or path:find "%.tx$" then message = path .. " is an XML template, which is not supported" end
    data.fail(place, '%s; turn on "Detach templates" in Preferences > Export Options and export the map again', message)
  end
  ---@cast content table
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
  -- A Lua export, whose objects have a `shape`, has merged its templates.
  local template = given.template and not given.shape and self:template(place, data.text(place, given, "template"))
  local source = template
      and setmetatable({}, { __index = function(_, key) return given[key] or template.object[key] end })
    or given
  local tile = source.gid and self:tile(place, source.gid, not given.gid and template or nil) or nil
  local properties, class = tile and tile.properties or {}, Map.class(place, source)
  if template then Map.properties(place, template.object, properties) end
  return {
    place = place,
    source = source,
    name = data.text(place, source, "name", ""),
    class = class == "" and tile and Map.class(place, tile.source) or class,
    properties = Map.properties(place, given, properties),
    tile = tile,
  }
end

return Map
