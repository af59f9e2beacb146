-- Cuts a path into the stretches that run under a higher floor and those that do not.
---@diagnostic disable: invisible
local markup = require "prowl.svg.markup"

local PIXELS_A_SAMPLE = 2

---@param picture prowl.svg.Picture
---@param point number[]
---@param top number the zone's greatest height
---@param tolerance number
---@return boolean whether a higher floor hides the point
local function is_covered(picture, point, top, tolerance)
  local above = { point[1], point[2], point[3] }
  above[picture.up] = top
  local ground = { picture.subject:nearest(above, 0) }
  return ground[1] ~= nil and ground[picture.up] > point[picture.up] + tolerance
end

---@param picture prowl.svg.Picture
---@param path prowl.Path
---@return table<boolean, string[]> runs data for SVG paths, by whether they are covered
return function(picture, path)
  local info = picture.up and picture.subject:info()
  local top = info and info.max[picture.up]
  local tolerance = info and (top - info.min[picture.up]) / 100 + 1 / picture.scale or 0
  local runs, was_covered = { [true] = {}, [false] = {} }, nil
  for i = 1, #path - 1 do
    local from, to = { path:point(i) }, { path:point(i + 1) }
    local x1, y1 = picture:locate("picture:path", from)
    local x2, y2 = picture:locate("picture:path", to)
    local pixels = math.min(math.abs(x2 - x1) + math.abs(y2 - y1), picture.width + picture.height)
    local samples = top and from[3] and math.max(1, math.ceil(pixels / PIXELS_A_SAMPLE)) or 1
    for sample = 1, samples do
      local covered = false
      if top and from[3] then
        local t, middle = (sample - 0.5) / samples, {}
        for axis = 1, 3 do
          middle[axis] = from[axis] + (to[axis] - from[axis]) * t
        end
        covered = is_covered(picture, middle, top, tolerance)
      end
      if covered ~= was_covered then
        local t = (sample - 1) / samples
        local place = markup.pair(x1 + (x2 - x1) * t, y1 + (y2 - y1) * t)
        if was_covered ~= nil then table.insert(runs[was_covered], " " .. place) end
        table.insert(runs[covered], "M" .. place)
        was_covered = covered
      end
    end
    table.insert(runs[was_covered], " " .. markup.pair(x2, y2))
  end
  return runs
end
