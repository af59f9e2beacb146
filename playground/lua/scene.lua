-- A world as the page draws it: seen from above, in the flat lists that view.js reads.
local host = require "host"

local scene = {}

local KINDS = { area = 0, obstacle = 1, shut = 2, open = 3, locked = 4, concealment = 5, link = 6 }
local STAGES = { unaware = 0, suspicious = 1, searching = 2, alert = 3 }
local CIRCLE_SIDES, MOST_CONES = 24, 64

---@type prowl.World
local world
local size, across, up = 2, 2, 3 -- the coordinates of a point, and which of them is which
local members, outlines, last_layout = {}, {}, ""
local coordinates, route = {}, nil

---@param x number
---@param y number
---@param z? number
---@return number x, number y
function scene.flat(x, y, z) return x, across == 3 and z or y end

---A point from above as one of the world's, at the height of something else.
---@param x number
---@param y number
---@param level_with? { position: function }
---@return number[]
function scene.raised(x, y, level_with)
  local point = { x, [across] = y }
  if size == 3 then point[up] = level_with and select(up, level_with:position()) or 0 end
  return point
end

---@param x number
---@param y number
---@param agent prowl.Agent on whose floor to look first
---@return number[]
function scene.ground_at(x, y, agent)
  local point = scene.raised(x, y, agent)
  for _ = 1, size == 3 and 4 or 1 do -- each try starts from the height that the last one found
    local nearest = { world.zone:nearest(point, math.huge) }
    if not nearest[1] then break end
    if size == 2 then return nearest end
    point[up] = nearest[up]
  end
  return size == 3 and { world.zone:nearest(point, math.huge) } or point
end

---@param list number[] of the world's points, flat
---@return number[]
local function from_above(list)
  if size == 2 then return list end
  local flat = {}
  for at = 1, #list, 3 do
    flat[#flat + 1], flat[#flat + 2] = list[at], list[at + across - 1]
  end
  return flat
end

---@param list number[]
---@param tag integer
---@param id number
---@param points number[]
local function add_line(list, tag, id, points)
  local at = #list
  list[at + 1], list[at + 2], list[at + 3] = tag, id, #points
  table.move(points, 1, #points, at + 4, list)
end

---@param shape prowl.Shape
---@return number[]
local function outline_of(shape)
  local points, x, y = {}, shape.x or 0, rawget(shape, "z") and across == 3 and rawget(shape, "z") or shape.y or 0
  if shape.radius then
    for side = 1, CIRCLE_SIDES do
      local angle = 2 * math.pi * side / CIRCLE_SIDES
      points[2 * side - 1], points[2 * side] = x + shape.radius * math.cos(angle), y + shape.radius * math.sin(angle)
    end
  elseif shape.width then
    points = { x, y, x + shape.width, y, x + shape.width, y + shape.height, x, y + shape.height }
  elseif type(shape[1]) == "number" then
    points = table.move(shape, 1, #shape, 1, {})
  else
    for i, point in ipairs(shape) do
      points[2 * i - 1], points[2 * i] = point[1], point[#point == 3 and across or 2]
    end
  end
  return points
end

---@param member any
---@return integer? kind
---@return number[]? outline
local function describe(member)
  local kind = member:type()
  if not KINDS[kind] and kind ~= "door" or member.is_enabled and not member:is_enabled() then return end
  if kind == "link" then return KINDS.link, from_above { member:ends() } end
  local shape = member.placed_shape and member:placed_shape() or member:shape()
  return KINDS[kind == "door" and member:state() or kind], outline_of(shape)
end

local function send_shapes()
  local shapes = {}
  members, outlines = {}, {}
  for member in world.zone:each() do
    local kind, outline = describe(member)
    if kind and outline then
      members[#members + 1], outlines[#members + 1] = member, outline
      add_line(shapes, kind, #members, outline)
    end
  end
  host.send("shapes", shapes)
  local info = world.zone:info()
  local layout = table.concat(shapes, " ") .. " " .. info.polygons .. " " .. info.area
  if layout == last_layout then return end
  last_layout = layout
  host.send("triangles", from_above(world.zone:triangles()))
  host.send("walls", from_above(world.zone:walls()))
end

---@param npc prowl.Npc
---@param cones number[]
local function add_cone(npc, cones)
  local eye, radius = { npc:position() }, math.min(npc.sight.radius, npc.range)
  if size == 3 then eye[up] = eye[up] + 3 * npc.agent:radius() end
  local points = world.zone:sight_polygon(eye, radius, npc:heading(), npc.sight.angle, coordinates)
  local x, y = scene.flat(npc:position())
  add_line(cones, STAGES[npc:awareness()], radius, table.move(points, 1, #points, 3, { x, y }))
end

---@param player prowl.Npc
local function send_fog(player)
  local fog = world.fog
  local width, height = fog:size()
  local left, top, right, bottom = fog:bounds()
  local floor = fog:floor_at(player)
  host.send_bytes("fog", fog:pixels { team = player.team, floor = floor, layout = "overlay", blur = 1 })
  host.send("fog_place", { width, height, left, top, right - left, bottom - top })
end

---@param shown prowl.World
function scene.open(shown)
  local info = shown.zone:info()
  world, size = shown, info.dimensions
  across = size == 3 and info.up ~= "z" and 3 or 2
  up = 5 - across
  local inset = info.inset or 0
  host.send("bounds", { info.min[1] - inset, info.min[across] - inset, info.max[1] + inset, info.max[across] + inset })
  host.send("inset", { inset })
  send_shapes()
end

---@param layers string
---@param player? prowl.Npc
---@param selected? prowl.Npc
function scene.send(layers, player, selected)
  local npcs, paths, cones, cone_count = {}, {}, {}, 0
  for npc in world:each() do
    local x, y = scene.flat(npc:position())
    local is_hidden = player and npc.team ~= player.team and npc.stalker and not npc.stalker:is_visible(player.team)
    local stage = npc == player and 0 or STAGES[npc:awareness()]
    local row =
      { x, y, npc.agent:radius(), npc:heading(), npc.team, stage, is_hidden and 1 or 0, npc == selected and 1 or 0 }
    table.move(row, 1, #row, #npcs + 1, npcs)
    local path = layers:find "paths" and npc.agent:path(route)
    if path then
      route = path
      add_line(paths, npc.team, 0, from_above(path:coordinates(coordinates)))
    end
    if layers:find "cones" and npc.sight and npc ~= player and (cone_count < MOST_CONES or npc == selected) then
      cone_count = cone_count + 1
      add_cone(npc, cones)
    end
  end
  host.send("npcs", npcs)
  host.send("paths", paths)
  host.send("cones", cones)
  send_shapes()
  if player and world.fog and layers:find "fog" then send_fog(player) end
end

---@param squad string
function scene.send_search_map(squad)
  local cells, spacing = world:search_map(squad)
  local list = { spacing or 0 }
  for at = 1, cells and #cells or 0, size + 1 do
    table.move({ cells[at], cells[at + across - 1], cells[at + size] }, 1, 3, #list + 1, list)
  end
  host.send("chances", list)
end

---@param number integer
---@return any
function scene.member(number) return members[number] end

---@param x number
---@param y number
---@param reach number
---@return prowl.Npc?
function scene.npc_at(x, y, reach)
  local best
  for npc in world:each() do
    local npc_x, npc_y = scene.flat(npc:position())
    local gap = math.sqrt((npc_x - x) ^ 2 + (npc_y - y) ^ 2) - npc.agent:radius()
    if gap < reach then
      best, reach = npc, gap
    end
  end
  return best
end

---@param x number
---@param y number
---@param reach number
---@return any
function scene.door_at(x, y, reach)
  for number, member in ipairs(members) do
    if member:type() == "door" then
      local left, top, right, bottom, outline = math.huge, math.huge, -math.huge, -math.huge, outlines[number]
      for at = 1, #outline, 2 do
        left, right = math.min(left, outline[at]), math.max(right, outline[at])
        top, bottom = math.min(top, outline[at + 1]), math.max(bottom, outline[at + 1])
      end
      if math.max(left - x, x - right, top - y, y - bottom) < reach / 2 then return member end
    end
  end
end

return scene
