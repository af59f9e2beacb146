-- The funnel algorithm in slow motion. Prowl runs it in one call, so this file finds the corridor of triangles that
-- Prowl's path lies in, and pulls the string through it again, keeping every step.
local corridor = {}

---@class example.FunnelStep
---@field portal integer
---@field apex number[]
---@field left number[]
---@field right number[]
---@field corners number[] the path so far, as a flat list
---@field note string

---Positive where `point` is to the right of the line from `from` to `to`, on a screen whose y points down.
---@param from number[]
---@param to number[]
---@param point number[]
---@return number
local function turn(from, to, point)
  return (to[1] - from[1]) * (point[2] - from[2]) - (to[2] - from[2]) * (point[1] - from[1])
end

---@param path prowl.Path
---@param a number[]
---@param b number[]
---@return boolean
local function touches(path, a, b)
  for i = 1, #path - 1 do
    local from, to = { path:point(i) }, { path:point(i + 1) }
    if turn(from, to, a) * turn(from, to, b) <= 0 and turn(a, b, from) * turn(a, b, to) <= 0 then return true end
  end
  return false
end

---The edges that a path crosses, in order, and last its goal as an edge of no width.
---@param zone prowl.Zone
---@param path prowl.Path
---@return { left: number[], right: number[], triangle: number[] }[] portals each with the triangle before it
function corridor.portals(zone, path)
  local all, goal = zone:triangles(), { path:point(#path) }
  local queue, last = { (zone:polygon(path:point(1))) }, zone:polygon(goal)
  local entries = { [queue[1]] = {} }
  for _, polygon in ipairs(queue) do -- breadth first, across the edges that the path touches
    local flat = { unpack(all, 6 * polygon - 5, 6 * polygon) }
    local corners = { { flat[1], flat[2] }, { flat[3], flat[4] }, { flat[5], flat[6] } }
    for i, left in ipairs(corners) do
      local right = corners[i % 3 + 1]
      if turn(left, right, corners[(i + 1) % 3 + 1]) < 0 then
        left, right = right, left
      end
      local x, y = (left[1] + right[1]) / 2, (left[2] + right[2]) / 2
      local beyond = zone:polygon(x + (right[2] - left[2]) / 1000, y - (right[1] - left[1]) / 1000)
      if beyond and not entries[beyond] and touches(path, left, right) then
        entries[beyond] = { left = left, right = right, triangle = flat, from = polygon }
        table.insert(queue, beyond)
      end
    end
  end
  local portals = { { left = goal, right = goal, triangle = { unpack(all, 6 * last - 5, 6 * last) } } }
  while entries[last].from do
    table.insert(portals, 1, entries[last])
    last = entries[last].from
  end
  return portals
end

---Narrows a funnel through the portals. Where one side would cross the other, the path turns at that other's end.
---@param start number[]
---@param portals table[]
---@return example.FunnelStep[] steps from 0, before the first portal
function corridor.pull(start, portals)
  local apex, ends, ends_at, corners =
    start, { left = start, right = start }, { left = 0, right = 0 }, { unpack(start) }
  local steps, index = {}, 1
  local function keep(number, portal, note)
    steps[number] = { portal = portal, apex = apex, left = ends.left, right = ends.right, note = note }
    steps[number].corners = { unpack(corners) }
  end
  keep(0, 0, "The funnel begins shut, with its apex at the start.")
  while portals[index] do
    local portal, notes = index, {}
    for _, side in ipairs { "left", "right" } do
      local point, other = portals[portal][side], side == "left" and "right" or "left"
      local inward = side == "left" and 1 or -1
      if inward * turn(apex, ends[side], point) < 0 then
        table.insert(notes, ("The %s side would widen, so it stays."):format(side))
      elseif inward * turn(apex, ends[other], point) <= 0 then
        local has_moved = point[1] ~= ends[side][1] or point[2] ~= ends[side][2]
        if has_moved then table.insert(notes, ("The %s side moves in."):format(side)) end
        ends[side], ends_at[side] = point, portal
      else
        notes = { ("The %s side would cross the %s, whose end becomes a corner and the new apex."):format(side, other) }
        apex, index = ends[other], ends_at[other]
        ends[side], ends_at[side] = apex, index
        table.move(apex, 1, 2, #corners + 1, corners)
        break
      end
    end
    keep(#steps + 1, portal, table.concat(notes, "\n"))
    index = index + 1
  end
  table.move(portals[#portals].left, 1, 2, #corners + 1, corners)
  keep(#steps + 1, #portals, "The goal is in sight of the apex. The path is taut.")
  return steps
end

return corridor
