-- The navigation mesh and the trip across it, which the funnel's page and the comparison share.
local board = require "lab.board"
local motion = require "shared.motion"
local prowl = require "prowl"
local prowl_love = require "prowl.love"
local theme = require "shared.theme"

---@class example.Course
---@field zone prowl.Zone
---@field start number[]
---@field goal number[]
---@field held "start"|"goal" the end that a drag moves
local Course = {}
Course.__index = Course

-- stylua: ignore
local OUTLINE = {
  36, 130, 190, 112, 340, 124, 500, 110, 660, 122, 800, 112, 896, 140, 884, 280, 900, 420, 890, 540,
  870, 644, 700, 636, 540, 650, 380, 640, 210, 650, 50, 636, 30, 500, 44, 380, 28, 250,
}
local BLOCKS = {
  { 150, 200, 250, 170, 270, 420, 190, 450 },
  { 350, 330, 440, 300, 480, 560, 370, 590 },
  { 380, 175, 560, 165, 540, 225, 400, 240 },
  { 570, 300, 690, 270, 720, 370, 610, 410 },
  { 590, 490, 780, 470, 790, 560, 620, 590 },
  { 700, 170, 820, 190, 790, 260 },
  { 100, 520, 250, 525, 230, 590, 120, 585 },
}

---@return example.Course
function Course.new()
  local zone = assert(prowl.zone.from_shapes { walkable = { OUTLINE }, obstacles = BLOCKS })
  return setmetatable({ zone = zone, start = { 90, 300 }, goal = { 840, 430 }, held = "goal" }, Course)
end

---@param method "funnel"|"shortest"
---@param goal? number[]
---@return prowl.Path
function Course:path(method, goal)
  return assert(self.zone:find_path(self.start, goal or self.goal, { method = method }))
end

---A drag that begins on the start moves it. Any other moves the goal.
---@param x number
---@param y number
---@param is_first boolean
function Course:drag(x, y, is_first)
  if is_first then self.held = motion.length(x - self.start[1], y - self.start[2]) < 24 and "start" or "goal" end
  if self.zone:contains(x, y) then self[self.held] = { x, y } end
end

function Course:draw_ground()
  theme.use(theme.rgb(0x39426b))
  love.graphics.rectangle("fill", board.x, board.y, board.width, board.height, 8)
  prowl_love.draw_zone(self.zone, { fill = theme.panel, edges = theme.line, walls = theme.muted })
end

function Course:draw_pins()
  board.pin("S", theme.teal, self.start[1], self.start[2])
  board.pin("E", theme.coral, self.goal[1], self.goal[2])
end

return Course
