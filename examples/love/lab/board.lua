-- What the lab's three pages share: where the board lies, the notes beside it, and the marks on it.
local hud = require "shared.hud"
local theme = require "shared.theme"

local board = { x = 16, y = 100, width = 896, height = 560, NOTES_X = 946, NOTES_WIDTH = 300 }

---@param heading string
---@param text string
function board.notes(heading, text)
  hud.panel(board.NOTES_X - 18, board.y, board.NOTES_WIDTH + 36, board.height)
  hud.text(heading, theme.large, theme.text, board.NOTES_X, board.y + 16)
  hud.text(text, theme.body, theme.muted, board.NOTES_X, board.y + 54, board.NOTES_WIDTH)
end

---A line of the notes, with a swatch before it and a figure after.
---@param line number
---@param color number[]
---@param label string
---@param figure? string|number
function board.row(line, color, label, figure)
  local y = board.y + 200 + 27 * line
  theme.use(color)
  love.graphics.rectangle("fill", board.NOTES_X, y + 3, 12, 12, 3)
  hud.text(label, theme.body, theme.text, board.NOTES_X + 22, y)
  hud.text(tostring(figure or ""), theme.body, theme.text, board.NOTES_X, y, board.NOTES_WIDTH, "right")
end

---Says what the last step did.
---@param text string
function board.verdict(text)
  hud.text(text, theme.body, theme.amber, board.NOTES_X, board.y + board.height - 76, board.NOTES_WIDTH)
end

---@param letter string
---@param color number[]
---@param x number
---@param y number
function board.pin(letter, color, x, y)
  theme.use(theme.ink)
  love.graphics.circle("fill", x, y, 14)
  theme.use(color)
  love.graphics.circle("fill", x, y, 12)
  hud.text(letter, theme.body, theme.ink, x - 20, y - 9, 41, "center")
end

---@param color number[]
---@param width number
---@param coordinates number[]
function board.stroke(color, width, coordinates)
  theme.use(color)
  love.graphics.setLineWidth(width)
  for i = 1, #coordinates - 1, 2 do
    love.graphics.circle("fill", coordinates[i], coordinates[i + 1], width / 2)
    if coordinates[i + 2] then love.graphics.line(unpack(coordinates, i, i + 3)) end
  end
end

return board
