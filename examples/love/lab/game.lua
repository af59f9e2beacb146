-- The path lab: three pages, and the keys that step through them.
local AStar = require "lab.astar"
local Compare = require "lab.compare"
local Course = require "lab.course"
local Funnel = require "lab.funnel"
local board = require "lab.board"
local hud = require "shared.hud"
local theme = require "shared.theme"

---@class example.Lab
---@field course example.Course
---@field number integer
---@field page any
---@field is_playing boolean
---@field wait number seconds until playing takes its next step
local Lab = {}
Lab.__index = Lab

local PAGES, PAUSES = { AStar, Funnel, Compare }, { 0.08, 0.6 }
local TAB_WIDTH, TAB_TOP, TAB_HEIGHT = 200, 26, 44
local TABS_LEFT = theme.width - 8 - #PAGES * TAB_WIDTH

---@return example.Lab
function Lab.new()
  local lab = setmetatable({ course = Course.new() }, Lab)
  lab:turn_to(1)
  lab.is_playing = true
  return lab
end

---@param number integer
function Lab:turn_to(number)
  self.number, self.page, self.is_playing, self.wait = number, PAGES[number].new(self.course), false, 0
end

---@param dt number
function Lab:update(dt)
  self.wait = self.wait - dt
  if not self.is_playing or self.wait > 0 then return end
  self.page:go_to(self.page.steps + 1)
  self.wait, self.is_playing = PAUSES[self.number], not self.page.is_done
end

---@param key string
function Lab:keypressed(key)
  local number = tonumber(key, 10)
  if PAGES[number] then self:turn_to(number) end
  local page = self.page
  if key == "w" and page.show_worst then page:show_worst() end
  if not page.go_to then return end
  local steps = ({ right = page.steps + 1, left = math.max(page.steps - 1, 0), r = 0, ["return"] = math.huge })[key]
  if steps or key == "space" and page.is_done then page:go_to(steps or 0) end
  self.is_playing = key == "space" and not self.is_playing
end

---@param x number
---@param y number
function Lab:mousepressed(x, y)
  local tab = math.floor((x - TABS_LEFT) / TAB_WIDTH) + 1
  if y >= board.y then
    self.page:drag(x, y, true)
  elseif PAGES[tab] then
    self:turn_to(tab)
  end
end

---@param x number
---@param y number
function Lab:mousemoved(x, y)
  if love.mouse.isDown(1) then self.page:drag(x, y, false) end
end

function Lab:draw() self.page:draw() end

function Lab:draw_hud()
  hud.title("Path lab", "See how a path is found.")
  for i, page in ipairs(PAGES) do
    local x = TABS_LEFT + (i - 1) * TAB_WIDTH
    hud.panel(x, TAB_TOP, TAB_WIDTH - 8, TAB_HEIGHT)
    hud.keycap(tostring(i), x + 11, TAB_TOP + 11)
    hud.text(page.name, theme.body, i == self.number and theme.teal or theme.muted, x + 42, TAB_TOP + 13)
  end
  local controls = { { "W", "worst goal" } }
  if self.page.go_to then
    local play = { "Space", self.is_playing and "pause" or "play" }
    controls = { { "Right", "step" }, { "Left", "back" }, play, { "Enter", "finish" }, { "R", "rewind" } }
  end
  table.insert(controls, { "Drag", self.page.hint })
  table.insert(controls, { "Esc", "menu" })
  hud.controls(controls)
end

return Lab
