-- Projects from the LDtk editor.
local check = require "prowl.check"
local check_options = require("prowl.import.editors.options").options
local data = require "prowl.import.editors.data"
local layers = require "prowl.import.ldtk.layers"
local open = require "prowl.import.ldtk.project"
local to_grid = require "prowl.import.editors.grid"

local ldtk = {}

---Also known as prowl.zone.from_ldtk.
---@param project string|table a path, or a loaded project or level
---@param options? prowl.LevelZoneOptions
---@param ... nil
---@return prowl.Zone? zone
---@return string? message
function ldtk.zone(project, options, ...)
  local checked = check_options("prowl.zone.from_ldtk", project, options, "zone", "level:level world:flag")
  check.no_surplus("prowl.zone.from_ldtk", ...)
  return data.guard(function() return layers.level(open(project, checked), checked):zone(checked) end)
end

---Also known as prowl.grid.from_ldtk.
---@param project string|table a path, or a loaded project or level
---@param options? prowl.LevelGridOptions
---@param ... nil
---@return prowl.Grid? grid
---@return string? message
function ldtk.grid(project, options, ...)
  local checked = check_options("prowl.grid.from_ldtk", project, options, "grid", "level:level world:flag")
  check.no_surplus("prowl.grid.from_ldtk", ...)
  return data.guard(function() return to_grid(layers.level(open(project, checked), checked), checked) end)
end

---A level's entities, as rectangles.
---@param project string|table a path, or a loaded project or level
---@param level? string|integer an identifier, an iid or a position; by default the first
---@param options? prowl.PlacingOptions
---@param ... nil
---@return prowl.NamedShape[]? entities
---@return string? message
function ldtk.entities(project, level, options, ...)
  local checked = check_options("prowl.ldtk.entities", project, options, "shapes", "world:flag")
  local is_level = level == nil or type(level) == "string" or (type(level) == "number" and level % 1 == 0)
  check.that("prowl.ldtk.entities", "level", level, is_level, "a level's identifier, iid or position, or nil")
  check.no_surplus("prowl.ldtk.entities", ...)
  checked.level = level
  return data.guard(function() return layers.entities(open(project, checked), checked) end)
end

return ldtk
