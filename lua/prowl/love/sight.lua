-- What an eye sees, as a filled shape that ends at the walls.
-- luacheck: read globals love
local canvas = require "prowl.love.canvas"
local check = require "prowl.check"

local sight = {}

---@class prowl.SightViewOptions
---@field color? number[]|false of the fill; by default the current colour
---@field outline? number[] the colour of a line round it; none by default
---@field line_width? number in pixels
---@field project? prowl.Projection
---@field height? number in 3D, the height that `project` is given; 0 by default, or that of an NPC's feet

local KEYS = { "color", "outline", "line_width", "project", "height" }
local NO_OPTIONS = {}
-- A cone's outline starts with the eye, which the fill needs. So a view all round is drawn as the widest cone.
local WIDEST = 2 * math.pi - 1e-9

-- Kept from call to call, so that drawing makes no garbage.
local corners, eye_point = {}, {}

---@param zone prowl.Zone
---@param options prowl.SightViewOptions
---@param height number
local function project_corners(zone, options, height)
  local up, project = canvas.up(zone), options.project
  for at = 1, project and #corners or 0, 2 do
    corners[at], corners[at + 1] = project(canvas.lift(up, corners[at], corners[at + 1], options.height or height))
  end
end

---@param options prowl.SightViewOptions
---@param is_cone boolean
local function draw_corners(options, is_cone)
  local count = #corners
  if count < 6 then return end
  canvas.begin(options.line_width)
  if options.color then love.graphics.setColor(options.color) end
  for at = 3, options.color == false and 0 or count - 3, 2 do
    love.graphics.polygon(
      "fill",
      corners[1],
      corners[2],
      corners[at],
      corners[at + 1],
      corners[at + 2],
      corners[at + 3]
    )
  end
  if options.outline then
    love.graphics.setColor(options.outline)
    for at = is_cone and 1 or 3, count - (is_cone and 1 or 3), 2 do
      local following = at + 2 < count and at + 2 or 1
      love.graphics.line(corners[at], corners[at + 1], corners[following], corners[following + 1])
    end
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
  options = check.options(name, options or NO_OPTIONS, KEYS)
  local is_cone = angle ~= nil and not (type(angle) == "number" and angle >= WIDEST)
  if not is_cone then
    heading, angle = 0, WIDEST
  end
  check.call(name, zone.sight_polygon, zone, eye, radius, heading, angle, corners)
  project_corners(zone, options, 0)
  draw_corners(options, is_cone)
end

---Fills what an NPC sees, from the height of its eyes. It draws nothing for one that is blind.
---@param npc prowl.Npc
---@param options? prowl.SightViewOptions
function sight.draw_npc_sight(npc, options)
  local name = "prowl.love.draw_npc_sight"
  check.that(name, "npc", npc, require("prowl.world.npc").is_npc(npc) and not npc.removed, "an NPC in a world")
  options = check.options(name, options or NO_OPTIONS, KEYS)
  if npc.blind or not npc.sight then return end
  local world, angle = npc.world, math.min(npc.sight.angle or WIDEST, WIDEST)
  local axis = canvas.up(world.zone) == "y" and 2 or 3
  eye_point[1], eye_point[2], eye_point[3] = npc:position()
  local ground = eye_point[axis]
  if ground then eye_point[axis] = ground + select(2, world.perception:heights(npc.slot, npc.agent:radius())) end
  world.zone:sight_polygon(eye_point, npc.range, npc:heading(), angle, corners)
  project_corners(world.zone, options, ground)
  draw_corners(options, angle < WIDEST)
end

return sight
