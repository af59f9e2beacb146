-- The native work of squads: a search map, and the candidates and detours of position queries.
local prowl = require "prowl"
local support = require "spec.allocation.support"

local function guard()
  local zone = support.yard()
  zone:add_obstacle(support.CRATE)
  zone:add_link { from = { 1, 1 }, to = { 11, 7 }, both_ways = true }
  local world = prowl.world.new { zone = zone, defaults = { radius = 0.5, speed = 2, sight = { radius = 3 } } }
  world:spawn { position = { 1, 3 } }
  return { perception = world.perception, zone = zone, map = world.perception:new_map() }
end

local function start(subject) subject.perception:start_map(subject.map, 1, 9, 0, 2, 50, 1000, 11, 4) end

local function searching()
  local subject = guard()
  start(subject)
  return subject
end

local cases, add = support.cases(guard, function(_, result) return support.describe(result) end)

add("a search map's start", function(subject)
  start(subject)
  return subject.perception:encode_map(subject.map)
end)
add("a search map's copy", function(subject)
  local perception = subject.perception
  return perception:encode_map(perception:new_map(perception:encode_map(subject.map)))
end, { make = searching })
add("a search map after a change", function(subject)
  subject.perception:look_at_map(subject.map, 1, 12, 1)
  return subject.perception:spread_map(subject.map, 1, 12)
end, {
  make = function()
    local subject = searching()
    subject.zone:add_obstacle { x = 9, y = 1, width = 1, height = 1 }
    return subject
  end,
})
add(
  "a searcher's choice",
  function(subject) return { subject.perception:choose_on_map(subject.map, 1, 3, 0, { 11, 4, 0 }, 1) } end,
  { make = searching }
)
add("cover", function(subject) return subject.perception:find_candidates(1, {}, 6, 1, 1, 3, nil, 0, 11, 4) end)
add("a detour", function(subject) return subject.perception:find_detour(1, {}, 2, 11, 1, nil, 0, 8, 1) end)

return cases
