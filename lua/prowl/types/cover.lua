---@meta
-- The cover query.

---@class prowl.CoverOptions
---@field range? number how far from the start to look; by default the whole zone
---@field spacing? number between the spots tried; by default a twentieth of the range
---@field distance? number how far from the threats it would like to be; 0, the default, asks for the nearest cover
---@field taken? prowl.Point[] spots to keep `apart` from
---@field apart? number
---@field fog? userdata decides what a threat sees; without it, a threat sees wherever it could walk straight
---@field clearance? number
---@field costs? table<string, number|false>
---@field into? prowl.Path

---@class prowl.Zone
local Zone = {}

---A way to a spot that no threat sees, which keeps out of their sight where it can.
---@param from prowl.Point
---@param threats prowl.Point[]
---@param options? prowl.CoverOptions
---@return prowl.Path? path
---@return "no_cover"|"start_off_mesh"|nil reason
function Zone:find_cover(from, threats, options) end
