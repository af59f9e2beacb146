-- Flat-shaded 3D meshes, with moonlight worked into their colours, and the shader that puts them before an Eye.
local prowl_love = require "prowl.love"
local theme = require "shared.theme"

local solids = {}

local FORMAT = { { "VertexPosition", "float", 3 }, { "VertexColor", "float", 3 }, { "normal", "float", 3 } }
local MOON = { -0.55, 0.72, 0.42 }
solids.MOON = MOON

local VARYINGS = "varying vec3 world; varying vec3 facing;\n"
local VERTEX = [[
attribute vec3 normal;
uniform vec3 eye, axes[3];
uniform vec2 lens, turn_and_scale;
uniform vec3 place;

vec4 position(mat4 transform, vec4 vertex) {
  float c = cos(turn_and_scale.x), s = sin(turn_and_scale.x);
  world = place + turn_and_scale.y * vec3(c * vertex.x - s * vertex.z, vertex.y, s * vertex.x + c * vertex.z);
  facing = normal;
  vec3 seen = (world - eye) * mat3(axes[0], axes[1], axes[2]);
  float upward = -sign(ProjectionMatrix[1][1]); // LÖVE draws to a canvas upside down
  return vec4(lens.x * seen.x, upward * lens.y * seen.y, seen.z - 0.2, seen.z);
}
]]

---@param pixel string GLSL for `effect`, which may use `world`, `facing` and `prowl_fog`
---@return any shader
function solids.shader(pixel)
  return love.graphics.newShader(VARYINGS .. prowl_love.fog_shader .. pixel, VARYINGS .. VERTEX)
end

---Draws with the shader that is set.
---@param mesh any
---@param color number[]
---@param turn number
---@param scale number
---@param x number
---@param y number
---@param z number
function solids.draw(mesh, color, turn, scale, x, y, z)
  love.graphics.getShader():send("place", { x, y, z })
  love.graphics.getShader():send("turn_and_scale", { turn, scale })
  theme.use(color)
  love.graphics.draw(mesh)
end

---@param vertices table[]
---@return any mesh
function solids.mesh(vertices) return love.graphics.newMesh(FORMAT, vertices, "triangles", "static") end

---Adds four corners, counterclockwise from outside.
---@param vertices table[]
---@param corners number[][]
---@param color number[]
---@param is_shaded? fun(point: number[], normal: number[]): boolean
function solids.add_face(vertices, corners, color, is_shaded)
  local a, b, c, d = unpack(corners)
  local ux, uy, uz, vx, vy, vz = c[1] - a[1], c[2] - a[2], c[3] - a[3], d[1] - b[1], d[2] - b[2], d[3] - b[3]
  local x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
  local length = math.sqrt(x * x + y * y + z * z)
  if length == 0 then return end
  x, y, z = x / length, y / length, z / length
  local moonlight = math.max(x * MOON[1] + y * MOON[2] + z * MOON[3], 0)
  for _, point in ipairs { a, b, c, a, c, d } do
    local light = 0.5 + 0.08 * y + (is_shaded and is_shaded(point, { x, y, z }) and 0 or 0.5 * moonlight)
    local red, green, blue = color[1] * light, color[2] * light, color[3] * (light + 0.06)
    table.insert(vertices, { point[1], point[2], point[3], red, green, blue, x, y, z })
  end
end

---Adds a shape turned about an upright axis.
---@param vertices table[]
---@param profile number[][] radii and heights, from the bottom up
---@param sides integer
---@param color number[]
---@param x number
---@param z number
function solids.add_turned(vertices, profile, sides, color, x, z)
  local function at(ring, side)
    local radius, angle = profile[ring][1], 2 * math.pi * side / sides
    return { x + radius * math.cos(angle), profile[ring][2], z + radius * math.sin(angle) }
  end
  for ring = 1, #profile - 1 do
    for side = 1, sides do
      solids.add_face(
        vertices,
        { at(ring, side), at(ring + 1, side), at(ring + 1, side + 1), at(ring, side + 1) },
        color
      )
    end
  end
end

---@param profile number[][]
---@param sides integer
---@return any mesh a white one, to be tinted
local function turned(profile, sides)
  local vertices = {}
  solids.add_turned(vertices, profile, sides, { 1.25, 1.25, 1.25 }, 0, 0)
  return solids.mesh(vertices)
end

solids.gem = turned({ { 0, -1 }, { 0.6, 0 }, { 0, 1 } }, 5)
solids.dot = turned({ { 1, 0 }, { 0.7, 0.6 }, { 0, 0.8 } }, 10)
solids.pawn = turned({ { 0.45, 0 }, { 0.4, 0.3 }, { 0.16, 1.1 }, { 0.32, 1.3 }, { 0.3, 1.55 }, { 0, 1.72 } }, 12)

---A pawn with a gem for a nose, which shows where it looks.
---@param npc prowl.Npc
---@param color number[]
---@param scale number
function solids.draw_guard(npc, color, scale)
  local heading, x, y, z = npc:heading(), npc:position()
  local nose_x, nose_z = x + 0.5 * scale * math.cos(heading), z + 0.5 * scale * math.sin(heading)
  solids.draw(solids.pawn, color, 0, scale, x, y, z)
  solids.draw(
    solids.gem,
    theme.amber,
    0,
    0.19 * scale,
    nose_x,
    y + 1.15 * scale + 0.1 * math.sin(3 * npc:time()),
    nose_z
  )
end

return solids
