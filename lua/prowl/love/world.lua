-- A debug view of a world: what each NPC sees, knows and is doing.
-- luacheck: read globals love
local canvas = require "prowl.love.canvas"
local check = require "prowl.check"
local figures = require "prowl.figures.npcs"
local npcs = require "prowl.world.npc"
local pens = require "prowl.figures.pen"
local worlds = require "prowl.world"

---@class prowl.WorldViewOptions: prowl.ViewOptions
---@field team? integer draw only this team, and what it knows
---@field explain? prowl.Npc show this one's whole behaviour
---@field labels? boolean

local OPTIONS = canvas.schema "team:count explain:any labels:flag heights:heights"

local given = {} -- kept from call to call, so that drawing makes no garbage

local function draw_outline(npc)
  local text, font = (tostring(npc) .. "\n" .. npc:explain()):gsub("[\128-\255]", "?"), love.graphics.getFont()
  local _, breaks = text:gsub("\n", "")
  love.graphics.origin()
  love.graphics.setColor(0, 0, 0, 0.7)
  love.graphics.rectangle("fill", 4, 4, font:getWidth(text) + 8, (breaks + 1) * font:getHeight() + 8)
  love.graphics.setColor(1, 1, 1)
  love.graphics.print(text, 8, 8)
end

---@param world prowl.World
---@param options? prowl.WorldViewOptions
return function(world, options)
  check.that("prowl.love.draw_world", "world", world, worlds.is_world(world), "a world")
  options = check.read("prowl.love.draw_world", options, OPTIONS, 0, given)
  local explained = options.explain
  check.that("prowl.love.draw_world", "explain", explained, not explained or npcs.is_npc(explained), "an NPC")
  figures.draw_world(canvas.begin(pens.up(world.zone), options), world, options)
  if explained and not explained.removed then draw_outline(explained) end
  love.graphics.pop()
end
