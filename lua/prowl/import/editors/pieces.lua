-- The maps of a Tiled world or the levels of an LDtk one, each read alone and attached to one zone.
local Map = require "prowl.import.tiled.map"
local data = require "prowl.import.editors.data"
local editors = require "prowl.import.editors"
local list_maps = require "prowl.import.tiled.world"
local open_project = require "prowl.import.ldtk.project"

local pieces = {}

---Its rectangle is in the game's units.
---@class prowl.LevelMap
---@field name string its file's name or its identifier, which is its piece's id
---@field x number
---@field y number
---@field width number
---@field height number
---@field open fun(): prowl.editors.File

---@param opened prowl.editors.Opened
---@param options table
---@return table[] maps in the editor's pixels
---@return number bottom
local function tiled_maps(opened, options)
  local maps, bottom = list_maps(opened), -math.huge
  for _, map in ipairs(maps) do
    local own = data.merged(options, { shift = { x = map.x, y = map.y }, defers_check = true })
    if map.width <= 0 or map.height <= 0 then
      local box = require "prowl.import.tiled.level"(Map.open(map.path, own), own):bounds()
      map.x, map.y, map.width, map.height = box.left, box.top, box.right - box.left, box.bottom - box.top
    end
    bottom = math.max(bottom, map.y + map.height)
    function map.open()
      own.bottom = bottom
      return editors.open(data.opened(map.path, own, ""), own)
    end
  end
  return maps, bottom
end

---@param opened prowl.editors.Opened
---@param options table
---@return table[] maps in the editor's pixels
---@return number bottom
local function ldtk_levels(opened, options)
  local project, maps = open_project(opened, data.merged(options, { world = true, level = options.level or 1 })), {}
  for i, level in ipairs(project.neighbours) do
    local own = data.merged(options, { world = true, level = level.source.iid or level.name, defers_check = true })
    maps[i] = { name = level.name, x = level.x, y = level.y, width = level.width, height = level.height }
    maps[i].is_first = level == project.levels[1]
    maps[i].open = function() return editors.open(opened, own) end
  end
  return maps, project.height
end

---The one that the option `level` names comes first.
---@param opened prowl.editors.Opened
---@param options table
---@return prowl.LevelMap[]
function pieces.list(opened, options)
  local is_ldtk = editors.is_ldtk(opened.content)
  local maps, bottom = (is_ldtk and ldtk_levels or tiled_maps)(opened, options)
  local scale, origin, first, names = options.scale or 1, options.origin or { 0, 0 }, nil, {}
  for i, map in ipairs(maps) do
    local y = options.flip_y and bottom - map.y - map.height or map.y
    map.x, map.y, map.width, map.height =
      origin[1] + map.x * scale, origin[2] + y * scale, map.width * scale, map.height * scale
    names[i] = map.name
    if map.is_first or (not is_ldtk and (options.level == i or options.level == map.name)) then first = i end
  end
  if options.level and not first then
    data.fail(opened.place, 'it has no map "%s". Maps: %s', tostring(options.level), data.list(names))
  end
  table.insert(maps, 1, table.remove(maps, first or 1))
  -- One map may lack walls, or what an option names, but not every map.
  local complaint
  for _, map in ipairs(maps) do
    local own = map.open().level().complaint
    if not own then return maps end
    complaint = complaint or own
  end
  return data.raise(complaint)
end

---Reads a map, and attaches it unless it is all wall.
---@param zone prowl.Zone? nil for the first, which becomes the zone
---@param map prowl.LevelMap
---@param options table
---@return prowl.Zone? zone
---@return prowl.editors.File file
function pieces.attach(zone, map, options)
  local file = map.open()
  local level = file.level()
  local piece = level:zone(options, true)
  if not (zone and piece) then return zone or piece, file end
  local attached, message = zone:attach(piece, { id = map.name })
  if not attached then data.fail(level.place, "%s", message) end
  return zone, file
end

---@param opened prowl.editors.Opened
---@param options table
---@return prowl.Zone
function pieces.zone(opened, options)
  local zone
  for _, map in ipairs(pieces.list(opened, options)) do
    zone = pieces.attach(zone, map, options)
  end
  return zone or data.fail(opened.place, "no map has any walkable ground")
end

return pieces
