-- Draws a fog as two shades, each a run of cells at a time.
---@diagnostic disable: invisible
local markup = require "prowl.svg.markup"

-- A pixel of the mask starts with whether the cell is explored, and whether it is visible.
local SHADES = { { "hidden", "\0\0", 0.85 }, { "explored", "\255\0", 0.4 } }
local RUNS_A_PATH = 20000 -- XML readers refuse an attribute of many megabytes

---@param picture prowl.svg.Picture
---@param fog prowl.Fog
---@param mask string its pixels
---@return string elements
return function(picture, fog, mask)
  local columns, rows = fog:size()
  local x, y = picture:pixel(fog:bounds())
  local size, elements = fog:cell_size() * picture.scale, {}
  local down = picture.flip and -size or size
  local function to_pixels(column, row) return markup.pair(x + column * size, y + row * down) end
  for _, shade in ipairs(SHADES) do
    local runs = {}
    for row = 0, rows - 1 do
      local first
      for column = 0, columns do
        local at = 4 * (row * columns + column) + 1
        local is_shaded = column < columns and mask:sub(at, at + 1) == shade[2]
        if first and not is_shaded then
          local top, bottom = to_pixels(first, row) .. " " .. to_pixels(column, row), to_pixels(column, row + 1)
          runs[#runs + 1] = ("M%s %s %sZ"):format(top, bottom, to_pixels(first, row + 1))
        end
        first = is_shaded and (first or column) or nil
      end
    end
    for first = 1, #runs, RUNS_A_PATH do
      local data = table.concat(runs, "", first, math.min(first + RUNS_A_PATH - 1, #runs))
      local attributes = { "class", shade[1], "shape-rendering", "crispEdges", "d", data }
      elements[#elements + 1] =
        markup.element("path", markup.styled(attributes, { fill = "#000", opacity = shade[3] }, {}))
    end
  end
  return table.concat(elements, "\n")
end
