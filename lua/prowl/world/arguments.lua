-- Argument checks that the methods of worlds and NPCs share. Each raises at the line that called the method.
local check = require "prowl.check"
local space = require "prowl.world.space"

local arguments = {}
local there = {}

local NPC_META = { __tostring = function(npc) return "NPC(" .. npc.key:sub(2) .. ")" end }
arguments.npc_meta = NPC_META

---Checks a method's `self`.
---@param name string
---@param npc any
---@param ... any the arguments past the last
---@return prowl.World
function arguments.live(name, npc, ...)
  if getmetatable(npc) ~= NPC_META then check.fail(name, "call methods with ':', not '.'", 1) end
  if npc.removed then check.fail(name, "this NPC was removed; spawn a new one", 1) end
  if ... ~= nil then check.fail(name, "surplus argument; remove it", 1) end
  return npc.world
end

---@param name string
---@param world prowl.World
---@param x any a point, or its first coordinate
---@param y? any
---@param z? any
---@return number[] point which the next call overwrites
function arguments.point(name, world, x, y, z)
  local wanted = world.dimensions == 3 and "a 3D point" or "a 2D point"
  check.that(name, "point", x, space.read(world, there, x, y, z), wanted, 1)
  return there
end

return arguments
