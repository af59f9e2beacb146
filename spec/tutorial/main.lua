-- Runs the Lua of each page that has some for LÖVE. The tutorial is played, a step at a time, by steps.lua.
-- luacheck: globals love, read globals setfenv loadstring
local STEP = 1 / 30
local CALLBACKS = { "load", "update", "draw", "keypressed", "mousepressed" }

local held, screen = {}, love.graphics.newCanvas(800, 600, { msaa = 4 })
love.keyboard.isDown = function(key) return held[key] or false end

local player = {}

-- Lets time pass with some keys held. With a test, it stops once that holds, and fails if it never does.
function player.wait(seconds, test, keys)
  held = {}
  for key in (keys or ""):gmatch "." do
    held[key] = true
  end
  for _ = 1, seconds / STEP do
    if love.update then love.update(STEP) end
    if test and test() then return end
  end
  if test then error("that did not happen in " .. seconds .. " s", 2) end
end

function player.look(name)
  love.graphics.push "all"
  love.graphics.setCanvas { screen, stencil = true }
  love.graphics.clear(0, 0, 0, 1)
  if love.draw then love.draw() end
  love.graphics.pop()
  local pixels = screen:newImageData()
  if name then
    local file = assert(io.open(("%s/tutorial-%s.png"):format(os.getenv "PROWL_FRAMES", name), "wb"))
    file:write(pixels:encode("png"):getString())
    file:close()
  end
  return pixels
end

local function blocks_of(page)
  local file, blocks = assert(io.open(os.getenv "PROWL_ROOT" .. "/" .. page)), {}
  for code in file:read("*a"):gmatch "```lua\n(.-)```" do
    if not code:find "^%-%- in " or code:find "^%-%- in LÖVE" then blocks[#blocks + 1] = code end
  end
  file:close()
  return blocks
end

local function start(page, source)
  for _, name in ipairs(CALLBACKS) do
    love[name] = nil
  end
  local environment = setmetatable({ print = function() end }, { __index = _G })
  local results = { setfenv(assert(loadstring(source, "=" .. page)), environment)() }
  if love.load then love.load {} end
  return unpack(results)
end

function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message), 2), "\n")
  os.exit(1)
end

function love.run()
  for _, page in ipairs(love.arg.parseGameArguments(arg)) do
    local blocks = blocks_of(page)
    if page:find "tutorial" then
      local steps = require "steps"
      assert(#steps == #blocks, "each of the tutorial's blocks needs a step")
      for last, step in ipairs(steps) do
        step(player, start(page, table.concat(blocks, "", 1, last) .. "return hero, guard, level"))
      end
    else
      start(page, table.concat(blocks))
      player.wait(1)
      player.look()
    end
    print("Ran " .. page)
  end
  return function() return 0 end
end
