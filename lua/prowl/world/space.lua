-- Points for worlds and behaviours. A point here is an array in the zone's own axes, so the zone takes it as it is.
-- `world.across` is the index of the ground's second axis: 3 where y is up, and otherwise 2.
local trigonometry = require("prowl.core").math

local space = {}

---@param value any
---@return boolean
function space.is_finite(value) return type(value) == "number" and value >= -1e15 and value <= 1e15 end

---The coordinates of a point in any form, unchecked.
---@param point any
---@return any x, any y, any z, boolean? is_vector
function space.coordinates(point)
  local form = type(point)
  if form == "table" and #point > 0 then return point[1], point[2], point[3] end
  if form ~= "table" and form ~= "userdata" and form ~= "cdata" then return nil end
  if point.x ~= nil then return point.x, point.y, point.z, true end
  if type(point.position) ~= "function" then return nil end
  local x, y, z = point:position()
  return x, y, z
end

---Reads a point, given as one value or as loose numbers, into `into`.
---@param world prowl.World
---@param into number[]
---@param x any
---@param y? any
---@param z? any
---@return number[]? into or nil if that is no point of this world
function space.read(world, into, x, y, z)
  if type(x) ~= "number" then
    if y ~= nil then return nil end
    local is_vector
    x, y, z, is_vector = space.coordinates(x)
    if is_vector and world.dimensions == 2 then
      y, z = world.plane == "xz" and z or y, nil
    end
  end
  if not (space.is_finite(x) and space.is_finite(y)) then return nil end
  if world.dimensions == 3 and not space.is_finite(z) or world.dimensions == 2 and z ~= nil then return nil end
  into[1], into[2], into[3] = x + 0.0, y + 0.0, z and z + 0.0
  return into
end

---As `read`, for a point from a behaviour's options or an NPC's memory. Only plain data will do: a `position` method
---there could be a mod's, which must not run outside its meter.
---@param world prowl.World
---@param into number[]
---@param point any
---@return number[] into
function space.need(world, into, point)
  local is_plain = type(point) == "table" and (#point > 0 or point.x ~= nil)
  if is_plain and space.read(world, into, point) then return into end
  error(("a point must be a table of %d finite coordinates"):format(world.dimensions), 0)
end

---@param into number[]
---@param x number
---@param y number
---@param z? number
---@return number[] into
function space.set(into, x, y, z)
  into[1], into[2], into[3] = x, y, z
  return into
end

---@param into number[]
---@param point number[]
---@return number[] into
function space.copy(into, point)
  into[1], into[2], into[3] = point[1], point[2], point[3]
  return into
end

---Heights count, so that the floor above is not near.
---@param a number[]
---@param b number[]
---@return number
function space.distance(a, b)
  local x, y, z = b[1] - a[1], b[2] - a[2], (b[3] or 0) - (a[3] or 0)
  return math.sqrt(x * x + y * y + z * z)
end

---The distance that counts for touching. Bodies are tall, so a slope or a step between them adds nothing to it.
---@param world prowl.World
---@param a number[]
---@param b number[]
---@return number
function space.gap(world, a, b)
  local up = 5 - world.across
  local x, y = b[1] - a[1], b[world.across] - a[world.across]
  return math.max(math.sqrt(x * x + y * y), math.abs((b[up] or 0) - (a[up] or 0)) / 2)
end

---@param world prowl.World
---@param from number[]
---@param to number[]
---@return number
function space.heading(world, from, to)
  return trigonometry.heading(to[1] - from[1], to[world.across] - from[world.across])
end

---The point `distance` from `from` along a heading.
---@param world prowl.World
---@param into number[]
---@param from number[]
---@param heading number
---@param distance number
---@return number[] into
function space.ahead(world, into, from, heading, distance)
  local x, y = trigonometry.direction(heading)
  space.copy(into, from)
  into[1], into[world.across] = into[1] + x * distance, into[world.across] + y * distance
  return into
end

---The angle between two headings, from 0 to pi.
---@param a number
---@param b number
---@return number
function space.angle_between(a, b)
  local turn = math.fmod(math.abs(a - b), 2 * math.pi)
  return math.min(turn, 2 * math.pi - turn)
end

return space
