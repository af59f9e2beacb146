---@meta
-- Types that every part of Prowl shares.

---A point as one value: an array, anything with x, y (and z) fields, or anything that has a position.
---Functions also take a point as two or three loose numbers.
---@alias prowl.Point number[]|{ x: number, y: number?, z: number? }|table|userdata

---@alias prowl.Id string|integer

---A flat list of coordinates, a list of points, a rectangle or a circle.
---@class prowl.Shape
---@field [integer] number|prowl.Point
---@field x? number
---@field y? number
---@field width? number
---@field height? number
---@field radius? number
---@field holes? prowl.Shape[]
---@field see_through? boolean
---@field muffling? number
---@field bottom? number
---@field top? number

---What a search gives. `#path` is the number of points.
---@class prowl.Path: userdata
---@operator len: integer
local Path = {}

---@param i integer
---@return number x, number y, number z z only in 3D
function Path:point(i) end

---The length seen from above.
---@return number
function Path:length() end

---The length with the climbing.
---@return number
function Path:surface_length() end

---Whether it ends short of the goal.
---@return boolean
function Path:is_partial() end

---The point that far along, or the nearer end.
---@param distance number
---@return number x, number y, number z z only in 3D
function Path:at(distance) end

---The link that starts at point i.
---@param i integer
---@return userdata?
function Path:link(i) end

---Every coordinate, in one flat list.
---@param list? number[] a table to fill
---@return number[]
function Path:coordinates(list) end

---Trigonometry that gives the same bits on every platform.
---@class prowl.math
local math = {}

---@param angle number
---@return number cosine, number sine
function math.direction(angle) end

---The angle of a direction on the ground, from -pi to pi.
---@param x number|prowl.Point
---@param y? number
---@return number
function math.heading(x, y) end
