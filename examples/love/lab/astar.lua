-- Grid A*, a cell at a time. Every figure on the board is read from Prowl's own search job.
local board = require "lab.board"
local hud = require "shared.hud"
local prowl = require "prowl"
local theme = require "shared.theme"

---@class example.AStar
---@field grid prowl.Grid
---@field start integer[]
---@field goal integer[]
---@field job any
---@field steps integer
---@field is_done boolean
---@field brush? "start"|"goal"|"wall"|"floor" what a drag puts down
local Page = { name = "Grid A*", hint = "walls, S or E" }
Page.__index = Page

local CELL = 56
local ROWS = {
  "................",
  "......###.......",
  "........#...#...",
  "........#...#...",
  "........#...#...",
  "........#...###.",
  "....#...#.......",
  "....#####.......",
  "..........##....",
  "................",
}
local FILLS = {
  wall = theme.rgb(0x6b76a8),
  unseen = theme.panel,
  open = theme.mix(theme.panel, theme.teal, 0.36),
  closed = theme.mix(theme.panel, theme.violet, 0.3),
}
Page.FILLS = FILLS

---@return example.AStar
function Page.new()
  local grid = assert(prowl.grid.from_rows(ROWS, { cell_size = CELL, origin = { board.x, board.y } }))
  local page = setmetatable({ grid = grid, start = { 3, 5 }, goal = { 15, 4 } }, Page)
  page:go_to(0)
  return page
end

---A job only goes forward, so each visit runs a new one.
---@param steps number
function Page:go_to(steps)
  self.job = self.grid:start_search(self.start[1], self.start[2], self.goal[1], self.goal[2], { method = "astar" })
  self.steps, self.is_done = 0, false
  while self.steps < steps and not self.is_done do
    self.steps, self.is_done = self.steps + 1, self.job:step(1)
  end
end

---@param column integer
---@param row integer
---@return "start"|"goal"|nil
function Page:pin_at(column, row)
  if column == self.start[1] and row == self.start[2] then return "start" end
  if column == self.goal[1] and row == self.goal[2] then return "goal" end
end

---@param x number
---@param y number
---@param is_first boolean whether the button has just gone down
function Page:drag(x, y, is_first)
  local column, row = self.grid:to_cell(x, y)
  if not column then return end
  local pin, is_wall = self:pin_at(column, row), self.grid:is_blocked(column, row)
  if is_first then self.brush = pin or is_wall and "floor" or "wall" end
  if pin then return end
  if self.brush == "wall" or self.brush == "floor" then
    self.grid:set_blocked(column, row, self.brush == "wall")
  elseif self.brush and not is_wall then
    self[self.brush] = { column, row }
  end
  self:go_to(self.is_done and math.huge or self.steps)
end

---@param column integer
---@param row integer
---@return string? state
function Page:draw_cell(column, row)
  local state, g, h, order = self.job:cell(column, row)
  local x, y = board.x + (column - 1) * CELL, board.y + (row - 1) * CELL
  theme.use(FILLS[self.grid:is_blocked(column, row) and "wall" or state or "unseen"])
  love.graphics.rectangle("fill", x + 1, y + 1, CELL - 2, CELL - 2, 5)
  if not state or self:pin_at(column, row) then return state end
  hud.text(("%.1f"):format(g + h), theme.body, theme.text, x, y + 6, CELL, "center")
  hud.text(("%.1f"):format(g), theme.tiny, theme.amber, x + 4, y + 39)
  hud.text(("%.1f"):format(h), theme.tiny, theme.teal, x, y + 39, CELL - 4, "right")
  if order == self.steps then
    theme.use(theme.text)
    love.graphics.setLineWidth(2)
    love.graphics.rectangle("line", x + 1, y + 1, CELL - 2, CELL - 2, 5)
    local sum = ("F = %.2f + %.2f = %.2f"):format(g, h, g + h)
    if not self.is_done then board.verdict("Closed the cell with the least F.\n" .. sum) end
  end
  return state
end

function Page:draw_result()
  local path, reason = self.job:result()
  if not path then return board.verdict(("No path: %s. Prowl knows that without searching."):format(reason)) end
  local line = {}
  for i = 1, #path do
    line[2 * i - 1], line[2 * i] = self.grid:to_world(path:point(i))
  end
  board.stroke(theme.amber, 4, line)
  board.verdict(("Reached the goal by a path %.1f cells long."):format(path:length()))
end

function Page:draw()
  board.notes(
    "Step " .. self.steps,
    "Each step closes the open cell with the least F, and opens its neighbours. "
      .. "H never overestimates, so the first path to close the goal is the shortest."
  )
  local counts, columns, rows = { open = 0, closed = 0 }, self.grid:size()
  for row = 1, rows do
    for column = 1, columns do
      local state = self:draw_cell(column, row)
      if state then counts[state] = counts[state] + 1 end
    end
  end
  if self.is_done then self:draw_result() end
  board.pin("S", theme.teal, self.grid:to_world(self.start[1], self.start[2]))
  board.pin("E", theme.coral, self.grid:to_world(self.goal[1], self.goal[2]))
  board.row(0, theme.text, "F = G + H", "top")
  board.row(1, theme.amber, "G, the cost so far", "left")
  board.row(2, theme.teal, "H, the estimate to go", "right")
  board.row(4, FILLS.open, "Open cells", counts.open)
  board.row(5, FILLS.closed, "Closed cells", counts.closed)
end

return Page
