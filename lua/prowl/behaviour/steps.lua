-- The smallest behaviours: wait, act, go somewhere, turn. A script's blocking calls run these.
local check = require "prowl.check"
local motion = require "prowl.behaviour.motion"
local reader = require "prowl.behaviour.options"
local sandbox = require "prowl.mod.sandbox"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"

local steps = {}
local here, there = {}, {}

local Wait = tree.kind { name = "wait", is_deaf = true, fields = { clock = 0 }, forgets = true }

function Wait.start(task) task.clock = 0 end

function Wait.update(task, _, dt)
  task.clock = task.clock + dt
  local left = task.node.seconds - task.clock
  if left <= tree.INSTANT then return "success" end
  return "running", nil, left
end

---@param seconds number
---@return prowl.Behaviour
function steps.wait(seconds) return tree.new(Wait, { seconds = reader.one("wait", "seconds", seconds, "seconds") }) end

local WaitUntil = { name = "wait_until" }

function WaitUntil.update(task, npc) return sandbox.call(npc, task.node.test) and "success" or "running" end

---@param test fun(npc: prowl.Npc): any
---@return prowl.Behaviour
function steps.wait_until(test)
  check.that("behaviour.wait_until", "test", test, type(test) == "function", "a function")
  return tree.new(WaitUntil, { test = test })
end

local Action = { name = "action" }

function Action.update(task, npc, dt)
  local status, detail = sandbox.call(npc, task.node.act, dt)
  if status == nil or status == true then status = "success" end
  if status ~= false and status ~= "running" and status ~= "success" and status ~= "failure" then
    error('an action must return "running", "success", "failure" or nothing', 0)
  end
  return status or "failure", sandbox.words(detail)
end

---Calls a function at every update, until it returns something other than "running".
---@param act fun(npc: prowl.Npc, dt: number): ... a status, and a word on what it is doing
---@return prowl.Behaviour
function steps.action(act)
  check.that("behaviour.action", "act", act, type(act) == "function", "a function")
  return tree.new(Action, { act = act })
end

local MoveTo = tree.kind { name = "move_to", is_deaf = true, fields = { goal = {}, obstacle = false }, forgets = true }

function MoveTo.start(task, npc)
  local place = reader.recall(npc, task.node.point)
  local building = reader.building(place)
  task.obstacle = building and building.obstacle or false
  if not building then space.need(npc.world, task.goal, place) end
end

function MoveTo.update(task, npc)
  local walk = task.obstacle and motion.approach or motion.go
  local status, state = walk(task, npc, task.obstacle or task.goal, task.node.within)
  return status, state, status == "running" and motion.REST or nil
end

---Walks to a point, or to the near side of an obstacle. One that cannot be reached is approached, and then this fails.
---@param point prowl.Point|prowl.Building|string
---@param options? { within: number?, pace: number? }
---@return prowl.Behaviour
function steps.move_to(point, options)
  local node = reader.read("move_to", options, "within:length pace:pace")
  node.point = reader.one("move_to", "point", point, "destination")
  return tree.new(MoveTo, node)
end

local Face = tree.kind { name = "face" }

function Face.update(task, npc)
  space.need(npc.world, there, reader.recall(npc, task.node.point))
  space.set(here, npc.agent:position())
  if here[1] == there[1] and here[npc.world.across] == there[npc.world.across] then return "success" end
  if space.angle_between(npc.agent:heading(), space.heading(npc.world, here, there)) < 0.01 then return "success" end
  motion.stand(task, npc)
  npc.agent:face(there)
  return "running"
end

---Stands and turns toward a point.
---@param point prowl.Point|string
---@return prowl.Behaviour
function steps.face(point) return tree.new(Face, { point = reader.one("face", "point", point, "place") }) end

return steps
