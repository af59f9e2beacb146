-- A file of either editor behind one interface, for those who take both.
local Map = require "prowl.import.tiled.map"
local ldtk = require "prowl.import.ldtk.layers"
local open_project = require "prowl.import.ldtk.project"
local tiled_level = require "prowl.import.tiled.level"
local tiled_objects = require "prowl.import.tiled.objects"

local editors = {}

---@class prowl.editors.File
---@field level fun(): prowl.editors.Level
---@field objects fun(): prowl.NamedShape[]
---@field note fun(): string?
---@field tile_size number in the game's units

---@param content table
---@return boolean
function editors.is_ldtk(content)
  return (content.jsonVersion or content.levels or content.worlds or content.layerInstances) ~= nil
end

---@param opened prowl.editors.Opened
---@param options table
---@return prowl.editors.File
function editors.open(opened, options)
  if editors.is_ldtk(opened.content) then
    local project = open_project(opened, options)
    return {
      level = function() return ldtk.level(project, options) end,
      objects = function() return ldtk.entities(project, options) end,
      note = function() return nil end,
      tile_size = project.grid_size * (options.scale or 1),
    }
  end
  local map = Map.open(opened, options)
  return {
    level = function() return tiled_level(map, options) end,
    objects = function() return tiled_objects(map, nil, options) end,
    note = function() return map:may_lack_classes() end,
    tile_size = math.min(map.tile_width, map.tile_height) * (options.scale or 1),
  }
end

return editors
