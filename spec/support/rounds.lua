-- Plays one seeded round of hide-and-seek, with two seekers and four hiders who start at random.
local hide_and_seek = require "prowl.hide_and_seek"
local testing = require "prowl.testing"

local rounds = { DURATION = 180 }

function rounds.set_up(map, seed, hider, seeker)
  local scene = testing.scene(map, { seed = seed, dt = 1 / 15 })
  local round =
    hide_and_seek.new(scene.world, { count = 8, duration = rounds.DURATION, hider = hider, seeker = seeker })
  local seekers, hiders = {}, {}
  for i, point in ipairs(scene:points "S") do
    seekers[i] = scene.world:spawn { position = point, team = 1, speed = 3.5, sight = { radius = 8, angle = 2.1 } }
  end
  for i = 1, 4 do
    local point = { scene.zone:random_point { seed = seed * 4 + i } }
    hiders[i] = scene.world:spawn { position = point, team = 2, sight = { radius = 8, angle = 2.1 } }
  end
  round:start { seekers = seekers, hiders = hiders }
  return scene, round, hiders
end

-- The mean seconds until a hider is tagged, and until one is first seen. One that never is counts as the whole round.
function rounds.play(map, seed, hider, seeker)
  local scene, round, hiders = rounds.set_up(map, seed, hider, seeker)
  assert(scene:run_until(function() return round:update() == "over" end, 200))
  local seen, lasted, unseen = {}, 0, 0
  for _, event in ipairs(scene:events "spotted") do
    seen[event.detail] = seen[event.detail] or event.time - 8
  end
  for _, npc in ipairs(hiders) do
    lasted = lasted + (round:result().tagged[npc:id()] or rounds.DURATION) / #hiders
    unseen = unseen + (seen[npc] or rounds.DURATION) / #hiders
  end
  return lasted, unseen
end

function rounds.average(map, count, hider, seeker)
  local lasted, unseen = 0, 0
  for seed = 1, count do
    local one, other = rounds.play(map, seed, hider, seeker)
    lasted, unseen = lasted + one / count, unseen + other / count
  end
  return lasted, unseen
end

return rounds
