-- Draws the ruins with a depth buffer. Prowl's part is one call in the shader, which lays the fog on the ground.
local hud = require "shared.hud"
local level = require "ruins.level"
local models = require "ruins.models"
local solids = require "shared.solids"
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

local PIXEL = [[
uniform vec3 lamp;
uniform bool is_scenery;

vec4 effect(vec4 color, Image image, vec2 uv, vec2 screen) {
  if (!is_scenery) return color;
  color.rgb *= 1.0 + vec3(0.4, 0.3, 0.1) * (1.0 - smoothstep(0.0, 7.0, distance(world, lamp)));
  return prowl_fog(color, world.xz + 0.4 * facing.xz, facing.y > 0.5 ? world.y : 0.0); // a wall is as clear as its foot
}
]]
local shader = solids.shader(PIXEL)

---A trail of dots, counted back from the goal so that they stay still.
---@param path prowl.Path
local function draw_trail(path)
  solids.draw(solids.dot, theme.amber, 0, 0.35, path:point(#path))
  for distance = path:length(), 0.6, -0.7 do
    solids.draw(solids.dot, theme.amber, 0, 0.14, path:at(distance))
  end
end

---@param game example.Ruins
local function draw_sentinels(game)
  for npc, state, opacity, x, y, z in game.enemies:each() do
    if state == "visible" then
      solids.draw_guard(npc, theme.coral, 1.15 * opacity)
    else
      solids.draw(solids.dot, theme.coral, 0, opacity, x, y, z)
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
  solids.draw(models.level, theme.white, 0, 1, 0, 0, 0)

  shader:send("is_scenery", false)
  solids.draw(models.sky, theme.white, 0, 200, unpack((game.eye:frame())))
  for i, crystal in ipairs(game.crystals) do
    local height = crystal[2] + 1.1 + 0.15 * math.sin(2 * time + i)
    solids.draw(solids.gem, theme.violet, time, 0.75, crystal[1], height, crystal[3])
  end
  draw_sentinels(game)
  if game.eye.distance > 1.5 then solids.draw(solids.pawn, theme.teal, 0, 1.1, x, y, z) end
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
