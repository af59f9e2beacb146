-- Draws hide-and-seek. Enemies come only from the reveal view, so the picture shows only what the team knows.
local Effects = require "shared.effects"
local hud = require "shared.hud"
local motion = require "shared.motion"
local paint_backdrop = require "stealth.backdrop"
local theme = require "shared.theme"

local view = { FOG = { 0.015, 0.02, 0.07, 0.93 } }

local CONTROLS = {
  { "WASD", "or click to move" },
  { "Shift", "run, noisily" },
  { "E", "door" },
  { "Tab", "change sides" },
  { "R", "new round" },
  { "Esc", "menu" },
}
local GOALS = { hider = "Keep out of the lanterns until time is up.", seeker = "Tag every hider. Watch for giggles." }
local ENDINGS = {
  hider = { won = { "Never found", "The seekers give up." }, lost = { "Found you", "A seeker tagged you." } },
  seeker = { won = { "All found", "Nobody is left hiding." }, lost = { "Time is up", "Somebody is still hiding." } },
}
local COLORS = { hider = theme.teal, seeker = theme.amber }
local DOOR, MOONLIGHT = theme.rgb(0xd9904f), theme.rgb(0x8a94b8)
local SKIN = theme.rgb(0xffe3cf)
local CALM, ALARMED = theme.rgb(0xffa21f), theme.rgb(0xff3a2a)
local RAYS = 160

local backdrop, walls
local cone = love.graphics.newMesh(RAYS + 2, "fan", "stream")
local lantern = love.graphics.newShader [[
// The texture coordinate is the offset from the lantern, as a share of its range.
vec4 effect(vec4 color, Image image, vec2 offset, vec2 screen) {
  float far = length(offset);
  return vec4(color.rgb, color.a * (0.22 + 0.78 * pow(max(1.0 - far, 0.0), 1.8)) * (1.0 - smoothstep(0.85, 1.0, far)));
}
]]

---A fan of rays, each cut short by the first wall or shut door.
---@param light prowl.Zone
---@param npc prowl.Npc
---@param opacity number
local function draw_cone(light, npc, opacity)
  local range, width, x, y = npc.explorer:radius(), npc.explorer:angle(), npc:position()
  cone:setVertex(1, x, y, 0, 0, 1, 1, 1, 1)
  for ray = 0, RAYS do
    local angle = npc:heading() + width * (ray / RAYS - 0.5)
    local end_x, end_y = x + range * math.cos(angle), y + range * math.sin(angle)
    local hit_x, hit_y = light:raycast(x, y, end_x, end_y)
    if hit_x then
      end_x, end_y = hit_x, hit_y
    end
    cone:setVertex(ray + 2, end_x, end_y, (end_x - x) / range, (end_y - y) / range, 1, 1, 1, 1)
  end
  love.graphics.setShader(lantern)
  theme.use(theme.mix(CALM, ALARMED, npc:suspicion() ^ 2), 0.55 * opacity)
  love.graphics.draw(cone)
  love.graphics.setBlendMode "add"
  love.graphics.draw(cone)
  love.graphics.setBlendMode "alpha"
  love.graphics.setShader()
end

---Two leaves that slide into the wall.
---@param door example.Door
local function draw_door(door)
  local shape = door.shape
  local half = math.max(shape.width, shape.height) / 2
  local leaf = half * (1 - 0.85 * door.swing)
  love.graphics.push()
  love.graphics.translate(shape.centre[1], shape.centre[2])
  love.graphics.rotate(shape.width < shape.height and math.pi / 2 or 0)
  theme.use(DOOR)
  love.graphics.rectangle("fill", -half, -6, leaf - 1, 12, 2)
  love.graphics.rectangle("fill", half - leaf + 1, -6, leaf - 1, 12, 2)
  love.graphics.pop()
end

---@param npc prowl.Npc
---@param opacity number
local function draw_person(npc, opacity)
  local color, x, y = npc.data.is_out and theme.muted or COLORS[npc.data.side], npc:position()
  local stride = math.sin(npc:time() * 13) * math.min(motion.length(npc.agent:velocity()) / 25, 6)
  Effects.glow(x, y, 70, color, 0.45 * opacity)
  love.graphics.push()
  love.graphics.translate(x, y)
  love.graphics.rotate(npc:heading())
  theme.use(theme.ink, opacity)
  love.graphics.circle("fill", 4 + stride, -14, 6.5)
  love.graphics.circle("fill", 4 - stride, 14, 6.5)
  love.graphics.rectangle("fill", -11, -18, 19, 36, 9)
  theme.use(SKIN, opacity)
  love.graphics.circle("fill", 4 + stride, -14, 4.5)
  love.graphics.circle("fill", 4 - stride, 14, 4.5)
  theme.use(theme.mix(color, theme.ink, 0.35), opacity)
  love.graphics.rectangle("fill", -9, -16, 15, 32, 7)
  theme.use(theme.ink, opacity)
  love.graphics.ellipse("fill", 2, 0, 12, 10)
  theme.use(SKIN, opacity)
  love.graphics.circle("fill", 5, 0, 7)
  theme.use(color, opacity)
  love.graphics.circle("fill", 0, 0, 8.5)
  love.graphics.pop()
end

---@param text string
---@param color number[]
---@param opacity number
---@param x number
---@param y number
local function draw_label(text, color, opacity, x, y)
  local width = theme.small:getWidth(text) + 16
  theme.use(theme.ink, 0.75 * opacity)
  love.graphics.rectangle("fill", x - width / 2, y - 48, width, 21, 10)
  hud.text(text, theme.small, { color[1], color[2], color[3], opacity }, x - 100, y - 45, 200, "center")
end

---@param color number[]
---@param opacity number
---@param x number
---@param y number
local function draw_marker(color, opacity, x, y)
  theme.use(color, opacity)
  love.graphics.setLineWidth(2.5)
  for dash = 0, 7 do
    love.graphics.arc("line", "open", x, y, 18, dash * math.pi / 4, (dash + 0.6) * math.pi / 4, 4)
  end
  hud.text("?", theme.large, { color[1], color[2], color[3], opacity }, x - 20, y - 13, 40, "center")
  draw_label("last seen", color, opacity, x, y)
end

---What the player's team knows of someone.
---@param game example.Stealth
---@param npc prowl.Npc
---@return "visible"|"remembered"|nil state, number opacity, number x, number y, number? z
local function knowledge_of(game, npc)
  if npc.team == game.player.team or npc.data.is_out then return "visible", 1, npc:position() end
  return game.enemies:get(npc) ---@diagnostic disable-line: return-type-mismatch
end

---@param game example.Stealth
local function draw_people(game)
  local is_seeking = game.round:phase() == "seeking"
  for npc in game.world:each() do
    local state, opacity = knowledge_of(game, npc)
    if is_seeking and state == "visible" and npc.data.side == "seeker" then
      draw_cone(game.manor.light, npc, opacity)
    end
  end
  for npc in game.world:each() do
    local color, state, opacity, x, y = COLORS[npc.data.side], knowledge_of(game, npc)
    if state == "remembered" then draw_marker(color, opacity, x, y) end
    if state == "visible" then
      draw_person(npc, opacity)
      local _, doing = npc:status()
      if npc.data.is_out then
        draw_label("out", theme.muted, opacity, x, y)
      elseif npc == game.player or is_seeking then
        draw_label(npc == game.player and "you" or doing, color, opacity, x, y)
      end
    end
  end
end

---@param game example.Stealth
function view.draw(game)
  if not backdrop then
    backdrop, walls = paint_backdrop(game.manor.width, game.manor.height)
  end
  game.camera:apply()
  theme.use(theme.white)
  love.graphics.draw(backdrop)
  for _, door in ipairs(game.manor.doors) do
    draw_door(door)
  end
  game.fog_view:draw()
  theme.use(MOONLIGHT, 0.8) -- everyone knows the plan of the house, so its walls show through the fog
  love.graphics.draw(walls)
  game.effects:draw()
  draw_people(game)
  local door = game.manor:door_near(game.player)
  if door then hud.keycap("E", door.shape.centre[1] - 11, door.shape.centre[2] - 11) end
end

---@param game example.Stealth
function view.draw_hud(game)
  local free, is_counting = 0, game.round:phase() == "counting"
  for _, hider in ipairs(game.hiders) do
    free = free + (hider.data.is_out and 0 or 1)
  end
  hud.title(game.side == "hider" and "You hide" or "You seek", GOALS[game.side])
  hud.figures {
    { "hiding", free, theme.teal },
    {
      is_counting and "counting" or "time left",
      hud.clock(game.round:time_left()),
      is_counting and theme.amber or nil,
    },
  }
  hud.controls(CONTROLS)
  if game.outcome then hud.ending(game.outcome, unpack(ENDINGS[game.side][game.outcome])) end
end

return view
