-- Seeded random numbers (L'Ecuyer's two combined generators). No product reaches 2^53, so every Lua gives the same
-- numbers. A generator is plain data, and is saved as such.
local random = {}

local FIRST, SECOND = 2147483563, 2147483399

---From 0 up to, but not including, 1.
---@param generator number[]
---@return number
function random.share(generator)
  local first, second = generator[1] * 40014 % FIRST, generator[2] * 40692 % SECOND
  generator[1], generator[2] = first, second
  return (first - second) % FIRST / FIRST
end

---@param generator number[]
---@param low integer
---@param high integer
---@return integer
function random.integer(generator, low, high) return low + math.floor(random.share(generator) * (high + 1.0 - low)) end

---@param seed integer
---@return number[] generator
function random.new(seed)
  local low, high = seed % 67108864, math.floor(seed / 67108864) % 134217728
  local generator = { low + 1, high + 1 }
  -- Squaring keeps the numbers of neighbouring seeds from moving in step.
  for _ = 1, 4 do
    local bits = random.integer(generator, 0, 67108863)
    generator[1] = (bits * bits + low) % (FIRST - 1) + 1
    generator[2] = (generator[2] + bits) % (SECOND - 1) + 1
  end
  return generator
end

return random
