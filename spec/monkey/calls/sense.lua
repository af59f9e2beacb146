local V = require "spec.monkey.values"

local maybe, number, options = V.maybe, V.number, V.options
local at, length = V.loose_point, V.length

local body = options { eye_height = number(0, 2), height = number(0, 2), radius = number(0, 1) }
local share = number(0, 1)

return {
  ["Zone:can_see"] = { at, at, body },
  ["Zone:exposure"] = { at, at, body },
  ["Zone:cast_ray"] = { at, at },
  ["Zone:sight_polygon"] = { at, length, V.angle, maybe(number(0, 7)), V.filled },
  ["Zone:set_occluders"] = { V.mesh },
  ["Zone:hear"] = { at, at, length },
  ["Zone:set_muffling"] = { options { door = share, wall = share, floor = share } },
  ["Zone:muffling"] = {},
}
