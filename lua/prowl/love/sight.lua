-- What an eye sees, as a filled shape that ends at the walls.
-- luacheck: read globals love
local canvas = require "prowl.love.canvas"
local check = require "prowl.check"
local figures = require "prowl.figures.npcs"
local pens = require "prowl.figures.pen"

local sight = {}

---@class prowl.SightViewOptions
---@field color? number[]|false of the fill; by default the current colour
---@field outline? number[] the colour of a line round it; none by default
---@field line_width? number in pixels
---@field project? prowl.Projection
---@field height? number in 3D, the height that `project` is given; 0 by default, or that of an NPC's feet

local OPTIONS = canvas.schema "color:color outline:color height:number"
local WIDEST = figures.WIDEST_CONE

local corners, given = {}, {} -- kept from call to call, so that drawing makes no garbage

local function draw_outline(pen, outline, height, options, is_cone)
  if options.color then pen.paint(options.color) end
  if options.color ~= false then pen.fill(outline, height, true) end
  if options.outline then pen.paint(options.outline) end
  for at = is_cone and 1 or 3, options.outline and #outline - (is_cone and 1 or 3) or 0, 2 do
    local following = at + 2 < #outline and at + 2 or 1
    pen.line(outline[at], outline[at + 1], height, outline[following], outline[following + 1], height)
  end
  love.graphics.pop()
end

---Fills what `zone:sight_polygon` gives.
---@param zone prowl.Zone
---@param eye prowl.Point as one value
---@param radius number
---@param heading? number the middle of a cone
---@param angle? number the cone's full width; all round by default
---@param options? prowl.SightViewOptions
---@overload fun(zone: prowl.Zone, eye: prowl.Point, radius: number, options: prowl.SightViewOptions)
function sight.draw_sight(zone, eye, radius, heading, angle, options)
  local name = "prowl.love.draw_sight"
  check.that(name, "zone", zone, getmetatable(zone) == "prowl.Zone", "a Zone")
  check.that(name, "eye", eye, type(eye) ~= "number", "a point as one value, such as { x, y }")
  if type(heading) == "table" then
    heading, options = nil, heading
  end
  options = check.read(name, options, OPTIONS, 0, given)
  local is_cone = angle ~= nil and not (type(angle) == "number" and angle >= WIDEST)
  if not is_cone then
    heading, angle = 0, WIDEST
  end
  check.call(name, zone.sight_polygon, zone, eye, radius, heading, angle, corners)
  draw_outline(canvas.begin(pens.up(zone), options), corners, options.height, options, is_cone)
end

---Fills what an NPC sees, from the height of its eyes. It draws nothing for one that is blind.
---@param npc prowl.Npc
---@param options? prowl.SightViewOptions
function sight.draw_npc_sight(npc, options)
  local name = "prowl.love.draw_npc_sight"
  check.that(name, "npc", npc, require("prowl.world.npc").is_npc(npc) and not npc.removed, "an NPC in a world")
  options = check.read(name, options, OPTIONS, 0, given)
  local outline, height = figures.sight_outline(npc)
  if not outline then return end
  local pen = canvas.begin(pens.up(npc.world.zone), options)
  draw_outline(pen, outline, options.height or height, options, npc.sight.angle ~= nil)
end

return sight
