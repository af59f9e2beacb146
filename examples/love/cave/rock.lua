-- What the endless rock is like before anyone digs: noise makes its caverns and its veins of gems.
local rock = {}

local HOME, HOME_RADIUS = 8, 4.2 -- the middle tile of the first cavern

---@param column integer
---@param row integer
---@return boolean
function rock.is_solid(column, row)
  local from_home = math.sqrt((column - HOME) ^ 2 + (1.2 * (row - HOME)) ^ 2)
  if from_home < HOME_RADIUS + 3 then return from_home > HOME_RADIUS end
  local broad, fine = love.math.noise(column / 13 + 3.3, row / 10 + 7.1), love.math.noise(column / 4.1, row / 4.1)
  return broad + 0.25 * fine < 0.8
end

---@param column integer
---@param row integer
---@return boolean
function rock.has_gem(column, row) return love.math.noise(column / 3.7 + 40.2, row / 3.7 + 11.9) > 0.86 end

return rock
