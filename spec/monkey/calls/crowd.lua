local V = require "spec.monkey.values"
local common = require "spec.monkey.common"

local list, maybe, object, one_of = V.list, V.maybe, V.object, V.one_of
local options, record, angle, cell = V.options, V.record, V.angle, V.cell
local length, point, at, merge = V.length, V.point, V.loose_point, common.merge
local path, AGENT, SIZE, empty = common.path, common.AGENT, common.SIZE, common.empty
local stage_zone = common.stage_zone

return {
  ["prowl.crowd.new"] = {
    stage_zone,
    options { threads = V.threads, seed = cell, plans = cell, defaults = record(SIZE) },
  },
  ["prowl.crowd.decode"] = { V.save "Crowd", record({ zone = stage_zone }, { threads = V.threads }) },
  ["Crowd:add"] = {
    record(
      merge(SIZE, { position = point }),
      merge(AGENT, { id = V.id, heading = angle, driven = one_of(false, false, true) })
    ),
  },
  ["Crowd:update"] = { V.seconds },
  ["Crowd:get"] = { V.id },
  ["Crowd:positions"] = { V.filled },
  ["Crowd:near"] = { at, one_of(length, math.huge), V.filled },
  ["Crowd:restore"] = { V.save "Crowd" },
  ["Crowd:move_group"] = {
    list(object "Agent", 0, 4),
    at,
    options { formation = one_of("block", "line", "circle", "keep"), spacing = length, heading = angle },
  },
  ["Agent:move_to"] = { at, options { within = length } },
  ["Agent:follow"] = { function(monkey) return monkey:make "Agent" end, maybe(length) },
  ["Agent:pursue"] = { function(monkey) return monkey:make "Agent" end, maybe(length) },
  ["Agent:set_position"] = { at },
  ["Agent:hold_link"] = { maybe(V.boolean) },
  ["Agent:flee"] = { at, maybe(length) },
  ["Agent:wander"] = { options { around = point, radius = length, pause = 0.1 } },
  ["Agent:set_velocity"] = { at },
  ["Agent:face"] = { at },
  ["Agent:teleport"] = { at },
  ["Agent:set_heading"] = { angle },
  ["Agent:set"] = { options(merge(SIZE, AGENT, { heading = angle, driven = one_of(false, false, true) })) },
  ["Agent:settings"] = { empty },
  ["Agent:path"] = { maybe(path) },
}
