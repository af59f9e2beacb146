-- Tiled's XML (.tmx, .tsx and .tx) as the tables that its JSON gives, so that one reader serves both.
local data = require "prowl.import.editors.data"

local NUMBERS = data.set_of [[id gid firstgid x y width height tilewidth tileheight hexsidelength offsetx offsety
  rotation tilecount skewx skewy]]

---@type table<string, fun(place: string, parent: table, element: table)>
local CHILDREN = {}

---A text that is no number is kept, for the reader to refuse with its place.
---@param place string
---@param text string
---@return number|string
local function number(place, text) return data.native(place).number(text) or text end

---@param place string
---@param element table
---@return table
local function convert(place, element)
  local result = {}
  for key, value in pairs(element) do
    if key:sub(1, 1) ~= "@" then result[key] = NUMBERS[key] and number(place, value) or value end
  end
  for _, child in ipairs(element["@children"] or {}) do
    local read = CHILDREN[child["@tag"]]
    if read then read(place, result, child) end
  end
  return result
end

---@param parent table
---@param key string
---@param item any
local function append(parent, key, item)
  if type(parent[key]) ~= "table" then parent[key] = {} end
  parent[key][#parent[key] + 1] = item
end

---@param place string
---@param property table
---@return any
local function property_value(place, property)
  local kind, text = property.type, property.value or property["@text"] or ""
  if kind == "bool" then return text == "true" or text == "1" end
  if kind == "int" or kind == "float" or kind == "object" then return number(place, text) end
  if kind ~= "class" and kind ~= "list" then return text end
  local members = {}
  for _, child in ipairs(property["@children"] or {}) do
    if kind == "list" then members[#members + 1] = { type = child.type, value = property_value(place, child) } end
    for _, member in ipairs(kind == "class" and child["@children"] or {}) do
      members[member.name or ""] = property_value(place, member)
    end
  end
  return members
end

function CHILDREN.properties(place, parent, element)
  for _, property in ipairs(element["@children"] or {}) do
    append(parent, "properties", { name = property.name, value = property_value(place, property) })
  end
end

for _, tag in ipairs { "layer", "objectgroup", "imagelayer", "group" } do
  local kind = tag == "layer" and "tilelayer" or tag
  CHILDREN[tag] = function(place, parent, element)
    local layer = convert(place, element)
    layer.type = kind
    if kind == "objectgroup" then layer.objects = layer.objects or {} end
    if kind == "group" then layer.layers = layer.layers or {} end
    append(parent, "layers", layer)
  end
end

---@param place string
---@param holder table
---@param encoding string?
---@return string|number[]
local function tiles_of(place, holder, encoding)
  if encoding then return holder["@text"] or "" end
  local ids = {}
  for i, tile in ipairs(holder["@children"] or {}) do
    ids[i] = number(place, tile.gid or "0")
  end
  return ids
end

function CHILDREN.data(place, layer, element)
  layer.encoding, layer.compression = element.encoding, element.compression
  local first = element["@children"] and element["@children"][1]
  if not first or first["@tag"] ~= "chunk" then
    layer.data = tiles_of(place, element, element.encoding)
    return
  end
  for _, source in ipairs(element["@children"]) do
    ---@type table<string, any>
    local chunk = { data = tiles_of(place, source, element.encoding) }
    for _, key in ipairs { "x", "y", "width", "height" } do
      chunk[key] = source[key] and number(place, source[key])
    end
    append(layer, "chunks", chunk)
  end
end

function CHILDREN.tile(place, tileset, element)
  local tile = convert(place, element)
  tile.objectgroup, tile.layers = type(tile.layers) == "table" and tile.layers[1] or nil, nil
  append(tileset, "tiles", tile)
end

function CHILDREN.image(place, parent, element)
  local image = convert(place, element)
  parent.imagewidth, parent.imageheight = image.width, image.height
end

function CHILDREN.tileset(place, parent, element) append(parent, "tilesets", convert(place, element)) end
function CHILDREN.object(place, parent, element) append(parent, "objects", convert(place, element)) end

for _, tag in ipairs { "tileoffset", "grid", "text", "ellipse", "capsule", "point" } do
  CHILDREN[tag] = function(place, parent, element) parent[tag] = convert(place, element) end
end

for _, tag in ipairs { "polygon", "polyline" } do
  CHILDREN[tag] = function(place, object, element)
    object[tag] = {}
    for pair in (element.points or ""):gmatch "%S+" do
      local x, y = pair:match "^([^,]*),?(.*)$"
      append(object, tag, { x = number(place, x), y = number(place, y) })
    end
  end
end

---An infinite map's empty layer has a <data> with no chunks.
---@param group table
local function mark_infinite(group)
  for _, layer in ipairs(type(group.layers) == "table" and group.layers or {}) do
    if layer.type == "tilelayer" and not layer.chunks then
      layer.chunks, layer.data = {}, nil
    end
    mark_infinite(layer)
  end
end

---@param place string
---@param content table of any of Tiled's files, in any form
---@return table
return function(place, content)
  local tag = content["@tag"]
  if not tag then return content end
  if tag ~= "map" and tag ~= "tileset" and tag ~= "template" then
    data.fail(place, "this XML is not from Tiled: it starts with <%s>", tostring(tag):sub(1, 40))
  end
  local root = convert(place, content)
  root.type = tag
  if tag == "map" then
    root.layers, root.infinite = root.layers or {}, root.infinite == "1"
    if root.infinite then mark_infinite(root) end
  elseif tag == "template" then
    root.object, root.tileset = data.each(place, root, "objects")(), data.each(place, root, "tilesets")()
  end
  return root
end
