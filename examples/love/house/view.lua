-- Draws the house from above, without the floors over the thief. Each floor has its own fog, and its own picture of
-- the light on it, in which Prowl fills what each lamp and each servant sees.
local figures = require "shared.figures"
local hud = require "shared.hud"
local level = require "house.level"
local models = require "house.models"
local prowl_love = require "prowl.love"
local solids = require "shared.solids"
local theme = require "shared.theme"

local view = { FOG = { 0.03, 0.04, 0.11, 0.72 }, SCALE = 32 } -- the light's pixels to a metre

local CONTROLS = {
  { "WASD", "walk" },
  { "Shift", "crouch, silently" },
  { "Click", "throw a coin" },
  { "E", "door, lamp or ladder" },
  { "R", "restart" },
  { "Esc", "menu" },
}
local ENDINGS = { won = { "Clean away", "The jewel is yours." }, lost = { "Caught", "A servant has you." } }
local FLOOR_NAMES = { "ground floor", "gallery", "attic" }
local LAMPLIGHT, FLAME, JEWEL = theme.rgb(0xffb45e), theme.rgb(0xfff2c0), theme.rgb(0xd9b8ff)
local MAP_COLORS = { ground = theme.muted, walls = theme.line, friends = theme.teal, enemies = theme.coral }
local MAP_WIDTH, MAP_HEIGHT = 130, 81

local shader = solids.shader [[
uniform Image light;
uniform vec2 size;
uniform float base; // the height of the floor that is being drawn; below zero, for stairs, each point's own
uniform bool is_scenery;

vec4 effect(vec4 color, Image image, vec2 uv, vec2 screen) {
  if (!is_scenery) return color;
  vec2 ground = world.xz + 0.15 * facing.xz; // a wall is as bright and as clear as the ground at its foot
  bool is_furniture_top = facing.y > 0.5 && base >= 0.0 && abs(world.y - base - 1.0) < 0.35;
  float spread = is_furniture_top ? 0.55 : 0.03; // which takes the light from round it
  vec3 lit = vec3(0.0);
  for (float turn = 0.4; turn < 6.2; turn += 1.57) {
    lit += Texel(light, (ground + spread * vec2(cos(turn), sin(turn))) / size).rgb;
  }
  color.rgb *= vec3(0.4, 0.44, 0.6) + 0.34 * lit;
  return prowl_fog(color, ground, base < 0.0 ? world.y : base);
}
]]
local lights = {}
for floor = 1, level.floors do
  lights[floor] = love.graphics.newCanvas(level.width * view.SCALE, level.depth * view.SCALE)
end

---@param game example.House
---@param floor integer
local function paint_light(game, floor)
  love.graphics.push "all"
  love.graphics.setCanvas(lights[floor])
  love.graphics.clear(0, 0, 0)
  love.graphics.scale(view.SCALE)
  love.graphics.setBlendMode "add"
  theme.use(LAMPLIGHT)
  for _, lamp in ipairs(game.lamps) do
    if lamp.floor == floor and lamp.is_lit then
      figures.shine_from(lamp[1], lamp[3], lamp.range)
      prowl_love.draw_sight(game.world.zone, lamp, lamp.range)
    end
  end
  for npc, state, opacity, _, y in game.enemies:each() do
    if state == "visible" and level.floor_at(y) == floor then figures.cone(npc, opacity) end
  end
  love.graphics.setShader()
  love.graphics.origin()
  game.effects[floor]:draw()
  love.graphics.pop()
end

---A door swings on its west or north edge.
---@param game example.House
---@param door prowl.Door
local function draw_door(game, door)
  local corners, x, y, z = door:shape(), door:position()
  local is_across = math.abs(corners[5] - corners[1]) > 1
  local turn = (is_across and 0 or math.pi / 2) - 1.45 * figures.swing(door, game.world:time())
  local base = (level.floor_at(y) - 1) * level.STOREY
  solids.draw(models.door, figures.DOOR, turn, 1, x - (is_across and 0.75 or 0), base, z - (is_across and 0 or 0.75))
end

---@param game example.House
---@param floor integer
local function draw_floor(game, floor)
  shader:send("light", lights[floor])
  shader:send("base", (floor - 1) * level.STOREY)
  solids.draw((floor == game.floor and models.cut or models.whole)[floor], theme.white, 0, 1, 0, 0, 0)
  for _, door in ipairs(game.doors) do
    if level.floor_at(select(2, door:position())) == floor then draw_door(game, door) end
  end
  shader:send("base", -1)
  if floor == 1 then solids.draw(models.stairs, theme.white, 0, 1, 0, 0, 0) end
end

---@param game example.House
local function draw_things(game)
  local thief, time, foot = game.thief, game.world:time(), level.ladder.from
  if game.floor > 1 then solids.draw(models.ladder, figures.DOOR, 0, 1, foot[1] - 0.4, foot[2], foot[3]) end
  for _, lamp in ipairs(game.lamps) do
    if lamp.is_lit and lamp.floor <= game.floor then
      solids.draw(solids.gem, FLAME, 5 * time, 0.2 + 0.02 * math.sin(11 * time + lamp[1]), unpack(lamp))
    end
  end
  for _, coin in ipairs(game.coins) do
    if coin[2] < game.floor * level.STOREY then solids.draw(solids.dot, theme.amber, 0, 0.13, unpack(coin)) end
  end
  for npc, state, opacity in game.enemies:each() do
    if state == "visible" then solids.draw_guard(npc, theme.coral, opacity) end
  end
  local x, y, z = thief.npc:position()
  local color = theme.mix(theme.teal, theme.ink, 0.4 * (1 - thief.light))
  solids.draw(solids.pawn, color, 0, thief.height / 1.75, x, y, z)
  if game.has_jewel then
    solids.draw(solids.gem, JEWEL, time, 0.3, x, y + thief.height + 0.4, z)
  elseif game.floor == level.floors then
    solids.draw(solids.gem, JEWEL, time, 0.55, level.jewel[1], level.jewel[2] + 0.9, level.jewel[3])
  end
end

---@param game example.House
function view.draw(game)
  for floor = 1, game.floor do
    paint_light(game, floor)
  end
  love.graphics.setShader(shader)
  love.graphics.setDepthMode("lequal", true)
  game.eye:send(shader)
  game.fog_view:send(shader)
  shader:send("size", { level.width, level.depth })
  shader:send("is_scenery", true)
  for floor = game.floor, 1, -1 do
    draw_floor(game, floor)
  end
  shader:send("is_scenery", false)
  draw_things(game)
end

---What has been seen of each floor.
---@param game example.House
local function draw_maps(game)
  for floor, name in ipairs(FLOOR_NAMES) do
    local x, y = theme.width - MAP_WIDTH - 24, theme.height - 36 - floor * (MAP_HEIGHT + 38)
    hud.panel(x - 8, y - 8, MAP_WIDTH + 16, MAP_HEIGHT + 32)
    game.maps[floor]:draw_minimap(x, y, MAP_WIDTH, MAP_HEIGHT, MAP_COLORS)
    hud.text(
      name,
      theme.small,
      floor == game.floor and theme.teal or theme.muted,
      x,
      y + MAP_HEIGHT + 4,
      MAP_WIDTH,
      "center"
    )
  end
end

---@param game example.House
function view.draw_hud(game)
  for npc, state, opacity, x, y, z in game.enemies:each() do
    local screen_x, screen_y = game.eye:project { x, y + 0.9, z }
    if state == "visible" then figures.status(npc, opacity, screen_x, screen_y - 8) end
    if state == "remembered" and level.floor_at(y) == game.floor then
      figures.marker(theme.coral, opacity, screen_x, screen_y)
    end
  end
  local _, place = game:within_reach()
  if place then hud.prompt("E", game.eye:project { place[1], place[2] + 1, place[3] }) end
  draw_maps(game)
  hud.title(
    "The house",
    game.has_jewel and "Now get back to the porch." or "Fetch the jewel from the attic. Keep to the shadows."
  )
  hud.figures {
    { "in the light", ("%.0f%%"):format(100 * game.thief.light), theme.mix(theme.teal, theme.amber, game.thief.light) },
    { "coins", game.thief.coins, theme.amber },
  }
  hud.controls(CONTROLS)
  if game.outcome then hud.ending(game.outcome, unpack(ENDINGS[game.outcome])) end
end

return view
