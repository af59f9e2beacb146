-- Draws the ruins with a depth buffer. Prowl's part is one call in the shader, which lays the fog on the ground.
local hud = require "shared.hud"
local level = require "ruins.level"
local models = require "ruins.models"
local prowl_love = require "prowl.love"
local theme = require "shared.theme"

local view = { FOG = { 0.05, 0.06, 0.16, 0.8 } }

local CONTROLS = {
  above = { { "Click", "walk" }, { "A D", "turn the view" }, { "Wheel", "zoom" }, { "Tab", "first person" } },
  first_person = { { "WASD", "walk" }, { "Mouse", "look" }, { "Tab", "view from above" } },
}
for _, controls in pairs(CONTROLS) do
  table.insert(controls, { "R", "restart" })
  table.insert(controls, { "Esc", "menu" })
end
local ENDINGS = { won = { "All gathered", "The ruins are yours." }, lost = { "Caught", "A sentinel reached you." } }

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
local PIXEL = [[
uniform vec3 lamp;
uniform bool is_scenery;

vec4 effect(vec4 color, Image image, vec2 uv, vec2 screen) {
  if (!is_scenery) return color;
  color.rgb *= 1.0 + vec3(0.4, 0.3, 0.1) * (1.0 - smoothstep(0.0, 7.0, distance(world, lamp)));
  return prowl_fog(color, world.xz + 0.4 * facing.xz); // a wall is as clear as the ground at its foot
}
]]
local shader = love.graphics.newShader(VARYINGS .. prowl_love.fog_shader .. PIXEL, VARYINGS .. VERTEX)

---@param mesh any
---@param color number[]
---@param turn number
---@param scale number
---@param x number
---@param y number
---@param z number
local function draw_model(mesh, color, turn, scale, x, y, z)
  shader:send("place", { x, y, z })
  shader:send("turn_and_scale", { turn, scale })
  theme.use(color)
  love.graphics.draw(mesh)
end

---A trail of dots, counted back from the goal so that they stay still.
---@param path prowl.Path
local function draw_trail(path)
  draw_model(models.dot, theme.amber, 0, 0.35, path:point(#path))
  for distance = path:length(), 0.6, -0.7 do
    draw_model(models.dot, theme.amber, 0, 0.14, path:at(distance))
  end
end

---@param game example.Ruins
local function draw_sentinels(game)
  for npc, state, opacity, x, y, z in game.enemies:each() do
    if state == "visible" then
      local heading, height = npc:heading(), y + 1.3 + 0.1 * math.sin(3 * npc:time())
      local nose_x, nose_z = x + 0.6 * math.cos(heading), z + 0.6 * math.sin(heading)
      draw_model(models.pawn, theme.coral, 0, 1.15 * opacity, x, y, z)
      draw_model(models.gem, theme.amber, 0, 0.22 * opacity, nose_x, height, nose_z)
    else
      draw_model(models.dot, theme.coral, 0, opacity, x, y, z)
    end
  end
end

---@param game example.Ruins
function view.draw(game)
  local time, x, y, z = game.world:time(), game.hero:position()
  love.graphics.setShader(shader)
  love.graphics.setDepthMode("lequal", true)
  game.eye:send(shader)
  game.fog_view:send(shader)
  shader:send("lamp", { x, y + 1, z })
  shader:send("is_scenery", true)
  draw_model(models.level, theme.white, 0, 1, 0, 0, 0)

  shader:send("is_scenery", false)
  draw_model(models.sky, theme.white, 0, 200, unpack((game.eye:frame())))
  for i, crystal in ipairs(game.crystals) do
    local height = crystal[2] + 1.1 + 0.15 * math.sin(2 * time + i)
    draw_model(models.gem, theme.violet, time, 0.75, crystal[1], height, crystal[3])
  end
  draw_sentinels(game)
  if game.eye.distance > 1.5 then draw_model(models.pawn, theme.teal, 0, 1.1, x, y, z) end
  local path = game.hero.agent:state() == "moving" and game.hero.agent:path()
  if path then draw_trail(path) end
end

---@param game example.Ruins
function view.draw_hud(game)
  hud.title("The ruins", "Gather every crystal, and keep away from the sentinels.")
  hud.figures {
    { "crystals", ("%d / %d"):format(#level.crystals - #game.crystals, #level.crystals), theme.violet },
    { "explored", ("%.0f%%"):format(100 * game.world.fog:explored_fraction()) },
  }
  hud.controls(CONTROLS[game.mode])
  if game.outcome then hud.ending(game.outcome, unpack(ENDINGS[game.outcome])) end
end

return view
