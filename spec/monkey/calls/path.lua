local V = require "spec.monkey.values"
local common = require "spec.monkey.common"

local boolean, integer, list, one_of = V.boolean, V.integer, V.list, V.one_of
local options, record, length, point = V.options, V.record, V.length, V.point
local at, merge, path, budget = V.loose_point, common.merge, common.path, common.budget
local goals = common.goals

local BODY = merge(common.BODY, { keys = list(one_of("gold", "iron"), 0, 2), doors = boolean })
local SEARCH = merge(BODY, { method = one_of("shortest", "funnel"), snap = length, partial = boolean, into = path })

return {
  ["Zone:find_path"] = { at, at, options(SEARCH) },
  ["Zone:reachable"] = { at, at, options(SEARCH) },
  ["Zone:start_search"] = { at, at, options(SEARCH) },
  ["Zone:find_paths"] = {
    list(record { from = point, to = point }, 0, 6),
    options(merge(SEARCH, { threads = V.threads, into = list(path, 0, 4) })),
  },
  ["Zone:prepare"] = { record({ background = boolean }, BODY) },
  ["Zone:start_prepare"] = { options(BODY) },
  ["Zone:is_prepared"] = { options(BODY) },
  ["Zone:field"] = { goals, options(merge(BODY, { snap = length })) },
  ["Path:point"] = { integer(1, 2) },
  ["Path:link"] = { integer(1, 2) },
  ["Path:at"] = { length },
  ["Path:coordinates"] = { V.filled },
  ["Search:step"] = { budget },
  ["Preparation:step"] = { budget },
  ["Field:distance"] = { at },
  ["Field:direction"] = { at },
  ["Field:link"] = { at },
}
