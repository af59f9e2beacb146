---@meta

---@class prowl.SaveOptions
---@field index? boolean include the index that makes shortest paths fast
---@field precision? number round the mesh to so many decimals, or to a step such as 0.01
---@field format? "json"|"obj"

---@class prowl.Zone
local Zone = {}

---The zone as a string that `prowl.zone.decode` reads.
---@param options? prowl.SaveOptions
---@return string
function Zone:encode(options) end

---Writes the zone to a file. A failure leaves the old file as it was.
---@param path string
---@param options? prowl.SaveOptions
---@return true? done
---@return string? message
function Zone:save(path, options) end

---Adds faces to a baked level, and bakes again the tiles that they reach.
---@param geometry string|{ vertices: prowl.Point[], faces: integer[][] } a file's path, or the geometry itself
---@param options? prowl.GeometryOptions
---@return prowl.Geometry? geometry
---@return string? message
function Zone:add_geometry(geometry, options) end

---@param id prowl.Id
---@return prowl.Geometry?
function Zone:get_geometry(id) end

---Gives the zone whatever ground has been baked in the background.
---@param wait? boolean
---@return boolean? is_current whether the zone has the ground of every change so far
---@return string? message
function Zone:update_geometry(wait) end
