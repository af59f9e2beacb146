-- What has been added to a zone: doors, areas, concealment, obstacles, ground, pieces and links.
local pen = require "prowl.figures.pen"

local members = {}

members.LINK = { 0.85, 0.45, 1 }
local DOORS = { open = { 0.3, 0.8, 0.4 }, shut = { 0.95, 0.65, 0.15 }, locked = { 0.95, 0.25, 0.2 } }
local COLORS = {
  area = { 0.2, 0.75, 0.8 },
  concealment = { 0.35, 0.7, 0.25 },
  obstacle = { 0.6, 0.6, 0.65 },
  ground = { 0.85, 0.7, 0.45 },
  piece = { 0.55, 0.55, 0.95 },
}
local OPACITIES = { area = 0.25, concealment = 0.4, obstacle = 0.35, ground = 0.2, piece = 0 }

---@class prowl.MemberFigure
---@field kind string
---@field rings number[][] the outline, and then any holes
---@field height? number
---@field is_everywhere? boolean it stands on every floor
---@field pose number[] an obstacle's, when it was outlined

-- Asking for a shape makes garbage, so each is kept until its member moves.
---@type table<any, prowl.MemberFigure>
local known = setmetatable({}, { __mode = "k" })

local function add_rings(rings, shape)
  local ring = {}
  for at, coordinate in ipairs(shape.radius and pen.ring(shape.x, shape.y, shape.radius, 24) or shape) do
    ring[at] = coordinate
  end
  rings[#rings + 1] = ring
  for _, hole in ipairs(shape.holes or {}) do
    add_rings(rings, hole)
  end
  return rings
end

local function outline_piece(piece, up)
  local bounds = { piece:bounds() }
  local half = #bounds / 2
  local left, top = pen.place(half == 3 and up or nil, bounds[1], bounds[2], bounds[3])
  local right, bottom = pen.place(half == 3 and up or nil, bounds[half + 1], bounds[half + 2], bounds[half + 3])
  return { left, top, right, top, right, bottom, left, bottom }
end

local function figure_of(member, kind, zone, up)
  local figure, x, y, z, angle = known[member], nil, nil, nil, nil
  if member.placed_shape then
    angle, x, y, z = member:angle(), member:position()
  end
  local pose = figure and figure.pose
  if pose and pose[1] == x and pose[2] == y and pose[3] == z and pose[4] == angle then return figure end
  local shape = kind == "piece" and outline_piece(member, up) or angle and member:placed_shape() or member:shape()
  figure =
    { kind = shape.sight_depth and "concealment" or kind, rings = add_rings({}, shape), pose = { x, y, z, angle } }
  -- A shape without a bottom or a top stands on every floor. It is drawn on the ground that is nearest.
  local level = shape.bottom and shape.top and (3 * shape.bottom + shape.top) / 4 or shape.bottom or shape.top
  local ring = figure.rings[1]
  local near_x, near_y, near_z = zone:nearest(pen.place(up, ring[1], ring[2], level or 0))
  figure.height = up and (near_x and select(3, pen.place(up, near_x, near_y, near_z)) or 0)
  figure.is_everywhere, known[member] = not level, figure
  return figure
end

local function draw_shape(with, zone, member, kind)
  local figure = figure_of(member, kind, zone, with.up)
  if not (figure.is_everywhere or pen.reaches(with, figure.height)) then return end
  local color, opacity = COLORS[figure.kind], OPACITIES[figure.kind]
  if kind == "door" then
    color, opacity = DOORS[member:state()], member:state() == "open" and 0 or 0.8
  elseif member.is_enabled and not member:is_enabled() or #figure.rings > 1 then
    opacity = 0
  end
  for _, ring in ipairs(figure.rings) do
    pen.shape(with, ring, figure.height, color, opacity)
  end
end

---Everything but links.
---@param with prowl.Pen
---@param zone prowl.Zone
function members.draw_shapes(with, zone)
  for member in zone:each() do
    local kind = member:type()
    if kind ~= "link" then draw_shape(with, zone, member, kind) end
  end
end

local head = {}

local function draw_head(with, x1, y1, x2, y2, height)
  local length = math.sqrt((x2 - x1) ^ 2 + (y2 - y1) ^ 2)
  local dx, dy = 0, 5 * with.pixel -- a link may go straight up
  if length > 0 then
    dx, dy = (x2 - x1) / length * dy, (y2 - y1) / length * dy
  end
  head[1], head[2], head[3], head[4], head[5], head[6] =
    x2 + dx, y2 + dy, x2 - dx - dy, y2 - dy + dx, x2 - dx + dy, y2 - dy - dx
  with.fill(head, height)
end

---Each link is an arrow, which is faint while it is disabled.
---@param with prowl.Pen
---@param zone prowl.Zone
function members.draw_links(with, zone)
  for member in zone:each() do
    if member:type() == "link" then
      known[member] = known[member] or member:settings()
      local link = known[member] --[[@as table]]
      local x1, y1, h1 = pen.place(with.up, link.from[1], link.from[2], link.from[3])
      local x2, y2, h2 = pen.place(with.up, link.to[1], link.to[2], link.to[3])
      if pen.reaches(with, h1) or pen.reaches(with, h2) then
        with.paint(members.LINK, member:is_enabled() and 1 or 0.3)
        with.line(x1, y1, h1, x2, y2, h2)
        draw_head(with, x1, y1, x2, y2, h2)
        if link.both_ways then draw_head(with, x2, y2, x1, y1, h1) end
      end
    end
  end
end

return members
