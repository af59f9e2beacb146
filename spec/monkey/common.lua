-- Arguments that several files in calls/ share.
local V = require "spec.monkey.values"

local boolean, integer, list, maybe = V.boolean, V.integer, V.list, V.maybe
local number, object, one_of, options = V.number, V.object, V.one_of, V.options
local record, length, point = V.record, V.length, V.point

local function merge(...)
  local merged = {}
  for _, part in ipairs { ... } do
    for key, value in pairs(part) do
      merged[key] = value
    end
  end
  return merged
end
local path = object "Path"
local budget = one_of(1, 5, 100, math.huge)
local goals = one_of(point, list(point, 1, 4))
local BODY = { clearance = V.clearance, costs = V.costs }
local legend = record({ cell_size = 2 }, { origin = { 1, 1 }, see_through = ",", costs = { [","] = 3 }, plane = "xz" })
local AGENT = merge(BODY, {
  acceleration = one_of(length, math.huge),
  turn_rate = length,
  priority = integer(-2, 2),
  avoid = boolean,
  pushable = boolean,
  links = one_of("auto", "manual"),
})
local SIZE = { radius = number(0.2, 0.8), speed = number(1, 12) }
local mode = one_of("circular", "basic", "accurate")
local SIGHT = { radius = one_of(length, 40, math.huge), angle = number(0, 7), height = length, mode = mode }
local empty = maybe(options {})
local function scratch_file(monkey) return monkey.scratch_file end
local function stage_zone(monkey) return monkey:find "Zone" end

return {
  merge = merge,
  path = path,
  budget = budget,
  goals = goals,
  BODY = BODY,
  legend = legend,
  AGENT = AGENT,
  SIZE = SIZE,
  mode = mode,
  SIGHT = SIGHT,
  empty = empty,
  scratch_file = scratch_file,
  stage_zone = stage_zone,
}
