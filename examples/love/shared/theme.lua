-- The colours and the type of every example.

---@param hex integer such as 0xff8800
---@return number[]
local function rgb(hex) return { math.floor(hex / 65536) / 255, math.floor(hex / 256) % 256 / 255, hex % 256 / 255 } end

local theme = {
  rgb = rgb,
  width = love.graphics.getWidth(),
  height = love.graphics.getHeight(),

  ink = rgb(0x090c18),
  panel = rgb(0x141a2e),
  line = rgb(0x2f3a5c),
  muted = rgb(0x94a0c4),
  text = rgb(0xf1f4ff),
  white = rgb(0xffffff),
  teal = rgb(0x46e3c6),
  coral = rgb(0xff5d6c),
  amber = rgb(0xffc65c),
  violet = rgb(0xa48bff),

  tiny = love.graphics.newFont(10),
  small = love.graphics.newFont(13),
  body = love.graphics.newFont(15),
  large = love.graphics.newFont(22),
  huge = love.graphics.newFont(46),
}

---@param color number[]
---@param opacity? number
function theme.use(color, opacity) love.graphics.setColor(color[1], color[2], color[3], opacity or 1) end

---@param from number[]
---@param to number[]
---@param share number from 0 to 1
---@return number[]
function theme.mix(from, to, share)
  local color = {}
  for i = 1, 3 do
    color[i] = from[i] + (to[i] - from[i]) * share
  end
  return color
end

return theme
