-- Small helpers for moving things smoothly.
local motion = {}

---@param value number
---@param low number
---@param high number
---@return number
function motion.clamp(value, low, high) return math.max(low, math.min(value, high)) end

---@param x number
---@param y number
---@return number
function motion.length(x, y) return math.sqrt(x * x + y * y) end

---Moves a value toward a goal, by the same amount in a second whatever the frame rate.
---@param value number
---@param goal number
---@param rate number
---@param dt number
---@return number
function motion.ease(value, goal, rate, dt) return goal + (value - goal) * math.exp(-rate * dt) end

---The way that WASD or the arrows point on the screen: a unit vector, or zero.
---@return number x, number y
function motion.keys()
  local down = love.keyboard.isDown
  local x = (down("d", "right") and 1 or 0) - (down("a", "left") and 1 or 0)
  local y = (down("s", "down") and 1 or 0) - (down("w", "up") and 1 or 0)
  local length = math.max(motion.length(x, y), 1)
  return x / length, y / length
end

return motion
