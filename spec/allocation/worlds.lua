-- A world's perception. A world is Lua, and promises nothing after a lack of memory, so each case makes its own.
local prowl = require "prowl"
local support = require "spec.allocation.support"

local B = prowl.behaviour
local cases, add = support.cases(support.yard, function(_, result) return support.describe(result) end)

local function populate(zone, behaviour)
  local world = prowl.world.new { zone = zone, notice = 0.1, defaults = { radius = 0.3, speed = 3 } }
  world:on("script_error", function(_, message) error(message, 0) end)
  local thief = assert(world:spawn { position = { 3, 7 }, team = 2, driven = true })
  return world, assert(world:spawn { position = { 1, 1 }, sight = { radius = 9 }, behaviour = behaviour }), thief
end

add("NPCs that see, hear and are told", function(zone)
  local world, guard, thief = populate(zone, B.notice())
  world:noise(4, 2, 8, thief)
  world:update(0.2)
  guard:inform(thief)
  thief.agent:set_position(11, 4)
  world:alert(1, thief)
  world:update(0.2)
  return { guard:awareness(), guard:target().x, guard:can_reach(thief), #world.perception:encode() }
end)

add("an NPC that sees a throng", function(zone)
  local world, guard = populate(zone)
  for i = 1, 6 do
    assert(world:spawn { position = { 1 + i / 4, 2 }, team = 2, driven = true })
  end
  world:update(0.2)
  return { #guard:contacts() }
end)

add("an NPC that seeks", function(zone)
  local world, guard = populate(zone, B.seek())
  world:update(0.01)
  return { guard.agent:goal() }
end)

for _, case in ipairs(cases) do
  case.failures = { "once", "for good" }
end

return cases
