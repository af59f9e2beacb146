-- A seeded generator (Park and Miller's) that gives the same numbers on every Lua.
local MODULUS = 2147483647

return function(seed)
  local state, random = (seed * 7919.0 + 104729) % MODULUS, {}

  -- From `low` (0) up to `high` (1).
  function random.number(low, high)
    state = state * 48271 % MODULUS
    return (low or 0) + ((high or 1) - (low or 0)) * state / MODULUS
  end

  function random.integer(low, high) return low + math.floor(random.number() * (high - low + 1)) end
  function random.chance(share) return random.number() < share end
  function random.pick(list) return list[random.integer(1, #list)] end

  for _ = 1, 4 do
    random.number()
  end
  return random
end
