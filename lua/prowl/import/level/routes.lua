-- How a level's objects refer to one another, and the lines of points that they make.
local data = require "prowl.import.editors.data"

local routes = {}

---What a property refers to: an object, by Tiled's or LDtk's reference or by its name.
---A route's name may be that of a door or a room as well.
---@param builder prowl.level.Builder
---@param item prowl.level.Item
---@param name string
---@return prowl.level.Item?
function routes.referred(builder, item, name)
  local value = item.given.values[name]
  if type(value) == "table" then value = value.id or value.entityIid end
  if not value or value == 0 then return nil end
  return name ~= "to" and type(value) == "string" and builder.lines[data.fold(value)]
    or builder.items[value]
    or builder.items[data.fold(tostring(value))]
    or data.fail(
      item.given.place,
      "its '%s' is \"%s\", but the level has no such object",
      name,
      tostring(value):sub(1, 60)
    )
end

---The points that a property holds, as LDtk's do, or that the objects which it refers to have.
---@param builder prowl.level.Builder
---@param item prowl.level.Item
---@param name string
---@return number[][]?
function routes.listed_points(builder, item, name)
  local value, points = item.given.values[name], {}
  if type(value) ~= "table" or value[1] == nil then return nil end
  for i, entry in ipairs(type(value[1]) == "number" and { value } or value) do
    local other = type(entry) == "table" and builder.items[entry.entityIid or entry.value or false]
    points[i] = other and other.object.centre or entry
    if type(points[i]) ~= "table" or type(points[i][1]) ~= "number" then item.given:refuse(name, "a list of points") end
  end
  return points
end

local ROUTE_PROPERTIES = { "route", "patrol", "points", "path" }

---An object's own line: its points, its children in a glTF, or itself and then a list of LDtk's points.
---@param builder prowl.level.Builder
---@param item prowl.level.Item
---@return number[][]? points
---@return boolean? is_closed
function routes.own_line(builder, item)
  local object = item.object
  for _, name in ipairs(ROUTE_PROPERTIES) do
    local points = routes.listed_points(builder, item, name)
    if points then
      table.insert(points, 1, object.centre)
      return points
    end
  end
  if object.points then
    return item.class ~= "guard" and item.class ~= "npc" and object.points[1] and object.points or nil
  end
  if not object[1] or (object.tile and item.class ~= "route") then return nil end
  local points = {}
  for i, point in ipairs(object) do
    points[i] = point
  end
  local first, last = points[1], points[#points]
  local meets = #points > 3 and math.abs(first[1] - last[1]) + math.abs(first[2] - last[2]) < builder.unit / 4
  if meets and object.kind == "polyline" then points[#points] = nil end
  return points, meets or object.kind == "polygon"
end

---@param builder prowl.level.Builder
---@param item prowl.level.Item
---@return number[][] points
---@return boolean? is_closed
function routes.points(builder, item)
  local object = item.object
  local points, is_closed = routes.own_line(builder, item)
  if points then return points, is_closed end
  if object.kind ~= "rectangle" or object.tags or object.tile then return { object.centre } end
  local right, bottom = object.x + object.width, object.y + object.height
  return { { object.x, object.y }, { right, object.y }, { right, bottom }, { object.x, bottom } }, true
end

---@param builder prowl.level.Builder
---@param item prowl.level.Item
---@return number[][]? points
---@return table? patrol the other options for that behaviour
function routes.of_npc(builder, item)
  local route = routes.referred(builder, item, "route") or routes.referred(builder, item, "patrol") or item
  local points, is_closed = (route == item and routes.own_line or routes.points)(builder, route)
  if not points then return nil end
  local order = item.given:word "order" or route.given:word "order" or (is_closed and "loop" or "ping_pong")
  return points, { points = "route", order = order, wait = item.given:number "wait" or route.given:number "wait" }
end

return routes
