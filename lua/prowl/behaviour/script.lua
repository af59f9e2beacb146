-- Straight-line code as a behaviour. The script is a coroutine. A blocking call yields a behaviour, which runs out here
-- as the script's child, so no yield crosses pcall or C, and an interruption cleans up as it does anywhere else.
local behaviours = require "prowl.world.save_behaviours"
local check = require "prowl.check"
local journal = require "prowl.behaviour.script_journal"
local plain = require "prowl.world.plain"
local progress = require "prowl.world.progress"
local sandbox = require "prowl.mod.sandbox"
local tree = require "prowl.behaviour.tree"

local script = {}

-- A script whose calls all finish at once carries on at the next update.
local MOST_CALLS_AN_UPDATE = 8
-- What a mod pays for each part of a behaviour that it starts.
local INSTRUCTIONS_A_PART = 200
local MOST_REMEMBERED = 32

local Script = { name = "script", has_own_children = true }

-- A part of a behaviour keeps its fields from one npc:run to the next, as it would in a tree: which noise it has looked
-- into, where its post is. They are kept on the NPC's topmost task, the latest last.
local function find_remembered(list, node)
  local identity = behaviours.summary(node).identity
  for i = #list, 1, -1 do
    if list[i].identity == identity then return i end
  end
end

local function remember(task, list)
  local node = task.node
  if task.status and task.status ~= "not tried" and node.kind.fields and not node.kind.forgets then
    local entry = { identity = behaviours.summary(node).identity, is_passing = node.made_at and true, fields = {} }
    for name in next, node.kind.fields do
      entry.fields[name] = task[name]
    end
    local spare = find_remembered(list, node)
    for i = 1, not spare and #list >= MOST_REMEMBERED and #list or 0 do -- what a script made may well not run again
      spare = spare or list[i].is_passing and i or i == #list and 1 or nil
    end
    if spare then table.remove(list, spare) end
    list[#list + 1] = entry
  end
  for i = 1, #task do
    remember(task[i], list)
  end
end

local function recall(task, list)
  local found = task.node.kind.fields and find_remembered(list, task.node)
  for name, value in next, found and list[found].fields or {} do
    task[name] = plain.copy(value)
  end
  task.status = task.status or "not tried" -- so that a save has its fields
  for i = 1, #task do
    recall(task[i], list)
  end
end

local function adopt_child(task, npc, node)
  if npc.borrowed + node.size > tree.MOST_NODES then error("scripts are running too many behaviours at once", 0) end
  task[1], npc.borrowed = tree.task(node), npc.borrowed + node.size
  if task.mod then sandbox.supervise(task[1], task.mod) end
end

local function drop_child(task, npc)
  if not task[1] then return end
  if task.call == "run" then
    npc.task.remembered = npc.task.remembered or {}
    remember(task[1], npc.task.remembered)
  end
  npc.borrowed, task[1] = npc.borrowed - task[1].node.size, nil
end

function Script.start(task)
  task.thread, task.call, task.hint = sandbox.thread(task.node.body), false, nil
  task.turns, task.turns_taken, task.has_gaps = {}, 0, nil
end

function Script.stop(task, npc)
  drop_child(task, npc)
  task.thread, task.turns = nil, nil
end

-- Runs the script to its next blocking call. Gives a status if it ended instead.
local function resume(task, npc, given, reason)
  local turn = task.turns and journal.new_turn(task, npc)
  if turn then
    turn.ok, turn.reason, turn.hint = given == true or nil, reason, task.hint
    journal.add(task, turn)
  end
  local ok, value, detail =
    journal.run(npc, task.thread, turn, false, sandbox.run, npc.mod, task.thread, nil, given, reason)
  if not ok and task.has_gaps then
    npc.world:post("script_restarted", npc, "it used a value that could not be saved")
    Script.start(task)
    return "running"
  end
  if not ok then sandbox.fail(npc, task.thread, value) end
  if coroutine.status(task.thread) == "dead" then
    local failed = value == false or value == "failure" or value == nil and detail ~= nil
    return failed and "failure" or "success", sandbox.words(detail)
  end
  local node = tree.node(value)
  task.call = type(detail) == "string" and detail or "yield"
  task.hint = (turn and #turn.calls or 0) + (node and node.seconds or 0)
  if not node then return "running" end -- a bare coroutine.yield waits for the next update
  if npc.mod then sandbox.spend(npc.mod.mod, INSTRUCTIONS_A_PART * node.size) end
  adopt_child(task, npc, node)
  if task.call == "run" and npc.task.remembered then recall(task[1], npc.task.remembered) end
end

function Script.update(task, npc, dt)
  local status, detail, rests
  if not task[1] then
    status, detail = resume(task, npc, task.call and true or sandbox.view(npc))
  end
  for _ = 1, MOST_CALLS_AN_UPDATE do
    if status then return status, detail end
    status, detail, rests = tree.tick(task[1], npc, dt)
    if status == "running" then return status, detail, rests end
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

function Script.save(task, npc, saving)
  local records = saving.user_data.scripts
  local number = #records + 1
  local record = task.active and require("prowl.behaviour.script_replay").save(task, npc, saving, number) or {}
  records[number], record.remembered = record, npc.task.remembered
  if task[1] then
    record.child = {}
    progress.save(task[1], npc, saving, record.child, 0)
  end
  return number
end

function Script.load(task, npc, loading, number)
  local record = number and loading.user_data.scripts[number]
  npc.task.remembered = record and record.remembered or nil
  if not task.active then return end
  Script.start(task)
  local has_arrived, result = false, "the save is from a version that did not keep scripts"
  if record then
    has_arrived, result = require("prowl.behaviour.script_replay").load(task, npc, loading, number)
  end
  if not has_arrived then
    task.active, task.thread, task.turns = false, nil, nil
    npc.world:post("script_restarted", npc, result)
  elseif result then
    adopt_child(task, npc, result)
    progress.load(task[1], npc, loading, record.child, 1)
  end
end

---Runs a function that may block. It fails if it returns false, "failure", or nil and a reason.
---@param body fun(npc: prowl.Npc): ...
---@return prowl.Behaviour
function script.script(body)
  check.that("behaviour.script", "body", body, type(body) == "function", "a function")
  return tree.new(Script, { body = body })
end

return script
