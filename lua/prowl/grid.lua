-- Grids of tiles, and the paths across them.
local check = require "prowl.check"
local core = require "prowl.core"
local files = require "prowl.files"
local import = require "prowl.import"

local grid = {}

---@type fun(width: integer, height: integer, options?: prowl.GridOptions): prowl.Grid
grid.new = core.grid.new

---@type fun(rows: (string|number[])[], options?: prowl.GridMapOptions): prowl.Grid?, string?
grid.from_rows = core.grid.from_rows

---Reads the content of a file that `load` takes.
---@param bytes string
---@param options? prowl.GridMapOptions
---@param ... nil
---@return prowl.Grid? grid
---@return string? message
function grid.decode(bytes, options, ...)
  local importer, missing = import.find()
  if not importer then return nil, missing end
  local decoded, message = check.call("prowl.grid.decode", importer.grid.decode, bytes, options, ...)
  if decoded then return decoded end
  return nil, message
end

---Reads a MovingAI map, rows of characters or rows of numbers.
---@param path string
---@param options? prowl.GridMapOptions
---@param ... nil
---@return prowl.Grid? grid
---@return string? message
function grid.load(path, options, ...)
  check.that("prowl.grid.load", "path", path, type(path) == "string", "a string")
  check.no_surplus("prowl.grid.load", ...)
  local importer, missing = import.find()
  if not importer then return nil, missing end
  local bytes, failure = files.read(path)
  -- Mistaken options are reported even where the file is missing.
  local loaded, message = check.call("prowl.grid.load", importer.grid.decode, bytes or "", options)
  if loaded then return loaded end
  return nil, failure or path .. ": " .. message
end

---Reads a Tiled map. The reader loads at its first use.
---@param map string|table a path, or a loaded map
---@param options? prowl.LevelGridOptions
---@param ... nil
---@return prowl.Grid? grid
---@return string? message
function grid.from_tiled(map, options, ...)
  local made, message = check.call("prowl.grid.from_tiled", require("prowl.import.tiled").grid, map, options, ...)
  if made then return made end
  return nil, message
end

---Reads an LDtk level. The reader loads at its first use.
---@param project string|table a path, or a loaded project
---@param options? prowl.LevelGridOptions
---@param ... nil
---@return prowl.Grid? grid
---@return string? message
function grid.from_ldtk(project, options, ...)
  local made, message = check.call("prowl.grid.from_ldtk", require("prowl.import.ldtk").grid, project, options, ...)
  if made then return made end
  return nil, message
end

return grid
