-- Grids of tiles, and the paths across them.
local check = require "prowl.check"
local core = require "prowl.core"
local files = require "prowl.files"

local grid = {}

---@type fun(width: integer, height: integer, options?: prowl.GridOptions): prowl.Grid
grid.new = core.grid.new

---@type fun(rows: (string|number[])[], options?: prowl.GridMapOptions): prowl.Grid?, string?
grid.from_rows = core.grid.from_rows

---@type fun(bytes: string, options?: prowl.GridMapOptions): prowl.Grid?, string?
grid.decode = core.grid.decode

---Reads a MovingAI map, rows of characters or rows of numbers.
---@param path string
---@param options? prowl.GridMapOptions
---@param ... nil
---@return prowl.Grid? grid
---@return string? message
function grid.load(path, options, ...)
  check.that("prowl.grid.load", "path", path, type(path) == "string", "a string")
  check.no_surplus("prowl.grid.load", ...)
  local bytes, failure = files.read(path)
  -- Mistaken options are reported even where the file is missing.
  local loaded, message = check.call("prowl.grid.load", core.grid.decode, bytes or "", options)
  if loaded then return loaded end
  return nil, failure or path .. ": " .. message
end

grid.from_tiled = require("prowl.import.tiled").grid
grid.from_ldtk = require("prowl.import.ldtk").grid

return grid
