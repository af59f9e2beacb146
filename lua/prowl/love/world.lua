-- A debug view of a world: what each NPC sees, knows and is doing.
-- luacheck: read globals love
local canvas = require "prowl.love.canvas"
local check = require "prowl.check"
local npcs = require "prowl.world.npc"
local worlds = require "prowl.world"

---@class prowl.WorldViewOptions
---@field project? prowl.Projection
---@field team? integer draw only this team, and what it knows
---@field explain? prowl.Npc show this one's whole behaviour
---@field labels? boolean
---@field line_width? number in pixels

local KEYS = { "project", "team", "explain", "labels", "line_width" }
local NO_OPTIONS = {}
local TEAMS = { { 0.4, 0.75, 1 }, { 1, 0.45, 0.35 }, { 0.5, 0.9, 0.45 }, { 1, 0.85, 0.3 }, { 0.85, 0.55, 1 } }
local BODY_SIDES, CONE_SIDES = 16, 24

-- Kept from call to call, so that drawing makes no garbage.
local pen, snapshot, contacts, drawn_teams = {}, {}, {}, {}
local route ---@type prowl.Path?

local function paint(team, opacity)
  local color = TEAMS[(team - 1) % #TEAMS + 1]
  love.graphics.setColor(color[1], color[2], color[3], opacity)
end

local function beside(...) return canvas.beside(pen.up, pen.project, ...) end

local function draw_fan(middle, angle, radius, sides, x, y, z)
  local centre_x, centre_y = pen.project(x, y, z)
  for side = 0, sides - 1 do
    local first = middle + angle * (side / sides - 0.5)
    local first_x, first_y = beside(first, radius, x, y, z)
    love.graphics.polygon("fill", centre_x, centre_y, first_x, first_y, beside(first + angle / sides, radius, x, y, z))
  end
end

local function draw_line_to(npc, point)
  local x, y = pen.project(npc:position())
  love.graphics.line(x, y, pen.project(point[1], point[2], point[3]))
end

local function draw_senses(npc)
  if npc.sight and not npc.blind then
    paint(npc.team, 0.1 + 0.15 * npc:suspicion())
    draw_fan(npc:heading(), math.min(npc.sight.angle or math.huge, 2 * math.pi), npc.range, CONE_SIDES, npc:position())
  end
  local path = npc.agent:path(route)
  route = path or route
  paint(npc.team, 0.5)
  for i = 1, path and #path - 1 or 0 do
    local x, y = pen.project(path:point(i))
    love.graphics.line(x, y, pen.project(path:point(i + 1)))
  end
  love.graphics.setColor(1, 1, 1, 0.35)
  if npc:target(snapshot) and snapshot.visible then draw_line_to(npc, snapshot) end
  if npc:heard(snapshot) and snapshot.age < 2 then draw_line_to(npc, snapshot) end
end

-- A ring round each hostile that the team sees, and a cross where each other one was last known to be.
local function draw_contacts(npc)
  local size = 5 * pen.pixel
  for _, contact in ipairs(npc:contacts(contacts)) do
    local x, y = pen.project(contact[1], contact[2], contact[3])
    paint(npc.team, 1 - 0.8 * math.min(contact.age / npc.world.forget, 1))
    if contact.visible then
      love.graphics.circle("line", x, y, 3 * size, BODY_SIDES)
    else
      love.graphics.line(x - size, y - size, x + size, y + size)
      love.graphics.line(x - size, y + size, x + size, y - size)
    end
  end
end

local function draw_body(npc)
  local radius, x, y = npc.agent:radius(), pen.project(npc:position())
  paint(npc.team, npc.ignored and 0.4 or 1)
  draw_fan(0, 2 * math.pi, radius, BODY_SIDES, npc:position())
  love.graphics.line(x, y, beside(npc:heading(), 2 * radius, npc:position()))
end

-- In the screen's own pixels, so that the text is upright and sharp under any transform.
local function draw_label(npc)
  local x, y = love.graphics.transformPoint(pen.project(npc:position()))
  local status, doing, detail = npc:status()
  local height = love.graphics.getFont():getHeight()
  x, y = math.floor(x + 12), math.floor(y - height)
  love.graphics.push()
  love.graphics.origin()
  love.graphics.setColor(1, 0.8, 0.2)
  love.graphics.rectangle("fill", x, y - 3, 30 * npc:suspicion(), 3)
  love.graphics.setColor(1, status == "failure" and 0.5 or 1, status == "failure" and 0.5 or 1)
  love.graphics.print(doing, x, y)
  love.graphics.setColor(1, 1, 1, 0.6)
  if detail then pcall(love.graphics.print, detail, x, y + height) end -- a mod's words need not be UTF-8
  love.graphics.pop()
end

local function draw_outline(npc)
  local text, font = (tostring(npc) .. "\n" .. npc:explain()):gsub("[\128-\255]", "?"), love.graphics.getFont()
  local _, breaks = text:gsub("\n", "")
  love.graphics.origin()
  love.graphics.setColor(0, 0, 0, 0.7)
  love.graphics.rectangle("fill", 4, 4, font:getWidth(text) + 8, (breaks + 1) * font:getHeight() + 8)
  love.graphics.setColor(1, 1, 1)
  love.graphics.print(text, 8, 8)
end

---@param world prowl.World
---@param options? prowl.WorldViewOptions
return function(world, options)
  check.that("prowl.love.draw_world", "world", world, worlds.is_world(world), "a world")
  options = check.options("prowl.love.draw_world", options or NO_OPTIONS, KEYS)
  local explained = options.explain
  check.that("prowl.love.draw_world", "explain", explained, not explained or npcs.is_npc(explained), "an NPC")
  pen.up = canvas.up(world.zone)
  pen.project, pen.pixel = options.project or canvas.from_above(pen.up), canvas.begin(options.line_width)
  for npc in world:each() do
    drawn_teams[npc.team] = false
    if npc.team == (options.team or npc.team) then
      draw_senses(npc)
      draw_body(npc)
    end
  end
  for npc in world:each() do
    if npc.team == (options.team or npc.team) then
      if not drawn_teams[npc.team] then draw_contacts(npc) end
      drawn_teams[npc.team] = true
      if options.labels ~= false then draw_label(npc) end
    end
  end
  if explained and not explained.removed then draw_outline(explained) end
  love.graphics.pop()
end
