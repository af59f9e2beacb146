-- Worlds on any zone, in metres, and ways to run and watch them.
local prowl = require "prowl"

local worlds = {}

-- `fog = true` gives it a default one.
function worlds.new(zone, options)
  options = options or {}
  options.zone, options.defaults = zone, options.defaults or { radius = 0.3, speed = 3 }
  options.fog = options.fog == true and prowl.fog.new { zone = zone } or options.fog or nil
  return prowl.world.new(options)
end

-- `each` gets the time that the next update ends at. If it gives a value the run ends, and gives the time so far.
function worlds.run(world, seconds, each, rate)
  rate = rate or 30
  for update = 1, math.floor(seconds * rate + 0.5) do
    if each and each(update / rate) then return (update - 1) / rate end
    world:update(1 / rate)
  end
end

-- A list that gains { event =, time =, the handler's arguments } for each of those events.
function worlds.record(world, ...)
  local log = {}
  for _, event in ipairs { ... } do
    world:on(event, function(...) log[#log + 1] = { event = event, time = world:time(), ... } end)
  end
  return log
end

function worlds.doing(npc) return (select(2, npc:status())) end

return worlds
