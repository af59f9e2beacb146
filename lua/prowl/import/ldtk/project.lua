-- An LDtk project: its definitions, and the levels that a call chooses. The user's tables are never changed.
local data = require "prowl.import.editors.data"
local files = require "prowl.files"

---@class prowl.ldtk.Level
---@field place string
---@field name string
---@field source table
---@field x number
---@field y number
---@field width number
---@field height number

---@class prowl.ldtk.Project
---@field place string
---@field definitions table
---@field grid_size number
---@field levels prowl.ldtk.Level[] those chosen, with their layers loaded
---@field neighbours prowl.ldtk.Level[] all of their world at their depth, with `world`
---@field height number what `flip_y` counts from

---A world's levels at their places. A linear layout stores none, and lays them end to end.
---@param place string
---@param world table
---@return prowl.ldtk.Level[]
local function lay_out(place, world)
  local levels, along = {}, 0.0
  for source in data.each(place, world, "levels") do
    local name = data.text(place, source, "identifier", "")
    local level = { place = ('%s: level "%s"'):format(place, name:sub(1, 60)), name = name, source = source }
    level.width, level.height = data.size(level.place, source, "pxWid"), data.size(level.place, source, "pxHei")
    if world.worldLayout == "LinearHorizontal" then
      level.x, level.y, along = along, 0, along + level.width
    elseif world.worldLayout == "LinearVertical" then
      level.x, level.y, along = 0, along, along + level.height
    else
      level.x, level.y = data.number(level.place, source, "worldX", 0), data.number(level.place, source, "worldY", 0)
    end
    levels[#levels + 1] = level
  end
  return levels
end

---@param place string
---@param root table
---@param wanted string|integer|nil
---@return prowl.ldtk.Level level
---@return prowl.ldtk.Level[] world the levels of its world
local function find_level(place, root, wanted)
  local worlds, names = { root.layerInstances and { levels = { root } } or root }, {}
  for world in data.each(place, root, "worlds") do
    worlds[#worlds + 1] = world
  end
  for _, world in ipairs(worlds) do
    local levels = lay_out(place, world)
    for _, level in ipairs(levels) do
      names[#names + 1] = level.name
      local is_named = type(wanted) == "string" and data.fold(level.name) == data.fold(wanted)
      if not wanted or is_named or wanted == level.source.iid or wanted == #names then return level, levels end
    end
  end
  if #names == 0 then data.fail(place, "this is not an LDtk project: it has no levels") end
  error(data.fault(place, 'it has no level "%s". Levels: %s', tostring(wanted), data.list(names)))
end

---@param level prowl.ldtk.Level
---@param path string
local function load_layers(level, path)
  if type(level.source.layerInstances) == "table" then return end
  local content, message = data.load(files.beside(path, data.text(level.place, level.source, "externalRelPath")))
  if not content then data.fail(level.place, "its own file cannot be read: %s", message) end
  level.source = content or {}
  data.table(level.place, level.source, "layerInstances")
end

---@param source string|table
---@param options table
---@return prowl.ldtk.Project
return function(source, options)
  local opened = data.opened(source, options, "the LDtk project")
  local place, path, root = opened.place, opened.path, opened.content
  if root.tiledversion or root.tilewidth then data.fail(place, "this is a Tiled file; use from_tiled") end
  if type(root.jsonVersion) == "number" or tostring(root.jsonVersion):find "^0%.[0-7]%f[%D]" then
    data.fail(place, "it was saved before LDtk 0.8; open and save the project in a newer LDtk")
  end
  local project = { place = place, definitions = data.table(place, root, "defs", {}), levels = {}, neighbours = {} }
  project.grid_size = data.size(place, root, "defaultGridSize", 16)
  local chosen, world = find_level(place, root, options.level)
  if not options.world then
    chosen.x, chosen.y, world = 0, 0, { chosen }
  end
  project.height = -math.huge
  local depth = chosen.source.worldDepth
  for _, level in ipairs(world) do
    project.height = math.max(project.height, level.y + level.height)
    if level.source.worldDepth == depth then table.insert(project.neighbours, level) end
    if level == chosen or (not options.level and level.source.worldDepth == depth) then
      load_layers(level, path)
      table.insert(project.levels, level)
    end
  end
  return project
end
