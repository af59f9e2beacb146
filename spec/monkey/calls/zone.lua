local V = require "spec.monkey.values"
local common = require "spec.monkey.common"

local boolean, integer, list, maybe = V.boolean, V.integer, V.list, V.maybe
local number, object, one_of, options = V.number, V.object, V.one_of, V.options
local record, angle, cell, length = V.record, V.angle, V.cell, V.length
local point, at, scratch_file = V.point, V.loose_point, common.scratch_file

local door_state = one_of("open", "shut", "locked")
local saving = options { index = boolean, precision = integer(0, 4), format = one_of("json", "obj") }

return {
  ["prowl.math.direction"] = { angle },
  ["prowl.math.heading"] = { angle, angle },
  ["prowl.zone.new"] = { V.mesh },
  ["prowl.zone.from_shapes"] = {
    record({ walkable = { { x = 0, y = 0, width = 32, height = 32 } }, obstacles = list(V.shape, 0, 5) }, {
      walls = { { 16, 0, 16, 14 }, { 16, 18, 16, 32, 20, 28 } },
      areas = options { water = list(V.shape, 1, 2), road = list(V.shape, 1, 2) },
      radius = number(0, 0.5),
      plane = "xz",
    }),
  },
  ["prowl.zone.from_grid"] = { object "Grid", options { radius = number(0, 0.5) } },
  ["Zone:nearest"] = { at, maybe(length) },
  ["Zone:contains"] = { at },
  ["Zone:group"] = { at },
  ["Zone:polygon"] = { at },
  ["Zone:can_walk"] = { at, at },
  ["Zone:raycast"] = { at, at },
  ["Zone:wall_distance"] = { at },
  ["Zone:random_point"] = { options { near = point, radius = length, group = integer(1, 2), seed = cell } },
  ["Zone:clamp_step"] = { at, at, maybe(integer(1, 99)), maybe(V.clearance) },
  ["Zone:triangles"] = { V.filled },
  ["Zone:walls"] = { V.filled },
  ["Zone:encode"] = { saving },
  ["Zone:save"] = { scratch_file, saving },
  ["Zone:get"] = { V.id },
  ["Zone:add_obstacle"] = { V.shape, options { id = V.id, enabled = boolean, position = point, angle = angle } },
  ["Zone:add_area"] = { V.name, V.shape, options { id = V.id } },
  ["Zone:add_link"] = {
    record({ from = point, to = point, cost = number(0, 2), kind = V.name }, { both_ways = true, id = V.id }),
  },
  ["Zone:add_concealment"] = { V.shape, options { id = V.id, depth = length, muffling = number(0, 1) } },
  ["Zone:add_door"] = { V.shape, options { id = V.id, state = door_state, keys = V.name, open_time = length } },
  ["Zone:set_level_enabled"] = { boolean },
  ["Zone:stepper"] = {},
  ["Stepper:clamp"] = { list(number(0, 12), 6, 6), maybe(V.clearance) },
  ["Stepper:forget"] = { 2 },
  ["Stepper:polygon"] = {
    function(monkey)
      pcall(function() monkey.subject:clamp { 1, 1, 1, 1, 1, 1 } end)
      return 2
    end,
  },
  ["Zone:add_ground"] = { V.shape, options { id = V.id, area = V.name, height = number(0, 2), step = length } },
  ["Zone:attach"] = { object "Zone", options { id = V.id, offset = point, gap = length } },
  ["Zone:restore_changes"] = {
    function(monkey) return monkey:find_save("Zone", "encode_changes") end,
    options { check = boolean, points = { 1, 1, 2, 2, 3, 3 }, within = length },
  },
  ["Door:set_state"] = { door_state },
  ["Door:set_keys"] = { list(V.name, 0, 2) },
  ["Obstacle:move_to"] = { at, maybe(angle) },
  ["Obstacle:set_enabled"] = { boolean },
  ["Link:set_enabled"] = { boolean },
}
