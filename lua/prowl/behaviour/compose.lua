-- Behaviours that are made of other behaviours.
local check = require "prowl.check"
local history = require "prowl.squad.history"
local options = require "prowl.behaviour.options"
local sandbox = require "prowl.mod.sandbox"
local tree = require "prowl.behaviour.tree"

local tick, halt, sooner = tree.tick, tree.halt, tree.sooner
local compose = {}

local function child(name, behaviour, depth)
  local node = tree.node(behaviour)
  local wanted = type(behaviour) == "function" and "a behaviour (call it, or wrap it in action or script)"
  check.that("behaviour." .. name, "behaviour", behaviour, node, wanted or "a behaviour", 1 + (depth or 0))
  return node
end

local function children(name, list)
  local node, entries = options.list(name, list, "", 1)
  for i, entry in ipairs(entries) do
    node[i] = child(name, entry or nil, 1)
  end
  return node
end

local function decorate(kind, node)
  node.is_reaction = node[1].is_reaction
  return tree.new(kind, node)
end

local function restart_clock(task) task.clock = 0 end

local Sequence = tree.kind { name = "sequence", is_deaf = true, fields = { step = 1 } }

function Sequence.start(task) task.step = 1 end

function Sequence.update(task, npc, dt)
  while task[task.step] do
    local status, detail, rests = tick(task[task.step], npc, dt)
    if status == "failure" and task.step > 1 then rests = nil end -- the earlier steps are tried again
    if status ~= "success" then return status, detail, rests end
    task.step, dt = task.step + 1, 0 -- the time has been spent
  end
  return "success"
end

---Runs each in turn, and fails as soon as one does.
---@param list prowl.Behaviour[]
---@return prowl.Behaviour
function compose.sequence(list) return (tree.new(Sequence, children("sequence", list))) end

local Priority = tree.kind { name = "priority", is_deaf = true, fields = { chosen = 0 } }

local function choose(task, npc, i)
  local last = task[task.chosen]
  if task.chosen > i then halt(last, npc) end
  history.note(npc, "chose", tree.label(task[i]), last and task.chosen < i and last.detail)
  task.chosen = i
end

function Priority.update(task, npc, dt)
  local all_rest = math.huge ---@type number?
  local status, detail, rests
  for i = 1, #task do
    status, detail, rests = tick(task[i], npc, dt)
    all_rest = sooner(all_rest, rests)
    if status ~= "failure" then
      if task.chosen ~= i then choose(task, npc, i) end
      return task[i].node.is_reaction and "running" or status, detail, all_rest
    end
  end
  return status, detail, all_rest
end

---At every update, runs the first that does not fail, and interrupts any later one.
---@param list prowl.Behaviour[]
---@return prowl.Behaviour
function compose.priority(list)
  local node = children("priority", list)
  node.is_reaction = true
  for _, each in ipairs(node) do
    node.is_reaction = node.is_reaction and each.is_reaction
  end
  return (tree.new(Priority, node))
end

local Parallel = tree.kind { name = "parallel", is_deaf = true, fields = { begun = false } }

function Parallel.start(task) task.begun = false end

function Parallel.update(task, npc, dt)
  local result, all_rest = "success", math.huge ---@type prowl.Status, number?
  for i = 1, #task do
    if not task.begun or task[i].status == "running" then
      local status, detail, rests = tick(task[i], npc, dt)
      if status == "failure" then return status, detail end
      if status == "running" then
        result, all_rest = status, sooner(all_rest, rests)
      end
    end
  end
  task.begun = true
  return result, nil, result == "running" and all_rest or nil
end

---Runs all at once, until all have succeeded or one fails.
---@param list prowl.Behaviour[]
---@return prowl.Behaviour
function compose.parallel(list) return (tree.new(Parallel, children("parallel", list))) end

local Loop = tree.kind { name = "loop", is_deaf = true }

function Loop.update(task, npc, dt)
  local status, detail, rests = tick(task[1], npc, dt)
  if status == "success" and not task[1].node.is_reaction then rests = nil end
  return status == "failure" and status or "running", detail, rests
end

---Starts it again at the update after each success, and fails when it does.
---@param behaviour prowl.Behaviour
---@return prowl.Behaviour
function compose.loop(behaviour) return (tree.new(Loop, { child("loop", behaviour) })) end

local When = tree.kind { name = "when" }

function When.update(task, npc, dt)
  if not sandbox.call(npc, task.node.test) then return "failure", "test_false" end
  local status, detail = tick(task[1], npc, dt)
  return status, detail
end

---Runs it for as long as the test holds, and otherwise fails.
---@param test fun(npc: prowl.Npc): any
---@param behaviour prowl.Behaviour
---@return prowl.Behaviour
function compose.when(test, behaviour)
  check.that("behaviour.when", "test", test, type(test) == "function", "a function")
  return (decorate(When, { child("when", behaviour), test = test }))
end

local Timeout = tree.kind { name = "timeout", is_deaf = true, fields = { clock = 0 }, start = restart_clock }

function Timeout.update(task, npc, dt)
  local status, detail, rests = tick(task[1], npc, dt)
  task.clock = task.clock + dt
  if status == "running" and task.clock >= task.node.seconds - tree.INSTANT then return "failure", "timeout" end
  return status, detail, sooner(rests, task.node.seconds - task.clock)
end

---Fails if it has not finished in time.
---@param seconds number
---@param behaviour prowl.Behaviour
---@return prowl.Behaviour
function compose.timeout(seconds, behaviour)
  seconds = options.one("timeout", "seconds", seconds, "seconds")
  return (decorate(Timeout, { child("timeout", behaviour), seconds = seconds }))
end

local Cooldown = tree.kind { name = "cooldown", is_deaf = true, fields = { ready_at = 0, is_running = false } }

function Cooldown.start(task, npc)
  if npc.world.now < task.ready_at - tree.INSTANT then return "cooling_down", task.ready_at - npc.world.now end
end

function Cooldown.update(task, npc, dt)
  local status, detail, rests = tick(task[1], npc, dt)
  if status ~= "failure" then task.is_running = true end
  return status, detail, (status == "running" or not task.is_running) and rests or nil
end

function Cooldown.stop(task, npc)
  if task.is_running then task.ready_at = npc.world.now + task.node.seconds end
  task.is_running = false
end

---Once it has run, fails for that many seconds. Failing at once does not count as running.
---@param seconds number
---@param behaviour prowl.Behaviour
---@return prowl.Behaviour
function compose.cooldown(seconds, behaviour)
  seconds = options.one("cooldown", "seconds", seconds, "seconds")
  return (decorate(Cooldown, { child("cooldown", behaviour), seconds = seconds }))
end

---The same behaviour, under a name that `explain` and the history show.
---@param name string
---@param behaviour prowl.Behaviour
---@return prowl.Behaviour
function compose.named(name, behaviour)
  local node = {}
  for key, value in next, child("named", behaviour) do
    node[key] = value
  end
  node.name = options.one("named", "name", name, "name")
  return (tree.new(node.kind, node))
end

return compose
