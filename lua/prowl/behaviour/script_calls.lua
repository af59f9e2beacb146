-- The methods of an NPC that block. Each yields a behaviour, which script.lua runs, and its own name.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local compose = require "prowl.behaviour.compose"
local journal = require "prowl.behaviour.script_journal"
local native = require("prowl.core").sandbox
local options = require "prowl.behaviour.options"
local steps = require "prowl.behaviour.steps"
local tree = require "prowl.behaviour.tree"

---@class prowl.Npc
local Npc = {}
local current, yield = journal.current, coroutine.yield

-- Each makes the behaviour for a call.
local makers = {}

function makers.move_to(name, world, ...)
  local x, y, z = ...
  local size = type(x) == "number" and world.dimensions or 1
  local there = options.building(x) or arguments.point(name, world, x, size > 1 and y or nil, size > 2 and z or nil)
  return steps.move_to(there, (select(size + 1, ...)))
end

function makers.face(name, world, ...) return steps.face(arguments.point(name, world, ...)) end
function makers.wait(name, _, seconds) return steps.wait(check.value(name, "seconds", seconds, "seconds")) end

function makers.wait_until(name, _, test, seconds)
  local wait = steps.wait_until(check.value(name, "test", test, "function"))
  return seconds and compose.timeout(check.value(name, "seconds", seconds, "seconds"), wait) or wait
end

function makers.run(name, _, behaviour)
  check.that(name, "behaviour", behaviour, tree.node(behaviour), "a behaviour")
  return behaviour
end

local function make(call, npc, ...)
  local name = "npc:" .. call
  local world = arguments.live(name, npc)
  if not npc.script or npc.script ~= coroutine.running() then
    check.fail(name, "it blocks, so call it from this NPC's behaviour.script")
  end
  return makers[call](name, world, ...)
end

-- A replay needs only its last turn's behaviour, and those that may hold functions. An argument may be unknown to it,
-- and then the save says what the script was waiting for.
local function prepare(call, npc, ...)
  local turn = current.answer and current.turn
  local is_spare = turn and not turn.is_last and turn.answered >= #turn.calls
  if is_spare and call ~= "run" and call ~= "wait_until" then return nil, call end
  local ok, result = native.unwatched(make, call, npc, ...)
  if ok or turn and turn.is_unsure then return ok and result or nil, call end
  error(type(result) == "string" and result:gsub("^.-%.lua:%d+: ", "") or result, 3)
end

---Blocks until it gets there.
---@param ... number|prowl.Point|table a point, then optionally `{ within =, pace = }`
---@return true? arrived, string? reason
function Npc:move_to(...) return yield(prepare("move_to", self, ...)) end

---Blocks until it has turned.
---@param ... number|prowl.Point
---@return true? turned, string? reason
function Npc:face(...) return yield(prepare("face", self, ...)) end

---@param seconds number
---@return true
function Npc:wait(seconds) return yield(prepare("wait", self, seconds)) end

---Blocks until the test holds, or the seconds run out.
---@param test fun(npc: prowl.Npc): any
---@param seconds? number
---@return true? held, string? reason
function Npc:wait_until(test, seconds) return yield(prepare("wait_until", self, test, seconds)) end

---Blocks until a behaviour has finished.
---@param behaviour prowl.Behaviour
---@return true? succeeded, string? reason
function Npc:run(behaviour) return yield(prepare("run", self, behaviour)) end

journal.unwatched[prepare] = true
for _, method in next, Npc do
  journal.unwatched[method] = true
end

return Npc
