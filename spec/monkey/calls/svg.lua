local V = require "spec.monkey.values"
local common = require "spec.monkey.common"

local boolean, list, options, record = V.boolean, V.list, V.options, V.record
local length, point, path, scratch_file = V.length, V.point, common.path, common.scratch_file
local stage_zone = common.stage_zone

local style = options { fill = "red", width = 2, opacity = 0.5, dashed = boolean }

return {
  ["prowl.svg.new"] = { record({ zone = stage_zone }, { size = 200, title = "<&>", flip = boolean }) },
  ["Picture:line"] = { list(point, 2, 4), style },
  ["Picture:polygon"] = { list(point, 3, 4), style },
  ["Picture:rectangle"] = { point, length, length, style },
  ["Picture:circle"] = { point, length, style },
  ["Picture:text"] = { point, V.name, style },
  ["Picture:marker"] = { point, style },
  ["Picture:key"] = { "red", V.name },
  ["Picture:path"] = { path, style },
  ["Picture:grid"] = { V.object "Grid" },
  ["Picture:crowd"] = { V.object "Crowd", options { paths = boolean } },
  ["Picture:world"] = { V.object "World", options { labels = boolean } },
  ["Picture:fog"] = { V.object "Fog", options { team = 2 } },
  ["Picture:save"] = { scratch_file },
}
