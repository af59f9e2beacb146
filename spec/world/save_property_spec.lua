-- For random worlds, mods and changes, saving at any update and restoring into a fresh world changes nothing.
local new_random = require "spec.support.random"
local plain = require "prowl.world.plain"
local random_world = require "spec.support.random_world"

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
    log[#log + 1] = npc:explain() .. (" %.17g %.17g"):format(npc:position())
  end
  local bytes = world:encode()
  local data = assert(plain.open(bytes))
  data.user_data = plain.decode(data.user_data)
  return log, bytes, data
end

describe("a world that is saved and restored at random", function()
  local first = tonumber(os.getenv "PROWL_SEED") or 1
  for seed = first, first + (tonumber(os.getenv "PROWL_FUZZ_RUNS") or 8) - 1 do
    it("has the events and the last save of one that never was, with seed " .. seed, function()
      local draw = new_random(seed + 2000)
      local events, bytes, data = play(seed, function(world) return world end)
      local restored_events, restored_bytes, restored_data = play(seed, function(world, log)
        if not draw.chance(0.08) then return world end
        return assert((draw.chance(0.75) and random_world.new(seed, log) or world):restore(world:encode()))
      end)
      for i = 1, math.max(#events, #restored_events) do
        assert.equal(events[i], restored_events[i])
        local is_stranded = events[i]:find "got nil" -- with no ground, it has no random point
        assert.is_nil(not is_stranded and events[i]:match "script_%a+ .*" or nil)
      end
      assert.same(data, restored_data)
      assert.is_true(bytes == restored_bytes)
    end)
  end
end)
