-- For random worlds, mods and changes, saving at any update and restoring into a fresh world changes nothing.
local new_random = require "spec.support.random"
local packed = require "prowl.world.packed"
local random_world = require "spec.support.random_world"
local saved_scene = require "spec.support.saved_scene"

local UPDATES = 90

-- `carry(world, log)` gives the world in which to go on.
local function play(seed, carry)
  local draw, log = new_random(seed + 1000), {}
  local world = random_world.new(seed, log)
  for update = 1, UPDATES do
    if update <= 5 or draw.chance(0.3) then random_world.change(world, draw) end
    world = carry(world, log)
    random_world.drive(world)
    world:update(draw.pick { 0.1, 0.1, 1 / 30 })
  end
  for npc in world:each() do
    log[#log + 1] = npc:explain() .. (" %.17g %.17g %.17g"):format(npc.agent:heading(), npc:position())
  end
  return log, world:encode()
end

-- Says where two saves first differ.
local function difference(a, b, path, seen)
  if type(a) ~= "table" or type(b) ~= "table" then
    local differs = (a ~= b or tostring(a) ~= tostring(b)) and (a == a or b == b)
    return differs and path .. ": " .. tostring(a):sub(1, 60) .. " and " .. tostring(b):sub(1, 60) or nil
  end
  for _, side in ipairs(seen[a] and {} or { a, b }) do
    seen[a] = true
    for key in pairs(side) do
      local found = type(key) ~= "table" and difference(a[key], b[key], path .. "." .. tostring(key), seen)
      if found then return found end
    end
  end
end

describe("a world that is saved and restored at random", function()
  local first, share = tonumber(os.getenv "PROWL_SEED") or 1, packed.share
  after_each(function() packed.share = share end)
  for seed = first, first + (tonumber(os.getenv "PROWL_FUZZ_RUNS") or 8) - 1 do
    it("has the events and the last save of one that never was, with seed " .. seed, function()
      -- As in a large world, nothing is unpacked or replayed before it must be.
      if seed % 4 < 2 then packed.share = function() return 0 end end
      local draw = new_random(seed + 2000)
      local events, bytes = play(seed, function(world) return world end)
      local restored_events, restored_bytes = play(seed, function(world, log)
        if not draw.chance(0.08) then return world end
        return assert((draw.chance(0.75) and random_world.new(seed, log) or world):restore(world:encode()))
      end)
      for i = 1, math.max(#events, #restored_events) do
        assert.equal(events[i], restored_events[i])
        local is_stranded = events[i]:find "got nil" -- with no ground, it has no random point
        assert.is_nil(not is_stranded and events[i]:match "script_%a+ .*" or nil)
      end
      assert.is_nil(difference(saved_scene.contents(bytes), saved_scene.contents(restored_bytes), "save", {}))
      assert.is_true(bytes == restored_bytes)
    end)
  end
end)
