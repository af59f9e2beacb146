-- Argument checks that the methods of worlds and NPCs share. Each raises at the line that called the method.
local check = require "prowl.check"
local space = require "prowl.world.space"

local NPC_META = { __tostring = function(npc) return "NPC(" .. npc.key:sub(2) .. ")" end }
local WORLD_META = { __tostring = function(world) return ("World(%d NPCs)"):format(world:count()) end }

local arguments = { npc_meta = NPC_META, world_meta = WORLD_META }
local there = {}

---Stands for nil in a world's queue of events, which must have no gaps.
arguments.NIL = {}

---Checks the `self` of a world's method.
---@param name string
---@param world any
---@param ... any the arguments past the last
function arguments.world(name, world, ...)
  if getmetatable(world) ~= WORLD_META then check.fail(name, "call methods with ':', not '.'", 1) end
  if ... ~= nil then check.fail(name, "surplus argument; remove it", 1) end
end

---@param name string
---@param world prowl.World
function arguments.at_rest(name, world)
  if world.thinking then check.fail(name, "a behaviour cannot do this; emit an event, and do it in the handler", 1) end
end

---Checks the `self` of an NPC's method.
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
---@param argument string
---@param world prowl.World
---@param npc any
function arguments.npc(name, argument, world, npc)
  local belongs = getmetatable(npc) == NPC_META and npc.world == world and not npc.removed
  check.that(name, argument, npc, belongs, "an NPC of this world", 1)
end

local function read_point(name, world, x, y, z)
  local wanted = world.dimensions == 3 and "a 3D point" or "a 2D point"
  check.that(name, "point", x, space.read(world, there, x, y, z), wanted, 2)
end

---@param name string
---@param world prowl.World
---@param x any a point, or its first coordinate
---@param y? any
---@param z? any
---@return number[] point which the next call overwrites
function arguments.point(name, world, x, y, z)
  read_point(name, world, x, y, z)
  return there
end

---The same for a point that other arguments follow.
---@param name string
---@param world prowl.World
---@param ... any
---@return number[] point
---@return any ... the other arguments
function arguments.leading_point(name, world, ...)
  local x, y, z = ...
  local size = type(x) == "number" and world.dimensions or 1
  read_point(name, world, x, size > 1 and y or nil, size > 2 and z or nil)
  return there, select(size + 1, ...)
end

return arguments
