-- A position query as users write it, and the methods of an NPC that run one and reserve a place.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local curves = require "prowl.squad.curves"
local measures = require "prowl.squad.measures"
local options = require "prowl.behaviour.options"
local query = require "prowl.squad.query"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"

---@class prowl.Npc
local Npc = {}
local positions = { Npc = Npc }

local MOST_TESTS = 16
local NAME = "behaviour.position"
local MEASURE_NAMES =
  '"distance", "walk", "sight", "exposure", "friends", "angle", "behind", "peek", "influence", "search"'
local TEST = check.schema(
  "min:number max:number weight:number of:place from:number to:number curve:curve map:name reserved:flag",
  { place = options.types.place, name = options.types.name, curve = curves.type },
  "tests."
)
local winner = {}

---@class prowl.PositionTest
---@field [1] string|fun(npc: prowl.Npc, point: number[]): number|boolean|nil what to measure
---@field min? number a candidate that measures less is ruled out
---@field max? number
---@field weight? number negative to prefer low values
---@field of? prowl.Point|string the anchor
---@field from? number the value at the start of the curve
---@field to? number the value at its end
---@field curve? prowl.Curve
---@field map? string the influence map
---@field reserved? boolean count only the places that friends have reserved

---Checks a query's tests, and raises at the line that called the caller.
---@param list table
---@return prowl.PositionTest[]
function positions.read_tests(list)
  local tests = {}
  local is_list = #list <= MOST_TESTS and (list[1] or next(list) == nil)
  check.that(NAME, "tests", list, is_list, ("a list of at most %d tests"):format(MOST_TESTS), 1)
  for i, given in ipairs(list) do
    given = type(given) == "function" and { given } or given
    check.that(NAME, "tests", given, type(given) == "table", 'a list such as { { "walk", weight = -1 } }', 1)
    local what, rest = given[1], {}
    for key, value in next, given do
      if key ~= 1 then rest[key] = value end
    end
    local is_known = type(what) == "function" or measures.by_name[what or false]
    check.that(NAME, "test", what, is_known, MEASURE_NAMES .. " or a function", 1)
    local test = check.read(NAME, rest, TEST, 1)
    if what == "influence" then check.value(NAME, "tests.map", test.map, "text", 1) end
    if test.to and test.to == (test.from or 0) then check.fail(NAME, "'from' and 'to' must differ", 1) end
    test[1], test.weight, tests[i] = what, test.weight or (test.min or test.max) and 0 or 1, test
  end
  return tests
end

---Runs the query of a behaviour.position at once, whatever the budget. It reserves nothing.
---@param position prowl.Behaviour
---@return number? x nil if no candidate passes
---@return number|string y or the reason
---@return number? z
function Npc:find_position(position)
  local world, node = arguments.live("npc:find_position", self), tree.node(position)
  check.that("npc:find_position", "position", position, node and node.tests, "what behaviour.position gave")
  local run = self.spare_query or {}
  self.spare_query, run.is_under_way = false, false -- a test may make a query of its own
  local _, reason = query.advance(run, self, node --[[@as table]], true)
  self.spare_query = run --[[@as any]]
  if reason then return nil, reason end
  query.candidate(self, run, run.best, winner)
  if world.dimensions == 2 then return winner[1], winner[2] end
  return winner[1], winner[2], winner[3]
end

---Keeps its friends' queries away from a point, in place of the last. With no point it reserves nothing.
---@param ... number|prowl.Point|nil
function Npc:reserve(...)
  local world = arguments.live("npc:reserve", self)
  if ... ~= nil then
    space.copy(self.spot, arguments.point("npc:reserve", world, ...))
  else
    self.spot[1] = nil
  end
end

return positions
