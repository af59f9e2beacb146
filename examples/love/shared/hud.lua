-- What is drawn over every example, in screen pixels: its title, its figures, its controls and its ending.
local theme = require "shared.theme"

local hud = {}

local MARGIN, PADDING, BAR_HEIGHT = 16, 14, 40

---@param x number
---@param y number
---@param width number
---@param height number
function hud.panel(x, y, width, height)
  theme.use(theme.panel, 0.92)
  love.graphics.rectangle("fill", x, y, width, height, 8)
  theme.use(theme.line)
  love.graphics.setLineWidth(1)
  love.graphics.rectangle("line", x + 0.5, y + 0.5, width - 1, height - 1, 8)
end

---@param text string
---@param font any
---@param color number[]
---@param x number
---@param y number
---@param width? number at which to wrap
---@param align? "left"|"center"|"right"
function hud.text(text, font, color, x, y, width, align)
  theme.use(color, color[4])
  love.graphics.printf(text, font, math.floor(x), math.floor(y), width or theme.width, align)
end

---@param share number from 0 to 1
---@param color number[]
---@param x number
---@param y number
---@param width number
---@param height number
function hud.gauge(share, color, x, y, width, height)
  theme.use(theme.line)
  love.graphics.rectangle("fill", x, y, width, height)
  theme.use(color)
  love.graphics.rectangle("fill", x, y, width * share, height)
end

---@param title string
---@param goal string
function hud.title(title, goal)
  hud.panel(MARGIN, MARGIN, math.max(theme.large:getWidth(title), theme.small:getWidth(goal)) + 2 * PADDING, 64)
  hud.text(title, theme.large, theme.text, MARGIN + PADDING, MARGIN + 9)
  hud.text(goal, theme.small, theme.muted, MARGIN + PADDING, MARGIN + 39)
end

---@param figures { [1]: string, [2]: string|number, [3]: number[]? }[] a label, a value and perhaps its colour
function hud.figures(figures)
  local each = 96
  local left = theme.width - MARGIN - each * #figures
  hud.panel(left, MARGIN, each * #figures, 64)
  for i, figure in ipairs(figures) do
    local x = left + each * (i - 1)
    hud.text(tostring(figure[2]), theme.large, figure[3] or theme.text, x, MARGIN + 9, each, "center")
    hud.text(figure[1], theme.small, theme.muted, x, MARGIN + 39, each, "center")
  end
end

---@param key string
---@param x number
---@param y number
---@return number width
function hud.keycap(key, x, y)
  local width = math.max(theme.small:getWidth(key) + 14, 22)
  theme.use(theme.line)
  love.graphics.rectangle("fill", x, y, width, 22, 5)
  hud.text(key, theme.small, theme.text, x, y + 3, width, "center")
  return width
end

---A key, over the thing that it works.
---@param key string one letter
---@param x number
---@param y number
function hud.prompt(key, x, y) hud.keycap(key, x - 11, y - 11) end

---@param controls string[][] pairs of a key and what it does
function hud.controls(controls)
  local x, top = MARGIN, theme.height - BAR_HEIGHT
  theme.use(theme.panel, 0.94)
  love.graphics.rectangle("fill", 0, top, theme.width, BAR_HEIGHT)
  for _, control in ipairs(controls) do
    x = x + hud.keycap(control[1], x, top + 9) + 7
    hud.text(control[2], theme.small, theme.muted, x, top + 12)
    x = x + theme.small:getWidth(control[2]) + 20
  end
end

---@param outcome "won"|"lost"
---@param headline string
---@param detail string
function hud.ending(outcome, headline, detail)
  local color, top = outcome == "won" and theme.teal or theme.coral, theme.height / 2 - 80
  theme.use(theme.ink, 0.85)
  love.graphics.rectangle("fill", 0, top, theme.width, 150)
  theme.use(color)
  love.graphics.rectangle("fill", 0, top, theme.width, 3)
  hud.text(headline, theme.huge, color, 0, top + 28, theme.width, "center")
  hud.text(detail .. "  Press R to play again.", theme.body, theme.text, 0, top + 98, theme.width, "center")
end

---@param seconds number
---@return string
function hud.clock(seconds) return ("%d:%02d"):format(math.floor(math.ceil(seconds) / 60), math.ceil(seconds) % 60) end

return hud
