local V = require "spec.monkey.values"
local common = require "spec.monkey.common"

local list, object, record, length = V.list, V.object, V.record, V.length
local point, at, merge, path = V.point, V.loose_point, common.merge, common.path
local BODY = common.BODY

return {
  ["Zone:find_cover"] = {
    at,
    list(point, 1, 3),
    record({ apart = 1 }, merge(BODY, { range = length, taken = list(point, 0, 3), fog = object "Fog", into = path })),
  },
}
