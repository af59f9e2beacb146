-- Grids of tiles, and the paths across them.
local core = require "prowl.core"

local grid = { new = core.grid.new, from_rows = core.grid.from_rows }

return grid
