-- Seeded random numbers, from the core's generator. A generator is the two halves of its state, so it is plain data.
local native = require("prowl.core").random

local random = {}

---From 0 up to, but not including, 1.
---@param generator number[]
---@return number
function random.share(generator)
  local share
  share, generator[1], generator[2] = native.next(generator[1], generator[2])
  return share
end

---@param generator number[]
---@param low integer
---@param high integer
---@return integer
function random.integer(generator, low, high) return low + math.floor(random.share(generator) * (high + 1.0 - low)) end

---@param seed integer
---@return number[] generator
function random.new(seed) return { math.floor(math.floor(seed / 2 ^ 32) % 2 ^ 32), math.floor(seed % 2 ^ 32) } end

return random
