-- Plain drawings of zones, paths and crowds.
-- luacheck: read globals love
local canvas = require "prowl.love.canvas"
local check = require "prowl.check"

local views = {}

---@class prowl.ZoneViewOptions
---@field project? prowl.Projection
---@field fill? number[]|false
---@field edges? number[]|false
---@field walls? number[]|false
---@field line_width? number in pixels

---@class prowl.PathViewOptions
---@field project? prowl.Projection
---@field color? number[]
---@field up? "y"|"z" for a 3D path; "y" by default
---@field line_width? number in pixels

---@class prowl.CrowdViewOptions
---@field project? prowl.Projection
---@field color? number[] by default it follows each agent's state
---@field paths? boolean
---@field line_width? number in pixels

local ZONE_KEYS = { "project", "fill", "edges", "walls", "line_width" }
local PATH_KEYS = { "project", "color", "up", "line_width" }
local CROWD_KEYS = { "project", "color", "paths", "line_width" }
local NO_OPTIONS = {}

local FILL, EDGES, WALLS = { 0.25, 0.5, 0.7, 0.45 }, { 0.6, 0.8, 1, 0.2 }, { 0.92, 0.95, 1 }
local PATH, LINK, ROUTE = { 1, 0.8, 0.2 }, { 0.85, 0.45, 1 }, { 1, 0.8, 0.2, 0.45 }
local STATES = {
  idle = { 0.75, 0.75, 0.75 },
  moving = { 0.35, 0.75, 1 },
  arrived = { 0.4, 0.9, 0.45 },
  unreachable = { 1, 0.6, 0.2 },
  stuck = { 1, 0.3, 0.25 },
  on_link = LINK,
}
local BODY_SIDES = 16

-- Kept from call to call, so that drawing makes no garbage.
local triangles, walls, outline = {}, {}, {}
local route ---@type prowl.Path?

---@param zone prowl.Zone
---@param options? prowl.ZoneViewOptions
function views.draw_zone(zone, options)
  check.that("prowl.love.draw_zone", "zone", zone, getmetatable(zone) == "prowl.Zone", "a Zone")
  options = check.options("prowl.love.draw_zone", options or NO_OPTIONS, ZONE_KEYS)
  local up = canvas.up(zone)
  local project, size = options.project or canvas.from_above(up), up and 3 or 2
  canvas.begin(options.line_width)
  zone:triangles(triangles)
  for pass = 1, 2 do
    local color = options[pass == 1 and "fill" or "edges"]
    love.graphics.setColor(color or (pass == 1 and FILL or EDGES))
    for at = 1, color == false and 0 or #triangles, 3 * size do
      local x1, y1 = canvas.point(triangles, at, up, project)
      local x2, y2 = canvas.point(triangles, at + size, up, project)
      local x3, y3 = canvas.point(triangles, at + 2 * size, up, project)
      love.graphics.polygon(pass == 1 and "fill" or "line", x1, y1, x2, y2, x3, y3)
    end
  end
  love.graphics.setColor(options.walls or WALLS)
  love.graphics.setLineWidth(2 * love.graphics.getLineWidth())
  for at = 1, options.walls == false and 0 or #zone:walls(walls), 2 * size do
    local x, y = canvas.point(walls, at, up, project)
    love.graphics.line(x, y, canvas.point(walls, at + size, up, project))
  end
  love.graphics.pop()
end

---@param path prowl.Path
---@param project prowl.Projection
---@param color number[]
local function stroke(path, project, color)
  for i = 1, #path - 1 do
    local x, y = project(path:point(i))
    love.graphics.setColor(path:link(i) and LINK or color)
    love.graphics.line(x, y, project(path:point(i + 1)))
  end
end

---Draws a path and its turns. The end of a partial one is hollow.
---@param path prowl.Path
---@param options? prowl.PathViewOptions
function views.draw_path(path, options)
  check.that("prowl.love.draw_path", "path", path, getmetatable(path) == "prowl.Path", "a Path")
  options = check.options("prowl.love.draw_path", options or NO_OPTIONS, PATH_KEYS)
  local project, width = options.project or canvas.from_above(options.up or "y"), options.line_width or 2
  local pixel = canvas.begin(width)
  stroke(path, project, options.color or PATH)
  love.graphics.setColor(options.color or PATH)
  for i = 1, #path do
    local x, y = project(path:point(i))
    local radius = (i == #path and 2.5 or 1.5) * width * pixel
    love.graphics.circle(i == #path and path:is_partial() and "line" or "fill", x, y, radius, BODY_SIDES)
  end
  love.graphics.pop()
end

---@param agent prowl.Agent
---@param up string?
---@param project prowl.Projection
---@param color number[]
local function draw_agent(agent, up, project, color)
  local radius, x, y, z = agent:radius(), agent:position()
  for side = 1, BODY_SIDES do
    local angle = 2 * math.pi * side / BODY_SIDES
    outline[2 * side - 1], outline[2 * side] = canvas.beside(up, project, angle, radius, x, y, z)
  end
  love.graphics.setColor(color[1], color[2], color[3], 0.5)
  love.graphics.polygon("fill", outline)
  love.graphics.setColor(color)
  love.graphics.polygon("line", outline)
  local middle_x, middle_y = project(x, y, z)
  love.graphics.line(middle_x, middle_y, canvas.beside(up, project, agent:heading(), 1.5 * radius, x, y, z))
end

---Draws each agent's body and heading, coloured by its state, and the way ahead of it.
---@param crowd prowl.Crowd
---@param options? prowl.CrowdViewOptions
function views.draw_crowd(crowd, options)
  check.that("prowl.love.draw_crowd", "crowd", crowd, getmetatable(crowd) == "prowl.Crowd", "a Crowd")
  options = check.options("prowl.love.draw_crowd", options or NO_OPTIONS, CROWD_KEYS)
  local up = canvas.up(crowd:zone())
  local project = options.project or canvas.from_above(up)
  canvas.begin(options.line_width)
  for agent in crowd:each() do
    local path = options.paths ~= false and agent:path(route)
    if path then
      route = path
      stroke(path, project, ROUTE)
    end
  end
  for agent in crowd:each() do
    draw_agent(agent, up, project, options.color or STATES[agent:state()])
  end
  love.graphics.pop()
end

return views
