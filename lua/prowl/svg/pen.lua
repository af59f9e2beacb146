-- A pen that adds elements to a picture.
---@diagnostic disable: invisible
local markup = require "prowl.svg.markup"
local pens = require "prowl.figures.pen"

local INK, LINE_HEIGHT = { 0.13, 0.19, 0.24 }, 13

---@param picture prowl.svg.Picture
---@param zone? prowl.Zone gives the axes
---@param heights? number[]
---@return prowl.Pen
return function(picture, zone, heights)
  heights = heights or { -math.huge, math.huge }
  local pen = { up = zone and pens.up(zone), pixel = 1 / picture.scale, low = heights[1], high = heights[2], ink = INK }
  local color, opacity

  local function add(corners, ending, style)
    local pixels = {}
    for at = 1, #corners, 2 do
      pixels[#pixels + 1] = markup.pair(picture:pixel(corners[at], corners[at + 1]))
    end
    if #corners == 0 then return end
    picture:add("path", { "d", "M" .. table.concat(pixels, " ") .. ending }, style, {})
  end

  function pen.paint(channels, share)
    local function byte(channel) return math.floor(255 * channels[channel] + 0.5) end
    color, opacity = ("#%02x%02x%02x"):format(byte(1), byte(2), byte(3)), share ~= 1 and share or nil
  end

  local function stroke() return { stroke = color, width = 1.2, opacity = opacity } end

  function pen.line(x1, y1, _, x2, y2) add({ x1, y1, x2, y2 }, "", stroke()) end
  function pen.outline(corners) add(corners, "Z", stroke()) end
  function pen.fill(corners) add(corners, "Z", { fill = color, opacity = opacity }) end

  function pen.label(x, y, _, line, text)
    x, y = picture:pixel(x, y)
    picture:write(x + 16, y + 4 + line * LINE_HEIGHT, text, { fill = color, opacity = opacity })
  end

  return pen
end
