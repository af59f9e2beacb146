-- Maps from the Tiled editor, as it saves or exports them, or as Simple Tiled Implementation has loaded them.
local Map = require "prowl.import.tiled.map"
local check = require "prowl.check"
local check_options = require("prowl.import.editors.options").options
local data = require "prowl.import.editors.data"
local list_objects = require "prowl.import.tiled.objects"
local to_grid = require "prowl.import.editors.grid"
local read_level = require "prowl.import.tiled.level"

local tiled = {}

---Also known as prowl.zone.from_tiled.
---@param map string|table a path, or a loaded map
---@param options? prowl.LevelZoneOptions
---@param ... nil
---@return prowl.Zone? zone
---@return string? message
function tiled.zone(map, options, ...)
  local checked = check_options("prowl.zone.from_tiled", map, options, "zone", "tilesets:flag")
  check.no_surplus("prowl.zone.from_tiled", ...)
  return data.guard(function()
    local opened = data.opened(map, checked, "the Tiled map")
    if Map.is_world(opened.content) then return require("prowl.import.editors.pieces").zone(opened, checked) end
    return read_level(Map.open(opened, checked), checked):zone(checked)
  end)
end

---Also known as prowl.grid.from_tiled.
---@param map string|table a path, or a loaded map
---@param options? prowl.LevelGridOptions
---@param ... nil
---@return prowl.Grid? grid
---@return string? message
function tiled.grid(map, options, ...)
  local checked = check_options("prowl.grid.from_tiled", map, options, "grid", "tilesets:flag")
  check.no_surplus("prowl.grid.from_tiled", ...)
  return data.guard(function() return to_grid(read_level(Map.open(map, checked), checked), checked) end)
end

---The objects of a layer or a group, or of the whole map, in the order of the file.
---@param map string|table a path, or a loaded map
---@param layer? string
---@param options? prowl.PlacingOptions
---@param ... nil
---@return prowl.NamedShape[]? objects
---@return string? message
function tiled.objects(map, layer, options, ...)
  local checked = check_options("prowl.tiled.objects", map, options, "shapes", "tilesets:flag")
  check.that("prowl.tiled.objects", "layer", layer, layer == nil or type(layer) == "string", "a layer's name, or nil")
  check.no_surplus("prowl.tiled.objects", ...)
  return data.guard(function() return list_objects(Map.open(map, checked), layer, checked) end)
end

return tiled
