---@meta
-- Ground that is added to a zone, and saving what play has changed.

---@class prowl.GroundOptions
---@field id? prowl.Id
---@field area? string
---@field height? number of level ground, in 3D
---@field from? prowl.Point with `to`, two points of a ramp, in the direction of its slope
---@field to? prowl.Point
---@field step? number it joins ground within this of its height
---@field headroom? number it clears this much above itself, and replaces ground that near in height

---@class prowl.AttachOptions
---@field id? prowl.Id
---@field offset? prowl.Point
---@field step? number borders join where their heights differ by no more than this
---@field gap? number and where they face each other across no more than this

---@class prowl.RestoreChangesOptions
---@field check? boolean only say whether the changes would be taken
---@field points? number[] a flat list of points, to measure against the level as it was loaded
---@field within? number a point further off than this is infinitely far

---@class prowl.Zone
local Zone = {}

---Makes a shape walkable, and clears the walls there.
---@param shape prowl.Shape
---@param options? prowl.GroundOptions
---@return prowl.Ground? ground
---@return string? message
function Zone:add_ground(shape, options) end

---Joins a copy of another zone to this one, along the borders where they meet.
---@param piece prowl.Zone
---@param options? prowl.AttachOptions
---@return prowl.Piece? piece
---@return string? message
function Zone:attach(piece, options) end

---Takes away the ground that the zone was made with, as if it were a piece, or brings it back.
---@param on boolean
---@return prowl.Zone?, string?
function Zone:set_level_enabled(on) end

---The zone's members and changed ground, without the level that it was loaded from.
---@return string
function Zone:encode_changes() end

---Puts saved changes in the place of the zone's own, or fails and changes nothing.
---@param bytes? string
---@param options? prowl.RestoreChangesOptions
---@return prowl.Zone? self
---@return (number[]|string)? distances of `points` from the ground; or a message
function Zone:restore_changes(bytes, options) end

---@class prowl.Ground: userdata
---@field data any
local Ground = {}

---@return prowl.Shape
function Ground:shape() end

---@return "ground"
function Ground:type() end

---@return prowl.Id
function Ground:id() end

function Ground:remove() end

---@class prowl.Piece: userdata
---@field data any
local Piece = {}

---@return number x, number y, number z z only in 3D
function Piece:offset() end

---Its least and greatest corners on the ground.
---@return number, number, number, number
function Piece:bounds() end

---@return "piece"
function Piece:type() end

---@return prowl.Id
function Piece:id() end

function Piece:remove() end
