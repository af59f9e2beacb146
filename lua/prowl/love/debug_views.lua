-- Plain drawings of zones, grids, paths and crowds.
-- luacheck: read globals love
local agents = require "prowl.figures.agents"
local canvas = require "prowl.love.canvas"
local cells = require "prowl.figures.cells"
local check = require "prowl.check"
local members = require "prowl.figures.members"
local pens = require "prowl.figures.pen"

local views = {}

---@class prowl.ZoneViewOptions: prowl.ViewOptions
---@field fill? number[]|false
---@field edges? number[]|false
---@field walls? number[]|false
---@field members? boolean doors, links and whatever else has been added; true by default

---@class prowl.PathViewOptions: prowl.ViewOptions
---@field color? number[]
---@field up? "y"|"z" for a 3D path; "y" by default

---@class prowl.CrowdViewOptions: prowl.ViewOptions
---@field color? number[] by default it follows each agent's state
---@field paths? boolean

local ZONE = canvas.schema "fill:color edges:color walls:color members:flag heights:heights"
local GRID = check.schema "line_width:distance"
local PATH_VIEW = canvas.schema "color:color up:y|z heights:heights"
local CROWD = canvas.schema "color:color paths:flag heights:heights"

local FILL, EDGES, WALLS, PATH = { 0.25, 0.5, 0.7, 0.45 }, { 0.6, 0.8, 1, 0.2 }, { 0.92, 0.95, 1 }, { 1, 0.8, 0.2 }

-- Kept from call to call, so that drawing makes no garbage.
local triangles, walls, zone_options, grid_options, path_options, crowd_options = {}, {}, {}, {}, {}, {}

local function place_at(pen, list, at) return pens.place(pen.up, list[at], list[at + 1], list[at + 2]) end

local function draw_triangles(pen, mode, color)
  local size = pen.up and 3 or 2
  love.graphics.setColor(color)
  for at = 1, #triangles, 3 * size do
    local x1, y1, h1 = place_at(pen, triangles, at)
    local x2, y2, h2 = place_at(pen, triangles, at + size)
    local x3, y3, h3 = place_at(pen, triangles, at + 2 * size)
    if pens.reaches(pen, h1 and (h1 + h2 + h3) / 3) then
      x1, y1 = canvas.locate(x1, y1, h1)
      x2, y2 = canvas.locate(x2, y2, h2)
      love.graphics.polygon(mode, x1, y1, x2, y2, canvas.locate(x3, y3, h3))
    end
  end
end

---@param zone prowl.Zone
---@param options? prowl.ZoneViewOptions
function views.draw_zone(zone, options)
  local name = "prowl.love.draw_zone"
  check.that(name, "zone", zone, getmetatable(zone) == "prowl.Zone", "a Zone")
  options = check.read(name, options, ZONE, 0, zone_options)
  local pen = canvas.begin(pens.up(zone), options)
  local size, width = pen.up and 3 or 2, love.graphics.getLineWidth()
  zone:triangles(triangles)
  if options.fill ~= false then draw_triangles(pen, "fill", options.fill or FILL) end
  if options.edges ~= false then draw_triangles(pen, "line", options.edges or EDGES) end
  if options.members ~= false then members.draw_shapes(pen, zone) end
  love.graphics.setColor(options.walls or WALLS)
  love.graphics.setLineWidth(2 * width)
  for at = 1, options.walls == false and 0 or #zone:walls(walls), 2 * size do
    local x1, y1, h1 = place_at(pen, walls, at)
    local x2, y2, h2 = place_at(pen, walls, at + size)
    if pens.reaches(pen, h1 and (h1 + h2) / 2) then pen.line(x1, y1, h1, x2, y2, h2) end
  end
  if options.members ~= false then members.draw_links(pen, zone) end
  love.graphics.pop()
end

---Draws the cells that are on the screen, coloured by what they block and cost.
---@param grid prowl.Grid
---@param options? { line_width: number? }
function views.draw_grid(grid, options)
  local name = "prowl.love.draw_grid"
  check.that(name, "grid", grid, getmetatable(grid) == "prowl.Grid", "a Grid")
  local pen = canvas.begin(nil, check.read(name, options, GRID, 0, grid_options))
  cells.draw_grid(pen, grid, canvas.on_screen())
  love.graphics.pop()
end

---Draws a path and its turns. The end of a partial one is hollow.
---@param path prowl.Path
---@param options? prowl.PathViewOptions
function views.draw_path(path, options)
  local name = "prowl.love.draw_path"
  check.that(name, "path", path, getmetatable(path) == "prowl.Path", "a Path")
  options = check.read(name, options, PATH_VIEW, 0, path_options)
  local pen = canvas.begin(select(3, path:point(1)) and (options.up or "y"), options, 2)
  for i = 1, #path do
    local x, y, height = pens.place(pen.up, path:point(i))
    if pens.reaches(pen, height) then
      pen.paint(i < #path and path:link(i) and members.LINK or options.color or PATH)
      if i < #path then pen.line(x, y, height, pens.place(pen.up, path:point(i + 1))) end
      x, y = canvas.locate(x, y, height)
      local radius = (i == #path and 2.5 or 1.5) * love.graphics.getLineWidth()
      love.graphics.circle(i == #path and path:is_partial() and "line" or "fill", x, y, radius, 16)
    end
  end
  love.graphics.pop()
end

---Draws each agent's body and heading, coloured by its state, the way ahead of it, and what it waits for.
---@param crowd prowl.Crowd
---@param options? prowl.CrowdViewOptions
function views.draw_crowd(crowd, options)
  local name = "prowl.love.draw_crowd"
  check.that(name, "crowd", crowd, getmetatable(crowd) == "prowl.Crowd", "a Crowd")
  options = check.read(name, options, CROWD, 0, crowd_options)
  agents.draw_crowd(canvas.begin(pens.up(crowd:zone()), options), crowd, options)
  love.graphics.pop()
end

return views
