-- The meshes of the ruins, with the moonlight and its shadows worked into their colours.
local level = require "ruins.level"
local theme = require "shared.theme"

local models = {}

local FORMAT = { { "VertexPosition", "float", 3 }, { "VertexColor", "float", 3 }, { "normal", "float", 3 } }
local MOON = { -0.55, 0.72, 0.42 }
local GRASS, STONE, PAVING, PLANK = theme.rgb(0x3c8a7c), theme.rgb(0x8e9ad0), theme.rgb(0xa9b2e0), theme.rgb(0xc08e68)
local TOPS = { ["."] = GRASS, o = GRASS, ["#"] = STONE, T = PAVING, ["="] = PLANK, a = PLANK, b = PLANK, c = PLANK }
local HORIZON = theme.rgb(0x3b3a78)
local FOOTING, DECK = -1.5, 0.4 -- the height of the island's underside, and the bridge's thickness

---@param point number[]
---@param normal number[]
---@return boolean
local function is_shaded(point, normal)
  local x, y, z = point[1] + 0.05 * normal[1], point[2] + 0.05 * normal[2], point[3] + 0.05 * normal[3]
  for far = 0, 4.5, 0.15 do
    if level.is_solid(x + far * MOON[1], y + far * MOON[2], z + far * MOON[3]) then return true end
  end
  return false
end

---Adds four corners, counterclockwise from outside.
---@param vertices table[]
---@param corners number[][]
---@param color number[]
---@param takes_shadows? boolean
local function add_face(vertices, corners, color, takes_shadows)
  local a, b, c, d = unpack(corners)
  local ux, uy, uz, vx, vy, vz = c[1] - a[1], c[2] - a[2], c[3] - a[3], d[1] - b[1], d[2] - b[2], d[3] - b[3]
  local x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
  local length = math.sqrt(x * x + y * y + z * z)
  if length == 0 then return end
  x, y, z = x / length, y / length, z / length
  local moonlight = math.max(x * MOON[1] + y * MOON[2] + z * MOON[3], 0)
  for _, point in ipairs { a, b, c, a, c, d } do
    local light = 0.5 + 0.08 * y + (takes_shadows and is_shaded(point, { x, y, z }) and 0 or 0.5 * moonlight)
    local red, green, blue = color[1] * light, color[2] * light, color[3] * (light + 0.06)
    table.insert(vertices, { point[1], point[2], point[3], red, green, blue, x, y, z })
  end
end

---Adds a slab's top in small squares, which gives its shadows their shape.
---@param vertices table[]
---@param slab example.Slab
local function add_top(vertices, slab)
  local first, second, cuts = slab.corners[1], slab.corners[2], 4
  local function at(i, j)
    local height = first[2] + (second[2] - first[2]) * j / cuts
    return { first[1] + level.CELL * i / cuts, height, first[3] + level.CELL * j / cuts }
  end
  local base = TOPS[slab.symbol]
  for i = 0, cuts - 1 do
    for j = 0, cuts - 1 do
      local plank = slab.symbol == "=" and i or j
      local square = (math.floor(i / 2) + math.floor(j / 2)) % 2
      local color = theme.mix(base, theme.ink, base == PLANK and 0.12 * (plank % 2) or 0.06 * square)
      add_face(vertices, { at(i, j), at(i, j + 1), at(i + 1, j + 1), at(i + 1, j) }, color, true)
    end
  end
end

---@param vertices table[]
---@param slab example.Slab
local function add_sides(vertices, slab)
  local is_bridge, underside = slab.symbol == "=", {}
  local bottom = is_bridge and slab.corners[1][2] - DECK or FOOTING
  local color = theme.mix(is_bridge and PLANK or STONE, theme.ink, 0.15 * love.math.noise(slab.x, slab.z))
  for i, from in ipairs(slab.corners) do
    local to = slab.corners[i % 4 + 1]
    underside[5 - i] = { from[1], bottom, from[3] }
    add_face(vertices, { to, from, underside[5 - i], { to[1], bottom, to[3] } }, color)
  end
  if is_bridge then add_face(vertices, underside, color) end
end

---Adds a shape turned about an upright axis.
---@param vertices table[]
---@param profile number[][] radii and heights, from the bottom up
---@param sides integer
---@param color number[]
---@param x number
---@param z number
local function add_turned(vertices, profile, sides, color, x, z)
  local function at(ring, side)
    local radius, angle = profile[ring][1], 2 * math.pi * side / sides
    return { x + radius * math.cos(angle), profile[ring][2], z + radius * math.sin(angle) }
  end
  for ring = 1, #profile - 1 do
    for side = 1, sides do
      add_face(vertices, { at(ring, side), at(ring + 1, side), at(ring + 1, side + 1), at(ring, side + 1) }, color)
    end
  end
end

---@param profile number[][]
---@param sides integer
---@return any mesh a white one, to be tinted
local function turned(profile, sides)
  local vertices = {}
  add_turned(vertices, profile, sides, { 1.25, 1.25, 1.25 }, 0, 0)
  return love.graphics.newMesh(FORMAT, vertices, "triangles", "static")
end

---A globe round the eye that pales toward the horizon, with stars inside it.
---@return any mesh
local function sky()
  local vertices, profile, random = {}, {}, love.math.newRandomGenerator(1)
  for ring = 0, 24 do
    profile[ring + 1] = { math.sin(math.pi * ring / 24), -math.cos(math.pi * ring / 24) }
  end
  add_turned(vertices, profile, 24, theme.ink, 0, 0)
  for _, vertex in ipairs(vertices) do
    vertex[4], vertex[5], vertex[6] = unpack(theme.mix(theme.ink, HORIZON, (1 - math.abs(vertex[2])) ^ 3))
  end
  for _ = 1, 400 do
    local angle, height, size =
      2 * math.pi * random:random(), 0.8 * random:random(), 0.001 + 0.002 * random:random() ^ 3
    local star = { { 0, height - size }, { size, height }, { 0, height + size } }
    local reach = math.sqrt(0.9 - height ^ 2)
    add_turned(vertices, star, 4, theme.white, reach * math.cos(angle), reach * math.sin(angle))
  end
  return love.graphics.newMesh(FORMAT, vertices, "triangles", "static")
end

local radius, stonework = level.COLUMN_RADIUS, {}
local COLUMN = { { radius, 0 }, { radius, 0.3 }, { 0.45, 0.4 }, { 0.4, 2.6 }, { radius, 2.8 }, { radius, 3 }, { 0, 3 } }
for _, slab in ipairs(level.slabs) do
  add_top(stonework, slab)
  add_sides(stonework, slab)
  if slab.symbol == "o" then add_turned(stonework, COLUMN, 8, PAVING, slab.x, slab.z) end
end

models.level = love.graphics.newMesh(FORMAT, stonework, "triangles", "static")
models.sky = sky()
models.gem = turned({ { 0, -1 }, { 0.6, 0 }, { 0, 1 } }, 5)
models.dot = turned({ { 1, 0 }, { 0.7, 0.6 }, { 0, 0.8 } }, 10)
models.pawn = turned({ { 0.45, 0 }, { 0.4, 0.3 }, { 0.16, 1.1 }, { 0.32, 1.3 }, { 0.3, 1.55 }, { 0, 1.72 } }, 12)

return models
