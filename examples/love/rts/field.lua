-- The battlefield: a few outlines, made into a zone and into a picture.
local prowl = require "prowl"
local theme = require "shared.theme"

local field = {
  width = 3000,
  height = 2000,
  keep = { 330, 1640 },
  muster = { 850, 1400 },
  forts = { { 1900, 1080 }, { 800, 330 }, { 2650, 380 } },
}

-- The middle and the two radii of each.
local CRAGS = {
  { 1370, 1010, 90, 130 },
  { 1420, 1560, 120, 80 },
  { 330, 900, 190, 80 },
  { 1480, 330, 90, 190 },
  { 2250, 640, 150, 80 },
  { 2380, 1330, 90, 150 },
  { 1680, 1330, 45, 40 },
  { 2760, 900, 110, 70 },
}
local LAKES = { { 960, 860, 210, 120 }, { 1900, 1720, 260, 130 }, { 1900, 560, 100, 150 }, { 2700, 1700, 130, 100 } }
local GRASS, MOSS = theme.rgb(0x27505a), theme.rgb(0x35705f)
local ROCK, PEAK = theme.rgb(0x4f5a8c), theme.rgb(0xdfe5ff)
local SHALLOWS, DEEP = theme.rgb(0x3f8fb5), theme.rgb(0x235a8e)

---@param spot number[]
---@param corners integer
---@param scale number
---@return table outline a rough ellipse
local function blob(spot, corners, scale)
  local outline = {}
  for i = 1, corners do
    local dx, dy = math.cos(2 * math.pi * i / corners), math.sin(2 * math.pi * i / corners)
    local reach = scale * (0.75 + 0.45 * love.math.noise(spot[1] + 0.8 * dx, spot[2] + 0.8 * dy))
    outline[2 * i - 1], outline[2 * i] = spot[1] + spot[3] * reach * dx, spot[2] + spot[4] * reach * dy
  end
  return outline
end

---@return table[] outlines
function field.crags()
  local outlines = {}
  for i, crag in ipairs(CRAGS) do
    outlines[i] = blob(crag, 9, 1)
  end
  return outlines
end

---@return prowl.Zone
function field.zone()
  local obstacles = field.crags()
  for _, lake in ipairs(LAKES) do
    table.insert(obstacles, blob(lake, 32, 1))
    obstacles[#obstacles].see_through = true
  end
  local whole = { x = 0, y = 0, width = field.width, height = field.height }
  return assert(prowl.zone.from_shapes { walkable = { whole }, obstacles = obstacles })
end

---Paints each spot as contours, from one colour at its edge to another at its middle.
---@param spots number[][]
---@param corners integer
---@param edge number[]
---@param middle number[]
local function paint_contours(spots, corners, edge, middle)
  for _, spot in ipairs(spots) do
    for level = 0, 3 do
      local outline = blob(spot, corners, 1 - 0.22 * level)
      theme.use(theme.mix(edge, middle, level / 3))
      for _, triangle in ipairs(love.math.triangulate(outline)) do
        love.graphics.polygon("fill", triangle)
      end
      love.graphics.polygon("line", outline)
    end
  end
end

---@return any canvas
function field.paint()
  local canvas, tile = love.graphics.newCanvas(field.width, field.height, { mipmaps = "auto" }), 40
  love.graphics.push "all"
  love.graphics.origin()
  love.graphics.setCanvas(canvas)
  for y = 0, field.height - 1, tile do
    for x = 0, field.width - 1, tile do
      theme.use(theme.mix(GRASS, MOSS, 0.7 * love.math.noise(x / 600, y / 600) + 0.12 * love.math.noise(x, y)))
      love.graphics.rectangle("fill", x, y, tile, tile)
    end
  end
  paint_contours(LAKES, 32, SHALLOWS, DEEP)
  paint_contours(CRAGS, 9, ROCK, PEAK)
  love.graphics.pop()
  return canvas
end

return field
