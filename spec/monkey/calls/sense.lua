local V = require "spec.monkey.values"
local common = require "spec.monkey.common"

local maybe, number, options = V.maybe, V.number, V.options
local at, length = V.loose_point, V.length

local body = options { eye_height = number(0, 2), height = number(0, 2), radius = number(0, 1) }
local share = number(0, 1)
local cover = options {
  range = length,
  spacing = length,
  distance = length,
  height = number(0, 2),
  radius = number(0, 1),
  eye_height = number(0, 2),
  taken = V.list(V.point, 0, 3),
  apart = length,
  avoid = V.list(V.point, 0, 3),
  berth = length,
  into = common.path,
}

return {
  ["Zone:can_see"] = { at, at, body },
  ["Zone:exposure"] = { at, at, body },
  ["Zone:cast_ray"] = { at, at },
  ["Zone:sight_polygon"] = { at, length, V.angle, maybe(number(0, 7)), V.filled },
  ["Zone:set_occluders"] = { V.mesh },
  ["Zone:hear"] = { at, at, length },
  ["Zone:set_muffling"] = { options { door = share, wall = share, floor = share } },
  ["Zone:muffling"] = {},
  ["Zone:find_cover"] = { at, V.list(V.point, 0, 3), cover },
}
