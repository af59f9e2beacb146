-- The meshes of the ruins, with the moonlight and its shadows worked into their colours.
local faces = require "shared.faces"
local level = require "ruins.level"
local solids = require "shared.solids"
local theme = require "shared.theme"

local models = {}

local add_face, add_turned, MOON = solids.add_face, solids.add_turned, solids.MOON
local GRASS, STONE, PAVING, PLANK = theme.rgb(0x3c8a7c), theme.rgb(0x8e9ad0), theme.rgb(0xa9b2e0), theme.rgb(0xc08e68)
local TOPS = { ["."] = GRASS, o = GRASS, ["#"] = STONE, T = PAVING, ["="] = PLANK, a = PLANK, b = PLANK, c = PLANK }
local HORIZON = theme.rgb(0x3b3a78)

local zone = level.zone()

---@param point number[]
---@param normal number[]
---@return boolean
local function is_shaded(point, normal)
  local x, y, z = point[1] + 0.05 * normal[1], point[2] + 0.05 * normal[2], point[3] + 0.05 * normal[3]
  return not zone:can_see({ x, y, z }, { x + 9 * MOON[1], y + 9 * MOON[2], z + 9 * MOON[3] })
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
      add_face(vertices, { at(i, j), at(i, j + 1), at(i + 1, j + 1), at(i + 1, j) }, color, is_shaded)
    end
  end
end

---@param vertices table[]
---@param slab example.Slab
local function add_sides(vertices, slab)
  local color = theme.mix(slab.symbol == "=" and PLANK or STONE, theme.ink, 0.15 * love.math.noise(slab.x, slab.z))
  for _, face in ipairs { unpack(faces.add_block({}, slab.corners, slab.bottom), 2) } do
    add_face(vertices, face, color)
  end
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
  return solids.mesh(vertices)
end

local radius, stonework = level.COLUMN_RADIUS, {}
local COLUMN = { { radius, 0 }, { radius, 0.3 }, { 0.45, 0.4 }, { 0.4, 2.6 }, { radius, 2.8 }, { radius, 3 }, { 0, 3 } }
for _, slab in ipairs(level.slabs) do
  add_top(stonework, slab)
  add_sides(stonework, slab)
  if slab.symbol == "o" then add_turned(stonework, COLUMN, 8, PAVING, slab.x, slab.z) end
end

models.level = solids.mesh(stonework)
models.sky = sky()

return models
