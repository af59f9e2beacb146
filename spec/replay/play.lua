-- Plays every scene on `threads` threads. Gives the hash of all, and then a line with each scene's.
local new_digest = require "spec.replay.digest"
local new_random = require "spec.support.random"
local scenes = require "spec.replay.scenes"

return function(threads)
  local whole, parts = new_digest(), {}
  for seed, scene in ipairs(scenes) do
    local digest = new_digest()
    scene[2](digest.add, new_random(seed), threads)
    parts[seed] = scene[1] .. " " .. whole.add(digest.text())
  end
  return whole.text(), table.concat(parts, ", ")
end
