-- Grids of tiles, and the paths across them.
local check = require "prowl.check"
local core = require "prowl.core"
local files = require "prowl.files"
local import = require "prowl.import"

-- The editors' readers load at their first use.
local EDITORS = {
  from_tiled = function() return require("prowl.import.tiled").grid end,
  from_ldtk = function() return require("prowl.import.ldtk").grid end,
}

---@class prowl.grid
---@field from_tiled fun(map: string|table, options?: prowl.LevelGridOptions): prowl.Grid?, string?
---@field from_ldtk fun(project: string|table, options?: prowl.LevelGridOptions): prowl.Grid?, string?
local grid = setmetatable({}, {
  __index = function(_, name) return EDITORS[name] and EDITORS[name]() end,
  parts = EDITORS,
})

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

return grid
