-- The menu: a card for each example, whose picture is a frame of the example itself.
local hud = require "shared.hud"
local motion = require "shared.motion"
local stage = require "shared.stage"
local theme = require "shared.theme"

---@class example.Menu
---@field chosen integer
---@field lifts number[] how far each card has risen, from 0 to 1
local Menu = {}
Menu.__index = Menu

local CARDS = {
  {
    name = "stealth",
    title = "Hide-and-seek",
    text = "A Tiled map, sight cones, doors and soft fog. Play either side.",
  },
  {
    name = "rts",
    title = "A thousand units",
    text = "Order an army, build in its way, and find the enemy in the fog.",
  },
  { name = "ruins", title = "The ruins", text = "Ramps and a bridge in 3D. Click to walk, or go in first person." },
  { name = "lab", title = "Path lab", text = "Step through A* and the funnel. Compare it with the shortest." },
}
-- For each picture: how long the example runs first, and how far across the screen its middle is.
local POSES = { stealth = { 6.3, 640 }, rts = { 0.5, 570 }, ruins = { 1.5, 640 }, lab = { 3, 370 } }
local CONTROLS = { { "1-4", "or click to play" }, { "Arrows", "choose" }, { "Enter", "play" }, { "Esc", "quit" } }
local WIDTH, HEIGHT, PICTURE, GAP, TOP = 284, 344, 240, 20, 232
local LEFT = (theme.width - #CARDS * (WIDTH + GAP) + GAP) / 2

---@param name string
---@return any canvas part of the example's screen
local function photograph(name)
  local scene, canvas = stage.make(name), love.graphics.newCanvas(WIDTH * 2, PICTURE * 2)
  for _ = 1, 20 * POSES[name][1] do
    scene:update(1 / 20)
  end
  local screen = love.graphics.newCanvas(theme.width, theme.height, { msaa = 4 })
  love.graphics.push "all"
  love.graphics.setCanvas { screen, depth = true }
  love.graphics.clear(theme.ink)
  scene:draw()
  love.graphics.reset()
  love.graphics.setCanvas(canvas)
  love.graphics.draw(screen, WIDTH - POSES[name][2], PICTURE - theme.height / 2)
  love.graphics.pop()
  return canvas
end

---@return example.Menu
function Menu.new()
  for _, card in ipairs(CARDS) do
    card.picture = card.picture or photograph(card.name)
  end
  return setmetatable({ chosen = 1, lifts = { 0, 0, 0, 0 } }, Menu)
end

---@param x number
---@param y number
---@return integer? index
local function card_at(x, y)
  local index = math.floor((x - LEFT) / (WIDTH + GAP)) + 1
  return CARDS[index] and y >= TOP and y <= TOP + HEIGHT and index or nil
end

---@param dt number
function Menu:update(dt)
  for i, lift in ipairs(self.lifts) do
    self.lifts[i] = motion.ease(lift, i == self.chosen and 1 or 0, 12, dt)
  end
end

---@param key string
function Menu:keypressed(key)
  local step = ({ left = -1, up = -1, right = 1, down = 1 })[key] or 0
  self.chosen = (self.chosen + step - 1) % #CARDS + 1
  local card = CARDS[key == "return" and self.chosen or tonumber(key)]
  if card then stage.open(card.name) end
end

---@param x number
---@param y number
function Menu:mousemoved(x, y) self.chosen = card_at(x, y) or self.chosen end

---@param x number
---@param y number
function Menu:mousepressed(x, y)
  self.chosen = card_at(x, y) or self.chosen
  if card_at(x, y) then stage.open(CARDS[self.chosen].name) end
end

function Menu:draw()
  hud.text("P R O W L", theme.huge, theme.text, 0, 84, theme.width, "center")
  hud.text("Paths, crowds, fog of war and behaviours for Lua", theme.body, theme.teal, 0, 150, theme.width, "center")
  for i, card in ipairs(CARDS) do
    local x, y = LEFT + (i - 1) * (WIDTH + GAP), TOP - 10 * self.lifts[i]
    hud.panel(x, y, WIDTH, HEIGHT)
    theme.use(theme.white, 0.8 + 0.2 * self.lifts[i])
    love.graphics.draw(card.picture, x + 8, y + 8, 0, (WIDTH - 16) / card.picture:getWidth())
    hud.keycap(tostring(i), x + 16, y + PICTURE + 15)
    hud.text(card.title, theme.large, theme.text, x + 48, y + PICTURE + 13)
    hud.text(card.text, theme.body, theme.muted, x + 16, y + PICTURE + 50, WIDTH - 32)
    theme.use(theme.teal, self.lifts[i])
    love.graphics.setLineWidth(2)
    love.graphics.rectangle("line", x, y, WIDTH, HEIGHT, 8)
  end
  hud.controls(CONTROLS)
end

return Menu
