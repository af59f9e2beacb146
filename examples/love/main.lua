-- Opens the menu, or the example named on the command line, and hands LÖVE's callbacks to whichever is open.
local stage = require "shared.stage"
local theme = require "shared.theme"

local LONGEST_FRAME = 1 / 20 -- after a hitch the game slows down, rather than jumping ahead

---@param arguments string[]
function love.load(arguments)
  love.graphics.setBackgroundColor(theme.ink)
  stage.open(arguments[1] or "menu")
end

---@param dt number
function love.update(dt) stage.send("update", math.min(dt, LONGEST_FRAME)) end

function love.draw()
  love.graphics.push "all"
  stage.send "draw"
  love.graphics.pop()
  stage.send "draw_hud"
end

---@param key string
function love.keypressed(key)
  if key == "escape" and stage.name == "menu" then
    love.event.quit()
  elseif key == "escape" then
    stage.open "menu"
  else
    stage.send("keypressed", key)
  end
end

for _, event in ipairs { "mousepressed", "mousereleased", "mousemoved", "wheelmoved" } do
  love[event] = function(...) stage.send(event, ...) end
end
