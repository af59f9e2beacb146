-- The methods of an NPC that block. Each yields a behaviour, which script.lua runs.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local compose = require "prowl.behaviour.compose"
local steps = require "prowl.behaviour.steps"
local tree = require "prowl.behaviour.tree"

---@class prowl.Npc
local Npc = {}
local live, point = arguments.live, arguments.point

local function in_script(name, npc)
  if npc.script and npc.script == coroutine.running() then return end
  check.fail(name, "it blocks, so call it from this NPC's behaviour.script", 1)
end

---Blocks until it gets there.
---@param ... number|prowl.Point|table a point, then optionally `{ within =, pace = }`
---@return true? arrived, string? reason
function Npc:move_to(...)
  local world = live("npc:move_to", self)
  in_script("npc:move_to", self)
  local x, y, z = ...
  local size = type(x) == "number" and world.dimensions or 1
  local there = point("npc:move_to", world, x, size > 1 and y or nil, size > 2 and z or nil)
  return coroutine.yield((steps.move_to(there, (select(size + 1, ...)))))
end

---Blocks until it has turned.
---@param ... number|prowl.Point
---@return true? turned, string? reason
function Npc:face(...)
  local world = live("npc:face", self)
  in_script("npc:face", self)
  return coroutine.yield((steps.face(point("npc:face", world, ...))))
end

---@param seconds number
---@return true
function Npc:wait(seconds)
  live("npc:wait", self)
  in_script("npc:wait", self)
  check.that("npc:wait", "seconds", seconds, type(seconds) == "number" and seconds >= 0, "zero or more")
  return coroutine.yield((steps.wait(seconds)))
end

---Blocks until the test holds, or the seconds run out.
---@param test fun(npc: prowl.Npc): any
---@param seconds? number
---@return true? held, string? reason
function Npc:wait_until(test, seconds)
  live("npc:wait_until", self)
  in_script("npc:wait_until", self)
  check.that("npc:wait_until", "test", test, type(test) == "function", "a function")
  check.that(
    "npc:wait_until",
    "seconds",
    seconds,
    not seconds or type(seconds) == "number" and seconds >= 0,
    "zero or more"
  )
  local wait = steps.wait_until(test)
  return coroutine.yield(seconds and compose.timeout(seconds, wait) or wait)
end

---Blocks until a behaviour has finished.
---@param behaviour prowl.Behaviour
---@return true? succeeded, string? reason
function Npc:run(behaviour)
  live("npc:run", self)
  in_script("npc:run", self)
  check.that("npc:run", "behaviour", behaviour, tree.node(behaviour), "a behaviour")
  return coroutine.yield(behaviour)
end

return Npc
