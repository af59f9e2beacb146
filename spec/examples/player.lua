-- A scripted player. It acts only through LÖVE's input callbacks, at a fixed time step, and draws only when asked.
-- luacheck: globals love
local stage = require "shared.stage"

local player = { STEP = 1 / 30 }

local keys, buttons, mouse_x, mouse_y = {}, {}, 0, 0
local screen = love.graphics.newCanvas(1280, 720, { msaa = 4 })

local function any_of(held)
  return function(...)
    for _, name in ipairs { ... } do
      if held[name] then return true end
    end
    return false
  end
end
love.keyboard.isDown, love.mouse.isDown = any_of(keys), any_of(buttons)
love.mouse.getPosition = function() return mouse_x, mouse_y end

function player.open(name)
  player.hold()
  mouse_x, mouse_y = 640, 700
  love.load { name }
  return stage.scene
end

-- Holds these keys down, and lets go of the others.
function player.hold(...)
  for key in pairs(keys) do
    keys[key] = nil
  end
  for _, key in ipairs { ... } do
    keys[key] = true
  end
end

function player.press(key, times)
  for _ = 1, times or 1 do
    love.keypressed(key, key, false)
  end
end

function player.move(x, y)
  local dx, dy = x - mouse_x, y - mouse_y
  mouse_x, mouse_y = x, y
  love.mousemoved(x, y, dx, dy)
end

function player.drag(x, y, to_x, to_y, button)
  button = button or 1
  player.move(x, y)
  buttons[button] = true
  love.mousepressed(x, y, button)
  player.move(to_x, to_y)
  buttons[button] = nil
  love.mousereleased(to_x, to_y, button)
end

function player.click(x, y) player.drag(x, y, x, y) end

function player.right_click(x, y) player.drag(x, y, x, y, 2) end

-- Lets time pass. It stops early, giving true, once `test` holds.
function player.wait(seconds, test)
  for _ = 1, math.floor(seconds / player.STEP + 0.5) do
    love.update(player.STEP)
    if test and test() then return true end
  end
  return false
end

-- Walks an NPC that the keys drive along the shortest way to a point, pressing E at shut doors. North is up.
-- It gives true on arrival, and stops early once `test` holds.
function player.walk(npc, goal, test, key)
  local zone, radius, across = npc.world.zone, npc.agent:radius(), select("#", npc:position())
  for _ = 1, 40 / player.STEP do
    if stage.scene.outcome or test and test() or npc:distance_to(goal) < radius then break end
    local path, here = assert(zone:find_path(npc, goal, { clearance = radius })), { npc:position() }
    local ahead, further = { path:at(radius) }, { path:at(2 * radius) }
    local x, y = ahead[1] - here[1], ahead[across] - here[across]
    local least = 0.38 * math.sqrt(x * x + y * y)
    player.hold(x > least and "d" or x < -least and "a" or "", y > least and "s" or y < -least and "w" or "", key)
    here[2], further[2] = here[2] + (across - 2) * radius, further[2] + (across - 2) * radius
    local blocker = ({ zone:cast_ray(here, further) })[2 * across + 1]
    if blocker and blocker:type() == "door" then player.press "e" end
    love.update(player.STEP)
  end
  player.hold()
  return npc:distance_to(goal) < radius
end

local Frame = {}
Frame.__index = Frame

function Frame:brightness(x, y) return math.max(unpack({ self.pixels:getPixel(x, y) }, 1, 3)) end

-- How many pixels of the square round a point have a colour.
function Frame:count(color, reach, x, y)
  local count = 0
  for row = math.max(y - reach, 0), math.min(y + reach, 719) do
    for column = math.max(x - reach, 0), math.min(x + reach, 1279) do
      local red, green, blue = self.pixels:getPixel(column, row)
      local off = math.max(math.abs(red - color[1]), math.abs(green - color[2]), math.abs(blue - color[3]))
      count = count + (off < 0.08 and 1 or 0)
    end
  end
  return count
end

function Frame:expect(what, color, reach, x, y)
  if self:count(color, reach, x, y) == 0 then error(("%s: no %s near %d, %d"):format(self.name, what, x, y), 2) end
end

function Frame:expect_no(what, color, reach, x, y)
  assert(x >= 0 and x < 1280 and y >= 0 and y < 720, what .. " is off the screen")
  if self:count(color, reach, x, y) > 0 then error(("%s: %s shows near %d, %d"):format(self.name, what, x, y), 2) end
end

-- Draws a frame, and keeps it as build/examples/NAME.png.
function player.look(name)
  love.graphics.setCanvas { screen, depth = true }
  love.graphics.clear(love.graphics.getBackgroundColor())
  love.draw()
  love.graphics.setCanvas()
  local pixels = screen:newImageData()
  local file = assert(io.open("build/examples/" .. name .. ".png", "wb"))
  file:write(pixels:encode("png"):getString())
  file:close()
  return setmetatable({ name = name, pixels = pixels }, Frame)
end

-- Asserts how the game ended, and that the screen says so.
function player.expect_ending(game, outcome, name)
  local theme = require "shared.theme"
  assert(game.outcome == outcome, ("the outcome is %s, not %s"):format(game.outcome, outcome))
  player.look(name):expect("headline", outcome == "won" and theme.teal or theme.coral, 25, 640, 335)
end

return player
