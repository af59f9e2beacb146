-- Draws hide-and-seek. Enemies come only from the reveal view, so the picture shows only what the team knows.
local figures = require "shared.figures"
local hud = require "shared.hud"
local paint_backdrop = require "shared.backdrop"
local theme = require "shared.theme"

local view = { MAP = "stealth/manor.tmx", FOG = { 0.015, 0.02, 0.07, 0.93 } }

local CONTROLS = {
  { "WASD", "walk" },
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
local MOONLIGHT = theme.rgb(0x8a94b8)

local backdrop, walls = paint_backdrop(view.MAP)
view.width, view.height = backdrop:getDimensions()

---What the player's team knows of someone.
---@param game example.Stealth
---@param npc prowl.Npc
---@return "visible"|"remembered"|nil state, number opacity, number x, number y, number? z
local function knowledge_of(game, npc)
  if npc.team == game.player.npc.team or npc.data.is_out then return "visible", 1, npc:position() end
  return game.enemies:get(npc) ---@diagnostic disable-line: return-type-mismatch
end

---@param game example.Stealth
local function draw_people(game)
  local is_seeking = game.round:phase() == "seeking"
  for _, npc in ipairs(game.cast.seeker) do
    local state, opacity = knowledge_of(game, npc)
    if state == "visible" then figures.cone(npc, opacity) end
  end
  for npc in game.world:each() do
    local color, state, opacity, x, y = COLORS[npc.memory.class], knowledge_of(game, npc)
    if state == "remembered" then figures.marker(color, opacity, x, y) end
    if state == "visible" then
      figures.person(npc, npc.data.is_out and theme.muted or color, opacity)
      if npc.data.is_out then
        figures.label("out", theme.muted, opacity, x, y)
      elseif npc == game.player.npc then
        figures.label("you", color, opacity, x, y)
      elseif is_seeking and npc.memory.class == "seeker" then
        figures.status(npc, opacity, x, y)
      end
    end
  end
end

---@param game example.Stealth
function view.draw(game)
  game.camera:apply()
  theme.use(theme.white)
  love.graphics.draw(backdrop)
  figures.doors(game.world)
  game.fog_view:draw()
  theme.use(MOONLIGHT, 0.8) -- everyone knows the plan of the house, so its walls show through the fog
  love.graphics.draw(walls)
  game.effects:draw()
  draw_people(game)
  local door = game.player:door()
  if door then hud.prompt("E", door:position()) end
end

---@param game example.Stealth
function view.draw_hud(game)
  local free, is_counting = 0, game.round:phase() == "counting"
  for _, hider in ipairs(game.cast.hider) do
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
