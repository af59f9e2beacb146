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
