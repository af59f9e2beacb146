-- Straight-line code as a behaviour. The script is a coroutine. A blocking call yields a behaviour, which runs out here
-- as the script's child, so no yield crosses pcall or C, and an interruption cleans up as it does anywhere else.
local check = require "prowl.check"
local sandbox = require "prowl.mod.sandbox"
local tree = require "prowl.behaviour.tree"

local script = {}

-- A script whose calls all finish at once carries on at the next update.
local MOST_CALLS_AN_UPDATE = 8
-- What a mod pays for each part of a behaviour that it starts.
local INSTRUCTIONS_A_PART = 200

local Script = { name = "script", restarts = true }

local function drop_child(task, npc)
  if task[1] then npc.borrowed = npc.borrowed - task[1].node.size end
  task[1] = nil
end

function Script.start(task) task.thread = sandbox.thread(task.node.body) end

function Script.load(task) task.active = false end

function Script.stop(task, npc)
  drop_child(task, npc)
  task.thread = nil
end

-- Runs the script to its next blocking call. Gives a status if it ended instead.
local function resume(task, npc, ...)
  npc.script = task.thread
  local value, detail = sandbox.resume(npc, task.thread, ...)
  npc.script = false
  if coroutine.status(task.thread) == "dead" then
    local failed = value == false or value == "failure" or value == nil and detail ~= nil
    return failed and "failure" or "success", sandbox.words(detail)
  end
  local node = tree.node(value)
  if not node then return "running" end -- a bare coroutine.yield waits for the next update
  if npc.borrowed + node.size > tree.MOST_NODES then error("scripts are running too many behaviours at once", 0) end
  if npc.mod then npc.mod.instructions = npc.mod.instructions - INSTRUCTIONS_A_PART * node.size end
  task[1], npc.borrowed = tree.task(node), npc.borrowed + node.size
end

function Script.update(task, npc, dt)
  local status, detail
  if not task[1] then
    status, detail = resume(task, npc, sandbox.view(npc))
  end
  for _ = 1, MOST_CALLS_AN_UPDATE do
    if status then return status, detail end
    status, detail = tree.tick(task[1], npc, dt)
    if status == "running" then return status, detail end
    drop_child(task, npc)
    dt = 0
    if status == "success" then
      status, detail = resume(task, npc, true)
    else
      status, detail = resume(task, npc, nil, detail or "failure")
    end
  end
  return status or "running", detail
end

---Runs a function that may block. It fails if it returns false, "failure", or nil and a reason.
---@param body fun(npc: prowl.Npc): ...
---@return prowl.Behaviour
function script.script(body)
  check.that("behaviour.script", "body", body, type(body) == "function", "a function")
  return tree.new(Script, { body = body })
end

return script
