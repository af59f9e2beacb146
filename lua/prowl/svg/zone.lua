-- Draws a zone from the ground up, in bands of height. Higher bands are translucent, so the walls beneath them show.
local markup = require "prowl.svg.markup"
local text = require "prowl.text"

local BANDS = 8

-- For each group in turn, the colour of the lowest ground and of the highest.
local SHADES = {
  { { 222, 234, 243 }, { 98, 150, 200 } },
  { { 250, 226, 190 }, { 224, 146, 56 } },
  { { 208, 235, 200 }, { 96, 170, 92 } },
  { { 243, 210, 226 }, { 204, 104, 156 } },
  { { 244, 238, 176 }, { 186, 170, 44 } },
  { { 196, 234, 230 }, { 60, 168, 160 } },
}

---@class prowl.svg.View
---@field pixel fun(x: number, y: number): number, number
---@field second 2|3
---@field up? 2|3
---@field low number
---@field high number
---@field triangles boolean
---@field ink string

---@param group integer
---@param band integer
---@return string
local function color(group, band)
  local shades, channels = SHADES[(group - 1) % #SHADES + 1], {}
  for i = 1, 3 do
    channels[i] = math.floor(shades[1][i] + (shades[2][i] - shades[1][i]) * (band - 1) / (BANDS - 1))
  end
  return ("#%02x%02x%02x"):format(channels[1], channels[2], channels[3])
end

---Calls `visit` with the centre and the outline of each figure in a flat list that is within the view's heights.
---@param view prowl.svg.View
---@param list number[]
---@param corners integer of each figure
---@param visit fun(centre: number[], outline: string)
local function each_figure(view, list, corners, visit)
  local dimensions = view.up and 3 or 2
  for first = 0, #list - 1, corners * dimensions do
    local centre, pixels = { 0, 0, view.up and 0 }, {}
    for corner = 1, corners do
      local at = first + (corner - 1) * dimensions
      pixels[corner] = markup.pair(view.pixel(list[at + 1], list[at + view.second]))
      for axis = 1, dimensions do
        centre[axis] = centre[axis] + list[at + axis]
      end
    end
    for axis = 1, dimensions do
      centre[axis] = centre[axis] / corners
    end
    local height = view.up and centre[view.up]
    if not height or height >= view.low and height <= view.high then visit(centre, "M" .. table.concat(pixels, " ")) end
  end
end

---@param groups integer
---@param lowest number
---@param highest number
---@return string[][]
local function keys_for(groups, lowest, highest)
  local keys = {}
  for group = 1, groups > 1 and groups <= #SHADES and groups or 0 do
    keys[group] = { color(group, 1), "group " .. group }
  end
  if groups > #SHADES then keys[1] = { color(2, 1), ("%d groups, in %d hues"):format(groups, #SHADES) } end
  if highest > lowest then
    keys[#keys + 1] = { color(1, 1), "height " .. text.number("%.4g", lowest) }
    keys[#keys + 1] = { color(1, BANDS), "height " .. text.number("%.4g", highest) }
  end
  return keys
end

---@param zone prowl.Zone
---@param view prowl.svg.View
---@return string elements
---@return string[][] keys colours and their meanings
return function(zone, view)
  local info = zone:info()
  local lowest, highest = view.up and info.min[view.up] or 0, view.up and info.max[view.up] or 0
  local bands, floors, walls = highest > lowest and BANDS or 1, {}, {}
  for band = 1, bands do
    floors[band], walls[band] = {}, {}
  end
  local function band_of(centre)
    if bands == 1 then return 1 end
    return math.max(1, math.min(bands, 1 + math.floor((centre[view.up] - lowest) / (highest - lowest) * bands)))
  end

  each_figure(view, zone:triangles(), 3, function(centre, outline)
    local floor, shade = floors[band_of(centre)], ((zone:group(centre) or 1) - 1) % #SHADES + 1
    floor[shade] = floor[shade] or {}
    table.insert(floor[shade], outline .. "Z")
  end)
  each_figure(view, zone:walls(), 2, function(centre, outline) table.insert(walls[band_of(centre)], outline) end)

  local elements = {}
  local function add(class, outlines, style)
    -- XML readers refuse an attribute of many megabytes.
    for first = 1, #outlines, 20000 do
      local data = table.concat(outlines, "", first, math.min(first + 19999, #outlines))
      elements[#elements + 1] = markup.element("path", markup.styled({ "class", class, "d", data }, style, {}))
    end
  end
  for band = 1, bands do
    for shade = 1, #SHADES do
      local edges = view.triangles and "#ffffff" or nil
      local style =
        { fill = color(shade, band), stroke = edges, width = edges and 0.6, opacity = band > 1 and 0.8 or nil }
      add("ground", floors[band][shade] or {}, style)
    end
    -- A wall may lie in the band below its triangle's, so walls are drawn one band late.
    add("walls", walls[band - 1] or {}, { stroke = view.ink, width = 1.2 })
  end
  add("walls", walls[bands], { stroke = view.ink, width = 1.2 })
  return table.concat(elements, "\n"), keys_for(info.groups, lowest, highest)
end
