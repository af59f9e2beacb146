-- Draws the castle with no fog, so that the whole garrison can be watched. Prowl draws the mind of one guard.
local Effects = require "shared.effects"
local figures = require "shared.figures"
local hud = require "shared.hud"
local paint_backdrop = require "shared.backdrop"
local prowl_love = require "prowl.love"
local theme = require "shared.theme"

local view = { MAP = "garrison/castle.tmx" }

local CONTROLS = {
  { "WASD", "walk" },
  { "Shift", "run, noisily" },
  { "E", "door" },
  { "T", "hold to hurry time" },
  { "Mouse", "read a guard's mind" },
  { "R", "restart" },
  { "Esc", "menu" },
}
local ENDINGS = { won = { "Clean away", "The gold is yours." }, lost = { "Caught", "The watch has you." } }
local DOING = { bed = "asleep", table = "eating", post = "on watch", bell = "ringing", exit = "barring the gate" }
local STATES = { ["raise the alarm"] = "to the bell!", ["stand down"] = "all clear" }
local NIGHT, NIGHT_SHIFT, GOLD = theme.rgb(0x9098c8), theme.rgb(0xc9b6ff), theme.rgb(0xffd84a)
local MIND_FONT = love.graphics.newFont(12)
local PANEL = { 16, 92 }

local backdrop = paint_backdrop(view.MAP)

---@param x number
---@param y number
---@param radius number
local function draw_gold(x, y, radius)
  Effects.glow(x, y, 6 * radius, GOLD, 0.6)
  for coin = 0, 2 do
    local coin_x, coin_y = x + radius * math.cos(2.1 * coin), y + radius * math.sin(2.1 * coin)
    theme.use(theme.ink)
    love.graphics.circle("fill", coin_x, coin_y, radius + 2)
    theme.use(GOLD)
    love.graphics.circle("fill", coin_x, coin_y, radius)
  end
end

---@param game example.Garrison
function view.draw(game)
  local you, camera = game.player.npc, game.camera
  love.graphics.push()
  camera:apply()
  theme.use(theme.mix(theme.white, NIGHT, game.darkness))
  love.graphics.draw(backdrop)
  figures.doors(game.world)
  for _, guard in ipairs(game.guards) do
    figures.cone(guard, 0.3 + 0.2 * game.darkness)
  end
  game.effects:draw()
  for _, guard in ipairs(game.guards) do
    figures.person(guard, guard.memory.shift == 0 and theme.amber or NIGHT_SHIFT, 1)
  end
  figures.person(you, theme.teal, 1)
  local x, y = you:position()
  if game.has_gold then draw_gold(x + 14, y + 14, 5) end
  if not game.has_gold then draw_gold(game.level.named.gold.x, game.level.named.gold.y, 10) end
  love.graphics.pop()

  for _, guard in ipairs(game.guards) do
    x, y = camera:to_screen(guard:position())
    local state, _, behaviour = guard:state(), guard:status()
    figures.status(guard, 1, x, y + 8, DOING[game.using[guard]] or state == "hunt" and behaviour or STATES[state])
  end
  x, y = camera:to_screen(you:position())
  figures.label("you", theme.teal, 1, x, y + 12)
  local door = game.player:door()
  if door then hud.prompt("E", camera:to_screen(door:position())) end
end

---@param game example.Garrison
function view.draw_hud(game)
  local hour = game.world:clock()
  love.graphics.push "all"
  love.graphics.setFont(MIND_FONT)
  game.camera:apply()
  game.watched = prowl_love.draw_mind(game.world, { npc = game.watched, panel = PANEL })
  love.graphics.pop()
  local goal = game.has_gold and "Now leave by the south gate." or "Take the gold. The watch changes at dusk and dawn."
  hud.title("The garrison", goal)
  hud.figures {
    { "castle", game.is_alarmed and "alarm" or "calm", game.is_alarmed and theme.coral or theme.teal },
    { game.darkness > 0.5 and "night" or "day", ("%d:%d0"):format(math.floor(hour), math.floor(hour % 1 * 6)) },
  }
  hud.controls(CONTROLS)
  if game.outcome then hud.ending(game.outcome, unpack(ENDINGS[game.outcome])) end
end

return view
