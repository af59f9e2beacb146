-- The funnel, a portal at a time.
local board = require "lab.board"
local corridor = require "lab.corridor"
local theme = require "shared.theme"

---@class example.Funnel
---@field course example.Course
---@field portals table[]
---@field history example.FunnelStep[]
---@field steps integer
---@field is_done boolean
local Page = { name = "The funnel", hint = "S or E" }
Page.__index = Page

local CORRIDOR = theme.mix(theme.panel, theme.violet, 0.22)

---@param course example.Course
---@return example.Funnel
function Page.new(course)
  local page = setmetatable({ course = course }, Page)
  page:go_to(0)
  return page
end

---@param steps number
function Page:go_to(steps)
  self.portals = corridor.portals(self.course.zone, self.course:path "funnel")
  self.history = corridor.pull(self.course.start, self.portals)
  self.steps = math.min(steps, #self.history)
  self.is_done = self.steps == #self.history
end

---@param x number
---@param y number
---@param is_first boolean
function Page:drag(x, y, is_first)
  self.course:drag(x, y, is_first)
  self:go_to(self.is_done and math.huge or 0)
end

---@param step example.FunnelStep
local function draw_funnel(step)
  local apex, left, right = step.apex, step.left, step.right
  theme.use(theme.text, 0.2)
  love.graphics.polygon("fill", apex[1], apex[2], left[1], left[2], right[1], right[2])
  board.stroke(theme.teal, 3, { apex[1], apex[2], left[1], left[2] })
  board.stroke(theme.coral, 3, { apex[1], apex[2], right[1], right[2] })
end

function Page:draw()
  local step = self.history[self.steps]
  self.course:draw_ground()
  theme.use(CORRIDOR)
  for _, portal in ipairs(self.portals) do
    love.graphics.polygon("fill", portal.triangle)
  end
  for i, portal in ipairs(self.portals) do
    local line, is_current = { portal.left[1], portal.left[2], portal.right[1], portal.right[2] }, i == step.portal
    board.stroke(is_current and theme.text or theme.violet, is_current and 3 or 1, line)
  end
  if not self.is_done then draw_funnel(step) end
  board.stroke(theme.amber, 4, step.corners)
  board.pin("A", theme.amber, step.apex[1], step.apex[2])
  self.course:draw_pins()

  board.notes(
    ("Portal %d of %d"):format(step.portal, #self.portals),
    "A* has picked a corridor of triangles. The edges between them are portals. "
      .. "The funnel is all that the apex can see through the portals so far, and it only ever narrows."
  )
  board.row(0, theme.violet, "Corridor and portals")
  board.row(1, theme.text, "This portal")
  board.row(2, theme.teal, "Left side")
  board.row(3, theme.coral, "Right side")
  board.row(4, theme.amber, "Apex, and the path so far")
  board.verdict(step.note)
end

return Page
