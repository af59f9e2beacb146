-- The funnel's path beside the shortest, and a map of the goals for which the two differ.
local board = require "lab.board"
local theme = require "shared.theme"

---@class example.Compare
---@field course example.Course
---@field misses { goal: number[], excess: number }[]
---@field tried integer
---@field worst? { goal: number[], excess: number }
local Page = { name = "Funnel or shortest", hint = "S or E" }
Page.__index = Page

local SPACING, SAME = 14, 1e-6

---@param course example.Course
---@return example.Compare
function Page.new(course)
  local page = setmetatable({ course = course }, Page)
  page:survey()
  return page
end

---How much longer the funnel's path is, as a share of the shortest.
---@param goal number[]
---@return number
function Page:excess(goal)
  local shortest = self.course:path("shortest", goal):length()
  return shortest > 0 and self.course:path("funnel", goal):length() / shortest - 1 or 0
end

---Tries both methods from the start to some two thousand goals.
function Page:survey()
  self.misses, self.tried, self.worst = {}, 0, nil
  for y = board.y + SPACING / 2, board.y + board.height, SPACING do
    for x = board.x + SPACING / 2, board.x + board.width, SPACING do
      if self.course.zone:contains(x, y) then
        local trip = { goal = { x, y }, excess = self:excess { x, y } }
        self.tried = self.tried + 1
        if trip.excess > SAME then table.insert(self.misses, trip) end
        if trip.excess > (self.worst and self.worst.excess or SAME) then self.worst = trip end
      end
    end
  end
end

---@param x number
---@param y number
---@param is_first boolean
function Page:drag(x, y, is_first)
  self.course:drag(x, y, is_first)
  if self.course.held == "start" then self:survey() end
end

function Page:show_worst() self.course.goal = self.worst and self.worst.goal or self.course.goal end

function Page:draw()
  local course = self.course
  local funnel, shortest, excess = course:path "funnel", course:path "shortest", self:excess(course.goal)
  course:draw_ground()
  theme.use(theme.violet, 0.7)
  for _, miss in ipairs(self.misses) do
    love.graphics.circle("fill", miss.goal[1], miss.goal[2], 1 + 4 * math.sqrt(miss.excess / self.worst.excess), 12)
  end
  board.stroke(theme.amber, 6, funnel:coordinates())
  board.stroke(theme.teal, 3, shortest:coordinates())
  course:draw_pins()

  board.notes(
    excess > SAME and ("%.1f%% too long"):format(100 * excess) or "The same path",
    "The funnel finds the best path inside one corridor, but A* has to pick that corridor by rough distances. "
      .. "Prowl's default method finds the true shortest path."
  )
  board.row(0, theme.amber, 'method = "funnel"', ("%.1f"):format(funnel:length()))
  board.row(1, theme.teal, 'method = "shortest"', ("%.1f"):format(shortest:length()))
  board.row(3, theme.violet, "Goals where they differ", ("%.0f%%"):format(100 * #self.misses / self.tried))
  board.row(4, theme.violet, "The worst of them", ("+%.1f%%"):format(self.worst and 100 * self.worst.excess or 0))
  board.verdict "The larger the dot, the more the funnel loses on the way there from S."
end

return Page
