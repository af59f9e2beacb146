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

-- A pose is how long the example runs before its picture is taken, and the point of the screen in the picture's middle.
local CARDS = {
  stealth = {
    "Hide-and-seek",
    "A Tiled map, sight cones, doors and soft fog. Play either side.",
    pose = { 6.3, 620, 330 },
  },
  house = { "The house", "Three floors of light and shadow. Crouch, throw coins and climb.", pose = { 5, 600, 370 } },
  garrison = {
    "The garrison",
    "Shifts, an alarm and a search, all in a mod. Read a guard's mind.",
    pose = { 3, 950, 380 },
  },
  cave = { "The endless cave", "Dig under fog, while the world streams in and out.", pose = { 5, 640, 360 } },
  rts = {
    "A thousand units",
    "Order an army, build in its way, and find the enemy in the fog.",
    pose = { 0.5, 570, 400 },
  },
  ruins = { "The ruins", "Ramps and a bridge in 3D. Click to walk, or go in first person.", pose = { 1.5, 640, 360 } },
  lab = { "Path lab", "Step through A* and the funnel. Compare it with the shortest.", pose = { 3, 370, 360 } },
}
local NAMES = stage.EXAMPLES
local CONTROLS = { { "1-7", "or click to play" }, { "Arrows", "choose" }, { "Enter", "play" }, { "Esc", "quit" } }
local WIDTH, HEIGHT, PICTURE, GAP, TOP, COLUMNS = 284, 300, 200, 20, 34, 4
local LEFT = (theme.width - COLUMNS * (WIDTH + GAP) + GAP) / 2

---The title takes the first place.
---@param index integer
---@return number x, number y
local function corner(index)
  return LEFT + index % COLUMNS * (WIDTH + GAP), TOP + math.floor(index / COLUMNS) * (HEIGHT + GAP)
end

---@param name string
---@return any canvas part of the example's screen
local function photograph(name)
  local scene, canvas = stage.make(name), love.graphics.newCanvas(WIDTH * 2, PICTURE * 2)
  for _ = 1, 20 * CARDS[name].pose[1] do
    scene:update(1 / 20)
  end
  local screen = love.graphics.newCanvas(theme.width, theme.height, { msaa = 4 })
  love.graphics.push "all"
  love.graphics.setCanvas { screen, depth = true }
  love.graphics.clear(theme.ink)
  scene:draw()
  love.graphics.reset()
  love.graphics.setCanvas(canvas)
  love.graphics.draw(screen, WIDTH - CARDS[name].pose[2], PICTURE - CARDS[name].pose[3])
  love.graphics.pop()
  return canvas
end

---@return example.Menu
function Menu.new()
  local lifts = {}
  for i, name in ipairs(NAMES) do
    CARDS[name].picture, lifts[i] = CARDS[name].picture or photograph(name), 0
  end
  return setmetatable({ chosen = 1, lifts = lifts }, Menu)
end

---@param x number
---@param y number
---@return integer? index
local function card_at(x, y)
  for index in ipairs(NAMES) do
    local left, top = corner(index)
    if x >= left and x <= left + WIDTH and y >= top and y <= top + HEIGHT then return index end
  end
end

---@param dt number
function Menu:update(dt)
  for i, lift in ipairs(self.lifts) do
    self.lifts[i] = motion.ease(lift, i == self.chosen and 1 or 0, 12, dt)
  end
end

---@param key string
function Menu:keypressed(key)
  local step = ({ left = -1, up = -COLUMNS, right = 1, down = COLUMNS })[key] or 0
  self.chosen = (self.chosen + step - 1) % #NAMES + 1
  local name = NAMES[key == "return" and self.chosen or tonumber(key)]
  if name then stage.open(name) end
end

---@param x number
---@param y number
function Menu:mousemoved(x, y) self.chosen = card_at(x, y) or self.chosen end

---@param x number
---@param y number
function Menu:mousepressed(x, y)
  self.chosen = card_at(x, y) or self.chosen
  if card_at(x, y) then stage.open(NAMES[self.chosen]) end
end

function Menu:draw()
  hud.text("P R O W L", theme.huge, theme.text, LEFT, TOP + 90, WIDTH, "center")
  hud.text(
    "Paths, crowds, senses, fog of war and behaviours for Lua",
    theme.body,
    theme.teal,
    LEFT + 12,
    TOP + 156,
    WIDTH - 24,
    "center"
  )
  for i, name in ipairs(NAMES) do
    local card, x, y = CARDS[name], corner(i)
    y = y - 8 * self.lifts[i]
    hud.panel(x, y, WIDTH, HEIGHT)
    theme.use(theme.white, 0.8 + 0.2 * self.lifts[i])
    love.graphics.draw(card.picture, x + 8, y + 8, 0, (WIDTH - 16) / card.picture:getWidth())
    hud.keycap(tostring(i), x + 16, y + PICTURE + 15)
    hud.text(card[1], theme.large, theme.text, x + 48, y + PICTURE + 13)
    hud.text(card[2], theme.body, theme.muted, x + 16, y + PICTURE + 50, WIDTH - 32)
    theme.use(theme.teal, self.lifts[i])
    love.graphics.setLineWidth(2)
    love.graphics.rectangle("line", x, y, WIDTH, HEIGHT, 8)
  end
  hud.controls(CONTROLS)
end

return Menu
