-- Loads the package under the name in PROWL_NAME: first in several threads at once, and then here.
-- luacheck: read globals love
local name = assert(os.getenv "PROWL_NAME")
love.filesystem.setRequirePath(love.filesystem.getRequirePath() .. ";on-the-path/?.lua;on-the-path/?/init.lua")

local threads = {}
for i = 1, 4 do
  threads[i] = love.thread.newThread [[
    local name = ...
    assert(require(name .. ".testing").scene "a.b")
    love.filesystem.load "tour.lua"(require(name))
  ]]
  threads[i]:start(name)
end
for _, thread in ipairs(threads) do
  thread:wait()
  assert(not thread:getError(), thread:getError())
end

local prowl = require(name)
love.filesystem.load "tour.lua"(prowl)
assert(prowl == require "prowl", "the package should be loaded once, under any name")
for _, part in ipairs { "love", "svg", "testing" } do
  assert(require("prowl." .. part) == require(name .. "." .. part), part)
end
assert(require("prowl.love").fog_view)

local zone = assert(prowl.zone.load "square.obj")
local fog = prowl.fog.new { zone = zone, cell_size = 0.5 }
fog:add_explorer { position = { 1, 0, 1 }, radius = 1 }
fog:update(1)
local width, height = fog:size()
assert(fog:write_pixels(love.image.newImageData(width, height, "r8")):getString() == fog:pixels { layout = "light" })

local origin = debug.getinfo(prowl.zone.load, "S").source
assert(origin:find "/lua/prowl/zone%.lua$" and love.filesystem.getInfo(origin:sub(2)), "another Prowl was loaded")
print(love.filesystem.isFused() and "passed, fused" or "passed, not fused")
os.exit(0)
