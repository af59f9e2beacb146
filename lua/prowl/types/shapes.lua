---@meta
-- Making a 2D zone from shapes or from a grid.

---An open line without thickness: a flat list of coordinates, or a list of points.
---@class prowl.Line
---@field [integer] number|prowl.Point
---@field see_through? boolean

---@class prowl.Plan
---@field walkable prowl.Shape[] the ground is their union
---@field obstacles? prowl.Shape[]
---@field walls? prowl.Line[]
---@field areas? table<string, prowl.Shape[]>|prowl.Shape[] shapes by name, or a list of shapes that have a `name`
---@field radius? number by which the ground is shrunk
---@field weld? number corners this near a corner or an edge are drawn to it
---@field tile_size? number of the map that the shapes come from; a fog lights walls this deep
---@field plane? "xy"|"xz" which fields of a vector are read

---@class prowl.core.zone
local zone = {}

---@param plan prowl.Plan
---@return prowl.Zone? zone
---@return string? message why no ground is left
function zone.from_shapes(plan) end

---A grid's open cells. With `follow`, it keeps in step with the grid's edits and costs.
---@param grid prowl.Grid
---@param options? { radius: number?, follow: boolean? }
---@return prowl.Zone? zone
---@return string? message why no ground is left
function zone.from_grid(grid, options) end
