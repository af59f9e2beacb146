-- A glTF scene as a level. A node's `extras`, which Blender calls custom properties, give its class and its properties.
local core = require "prowl.core"
local data = require "prowl.import.editors.data"
local import = require "prowl.import"
local zones = require "prowl.zone"

local UNIT = 1.2 -- in metres; it gives a body a radius of 0.36

---@param place string
---@param node table
---@param scale number
---@param own number[] in the node's axes
---@return number[]
local function to_scene(place, node, scale, own)
  local point = {}
  for axis = 1, 3 do
    local sum = data.number(place, node.matrix, 9 + axis)
    for column = 0, 2 do
      sum = sum + data.number(place, node.matrix, 3 * column + axis) * data.number(place, own, column + 1)
    end
    point[axis] = sum * scale
  end
  return point
end

---Seen from above, by Andrew's monotone chain.
---@param points number[][] which are reordered
---@return number[][]
local function convex_hull(points)
  table.sort(points, function(a, b) return a[1] < b[1] or (a[1] == b[1] and a[3] < b[3]) end)
  local hull = {}
  for _, pass in ipairs { { 1, #points, 1 }, { #points, 1, -1 } } do
    local start = #hull
    for i = pass[1], pass[2], pass[3] do
      local c = points[i]
      while #hull > start + 1 do
        local a, b = hull[#hull - 1], hull[#hull]
        if (b[1] - a[1]) * (c[3] - a[3]) > (b[3] - a[3]) * (c[1] - a[1]) then break end
        hull[#hull] = nil
      end
      hull[#hull + 1] = c
    end
    hull[#hull] = nil
  end
  return hull
end

---Its shape is its mesh's box, or for an empty the cube that Blender draws.
---@param place string
---@param node table
---@param scale number
---@return prowl.NamedShape
local function object_of(place, node, scale)
  local ends, corners = { node.min or { -1, -1, -1 }, node.max or { 1, 1, 1 } }, {}
  local bottom, top = math.huge, -math.huge
  for i = 0, 7 do
    local own = { ends[i % 2 + 1][1], ends[math.floor(i / 2) % 2 + 1][2], ends[math.floor(i / 4) + 1][3] }
    corners[i + 1] = to_scene(place, node, scale, own)
    bottom, top = math.min(bottom, corners[i + 1][2]), math.max(top, corners[i + 1][2])
  end
  local object, extras = data.merged(convex_hull(corners)), node.extras or {}
  local class = extras.class or extras.type
  object.kind, object.bottom, object.top = #object > 2 and "polygon" or "polyline", bottom, top
  object.centre, object.heading =
    to_scene(place, node, scale, { 0, 0, 0 }), core.math.heading(node.matrix[7], node.matrix[9])
  object.name, object.id, object.layer = node.name, ("nodes[%d]"):format(node.node), ""
  object.class, object.properties = type(class) == "string" and class or "", extras
  return object
end

---"post2" comes before "post10".
---@param name string
---@return string
local function sort_key(name)
  return (name:gsub("%d+", function(digits) return ("0"):rep(12 - #digits) .. digits end))
end

---@param a prowl.NamedShape
---@param b prowl.NamedShape
---@return boolean
local function comes_before(a, b)
  local first, second = sort_key(a.name .. "\0" .. a.id), sort_key(b.name .. "\0" .. b.id)
  for i = 1, math.min(#first, #second) do -- by bytes, since `<` follows the locale
    if first:byte(i) ~= second:byte(i) then return first:byte(i) < second:byte(i) end
  end
  return #first < #second
end

---@param path string
---@param options table
---@param except string[] the nodes that are not the level's geometry
---@param navmesh string?
---@return prowl.Zone?, string?
local function make_zone(path, options, except, navmesh)
  local scale = options.scale or 1
  if not navmesh then
    local radius = (options.defaults or {}).radius or 0.3 * UNIT * scale
    local body = { radius = options.radius or radius, height = 1.8 * scale, threads = options.threads }
    return zones.bake(path, data.merged(body, options.bake or {}, { scale = scale, except = except }))
  end
  local zone, message = zones.load(path, { scale = scale, node = navmesh, inset = options.radius, weld = options.weld })
  if not zone then return nil, message end
  local skipped, unread = zone:set_occluders(path, { scale = scale, except = except })
  if skipped or tostring(unread):find "the mesh has no faces" then return zone end
  return nil, unread
end

---@param path string
---@param options table
---@return prowl.level.Source
return function(path, options)
  local importer, missing = import.find()
  if not importer then data.fail(path, "%s", missing) end
  local nodes, message = import.read_with("prowl.level.load", importer.zone.nodes, path, {})
  if not nodes then data.raise(message) end
  local by_number, children, objects, except, navmesh = {}, {}, {}, {}, nil
  for _, node in ipairs(nodes) do
    local object = object_of(("%s: nodes[%d]"):format(path, node.node), node, options.scale or 1)
    local is_navmesh = data.fold(object.class) == "navmesh" or data.fold(node.name):find "^nav[ _-]?mesh$"
    by_number[node.node], children[object] = object, {}
    if by_number[node.parent] then table.insert(children[by_number[node.parent]], object) end
    if is_navmesh then navmesh = navmesh or node.name end
    if is_navmesh or options.is_placed(object) then except[#except + 1] = object.id end
    if not is_navmesh and (node.extras or not node.min) then objects[#objects + 1] = object end
  end
  for _, object in ipairs(objects) do
    table.sort(children[object], comes_before)
    object.points = {}
    for i, child in ipairs(children[object]) do
      object.points[i] = child.centre
    end
  end
  local zone = options.zone
  if not zone then
    zone, message = make_zone(path, options, except, navmesh)
  end
  if not zone then data.raise(message) end
  return { place = path, zone = zone, objects = objects, unit = UNIT * (options.scale or 1) }
end
