-- Agents: their bodies, their routes, and what holds them up.
local members = require "prowl.figures.members"
local pen = require "prowl.figures.pen"

local agents = {}

local ROUTE, WAITING, WARNING = { 1, 0.8, 0.2 }, { 1, 0.55, 0.75 }, { 1, 0.3, 0.25 }
local STATES = {
  idle = { 0.75, 0.75, 0.75 },
  moving = { 0.35, 0.75, 1 },
  arrived = { 0.4, 0.9, 0.45 },
  unreachable = { 1, 0.6, 0.2 },
  stuck = WARNING,
  trapped = WARNING,
  stranded = WARNING,
  on_link = members.LINK,
}

-- Kept from call to call, so that drawing makes no garbage.
local settings = {}
local route ---@type prowl.Path?

---@param with prowl.Pen
---@param agent prowl.Agent
---@param color? number[]
function agents.draw_route(with, agent, color)
  local path = agent:path(route)
  if not path then return end
  route = path
  for i = 1, #path - 1 do
    local x1, y1, h1 = pen.place(with.up, path:point(i))
    local x2, y2, h2 = pen.place(with.up, path:point(i + 1))
    with.paint(path:link(i) and members.LINK or color or ROUTE, 0.5)
    if pen.reaches(with, h1) or pen.reaches(with, h2) then with.line(x1, y1, h1, x2, y2, h2) end
  end
end

local function nearer_end(up, x, y, height, ...)
  local x1, y1, h1 = pen.place(up, ...)
  local far_x, far_y, far_z = select(up and 4 or 3, ...) ---@cast far_y number
  local x2, y2, h2 = pen.place(up, far_x, far_y, far_z)
  local first = (x1 - x) ^ 2 + (y1 - y) ^ 2 + (up and h1 - height or 0) ^ 2
  if first <= (x2 - x) ^ 2 + (y2 - y) ^ 2 + (up and h2 - height or 0) ^ 2 then return x1, y1, h1 end
  return x2, y2, h2
end

-- A line to the agent, link or door that it waits for, and a pause sign.
local function draw_wait(with, agent, x, y, height)
  local reason, subject = agent:waiting()
  if not reason then return end
  with.paint(WAITING)
  if reason == "link" then
    with.line(x, y, height, nearer_end(with.up, x, y, height, subject:ends()))
  elseif subject then
    with.line(x, y, height, pen.place(with.up, subject:position()))
  end
  local size = 0.4 * agent:radius()
  with.paint(with.ink)
  for side = -0.6, 0.6, 1.2 do
    with.line(x + side * size, y - size, height, x + side * size, y + size, height)
  end
end

---A driven agent is a square. One that is trapped or stranded is crossed out.
---@param with prowl.Pen
---@param agent prowl.Agent
---@param color? number[] by default it follows the agent's state
---@param opacity? number
function agents.draw_body(with, agent, color, opacity)
  local radius, heading, state = agent:radius(), agent:heading(), agent:state()
  local x, y, height = pen.place(with.up, agent:position())
  if not pen.reaches(with, height) then return end
  local is_driven = agent:settings(settings).driven
  local body = is_driven and pen.ring(x, y, 1.25 * radius, 4, heading + math.pi / 4) or pen.ring(x, y, radius)
  pen.shape(with, body, height, color or STATES[state], opacity or 0.5)
  with.line(x, y, height, x + 1.5 * radius * math.cos(heading), y + 1.5 * radius * math.sin(heading), height)
  if STATES[state] == WARNING then
    with.paint(WARNING)
    with.outline(pen.ring(x, y, 1.4 * radius), height)
    if state ~= "stuck" then pen.cross(with, x, y, height, radius) end
  end
  draw_wait(with, agent, x, y, height)
  local goal_x, goal_y, goal_z = agent:goal()
  if goal_x and goal_y and agent:order() == "pursue" then
    with.paint(WARNING, 0.6)
    with.line(x, y, height, pen.place(with.up, goal_x, goal_y, goal_z))
  end
end

---@param with prowl.Pen
---@param crowd prowl.Crowd
---@param options { color: number[]?, paths: boolean? }
function agents.draw_crowd(with, crowd, options)
  for agent in crowd:each() do
    if options.paths ~= false then agents.draw_route(with, agent) end
  end
  for agent in crowd:each() do
    agents.draw_body(with, agent, options.color)
  end
end

return agents
