local V = require "spec.monkey.values"
local common = require "spec.monkey.common"

local boolean, integer, maybe, number = V.boolean, V.integer, V.maybe, V.number
local object, one_of, options, record = V.object, V.one_of, V.options, V.record
local angle, cell, length, point = V.angle, V.cell, V.length, V.point
local at, team, merge, mode = V.loose_point, V.team, common.merge, common.mode
local SIGHT, stage_zone = common.SIGHT, common.stage_zone

local FOG = { mode = mode, async = boolean, threads = V.threads, fade = number(0, 1), color = { 0, 0, 0.5 } }
local EXPLORER = merge(SIGHT, { team = team, heading = angle })
local STALKER = { team = team, radius = length, height = length, linger = 1 }
local floor = maybe(one_of(1, 1, 2))
local pixels = options {
  team = team,
  floor = 1,
  region = { 2, 3, 4, 5 },
  blur = integer(0, 8),
  layout = one_of("light", "mask", "overlay"),
}
local function watcher(required, optional)
  optional = merge(optional, { id = V.id })
  return one_of(
    record(merge(required, { position = point }), optional),
    record(merge(required, { agent = object "Agent" }), optional)
  )
end

return {
  ["Fog:floor_heights"] = { V.maybe(1) },
  ["prowl.fog.new"] = {
    one_of(
      record({ zone = stage_zone, cell_size = one_of(0.5, 1, 3) }, FOG),
      record({ zone = stage_zone, cell_size = 1, wall_depth = length }, FOG),
      record({ grid = object "Grid" }, FOG),
      record({ width = integer(12, 70), height = integer(12, 70) }, FOG)
    ),
  },
  ["prowl.fog.decode"] = {
    V.save "Fog",
    options { zone = stage_zone, crowd = object "Crowd", async = boolean, threads = V.threads },
  },
  ["Fog:restore"] = { V.save "Fog", options { crowd = object "Crowd", check = boolean } },
  ["Fog:update"] = { V.seconds },
  ["Fog:get"] = { V.id },
  ["Fog:add_explorer"] = { watcher({ radius = length }, EXPLORER) },
  ["Fog:add_stalker"] = { watcher({}, STALKER) },
  ["Fog:state_at"] = { at, maybe(team) },
  ["Fog:cell"] = { cell, cell, maybe(team), floor },
  ["Fog:line_of_sight"] = { at, at },
  ["Fog:sightings"] = { V.filled },
  ["Fog:explored_fraction"] = { maybe(team) },
  ["Fog:floor_at"] = { at },
  ["Fog:set_zone"] = { object "Zone" },
  ["Fog:to_cell"] = { at },
  ["Fog:to_world"] = { cell, cell, floor },
  ["Fog:is_opaque"] = { cell, cell },
  ["Fog:height"] = { cell, cell },
  ["Fog:set_opaque"] = { cell, cell, boolean },
  ["Fog:set_height"] = { cell, cell, length },
  ["Fog:share"] = { team, team, boolean },
  ["Fog:is_shared"] = { team, team },
  ["Fog:reveal"] = { V.shape, maybe(team) },
  ["Fog:reset"] = { maybe(team) },
  ["Fog:pixels"] = { pixels },
  ["Fog:write_pixels"] = { function(monkey) return monkey:image() end, options { team = team, blur = boolean } },
  ["Explorer:set"] = { options(merge(EXPLORER, { position = point, agent = object "Agent" })) },
  ["Explorer:set_position"] = { at },
  ["Explorer:can_see"] = { one_of(at, object "Stalker") },
  ["Explorer:seen_stalkers"] = { V.filled },
  ["Stalker:set"] = { options(merge(STALKER, { position = point, agent = object "Agent" })) },
  ["Stalker:set_position"] = { at },
  ["Stalker:is_visible"] = { maybe(team) },
  ["Stalker:last_seen"] = { maybe(team) },
  ["Stalker:last_seen_age"] = { maybe(team) },
  ["Stalker:reveal"] = { V.seconds, maybe(team) },
}
