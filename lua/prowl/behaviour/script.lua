-- Straight-line code as a behaviour. The script is a coroutine. A blocking call yields a behaviour, which runs out here
-- as the script's child, so no yield crosses pcall or C, and an interruption cleans up as it does anywhere else.
local behaviours = require "prowl.world.save_behaviours"
local check = require "prowl.check"
local plain = require "prowl.world.plain"
local progress = require "prowl.world.progress"
local sandbox = require "prowl.mod.sandbox"
local tree = require "prowl.behaviour.tree"
local turns = require "prowl.behaviour.script_turns"
local work = require "prowl.world.work"

local script = {}

-- A script whose calls all finish at once carries on at the next update.
local MOST_CALLS_AN_UPDATE = 8
-- What a mod pays for each part of a behaviour that it starts.
local INSTRUCTIONS_A_PART = 200
local MOST_REMEMBERED, TURN_WORK = 32, 150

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
      local value = task[name] -- a whole number is an integer, as it is after a restore
      entry.fields[name] = type(value) == "number" and value % 1 == 0 and math.floor(value) or value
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
  task.status, task.owed = task.status or "not tried", 0 -- so that a save has its fields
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
  task.turns, task.saved, task.has_gaps = turns.new(), nil, nil
end

function Script.stop(task, npc)
  if task.saved and task.saved.wait and not npc.driver then require("prowl.world.brain").drop_orders(npc) end
  drop_child(task, npc)
  task.thread, task.turns, task.saved = nil, nil, nil
end

local function stop_child(task, npc)
  if task[1] then tree.halt(task[1], npc) end
  drop_child(task, npc)
  npc.world.wakes[npc.slot] = 0
end

-- A wait that is only data and has no parts, as bytes. Most scripts are in one when they are saved.
local function encode_step(node)
  local description = {}
  for key, value in next, node do
    if type(key) == "number" or type(value) == "function" then return false end
    description[key] = key ~= "size" and value or nil
  end
  description.kind = node.kind.name
  return tree.kinds[description.kind] == node.kind and (plain.encode(description))
end

-- A restored script waits as it was saved, unless the replay asked for another goal and did not have to guess.
-- Gives the node for which it is to wait, or false and why it must start again.
local function replay(task, npc, described)
  local replays, identity = require "prowl.behaviour.script_replay", task.saved.identity
  local wait, reason = replays.run(task, npc)
  if not wait then return false, reason end
  local node = wait.node
  if node and task.awaited and encode_step(node) == task.awaited then return described end
  identity = identity or described and behaviours.summary(described).identity
  if (node and behaviours.summary(node).identity) == identity then return described or node end
  if (wait.is_unsure or not node) and described then return described end
  if wait.is_edited or not (node and identity) then return false, replays.ANOTHER_WAY end
  return node
end

local function must_wait(task, loading)
  return task.mod and not require("prowl.mod.budgets").may_replay(task.mod, loading)
end

-- Gives a restored script what it was waiting for, or else gives why it must start again.
local function load_child(task, npc, loading, wait, replays_first)
  ---@type any
  local node = wait.node or wait.description and tree.node(behaviours.build(wait.description, {}))
  if replays_first then
    local described = node
    local reason
    node, reason = replay(task, npc, node)
    if reason then return reason end
    task.awaited = node == described and task.awaited
    if described and node and node ~= described and node.size == 1 then
      wait.list, wait.at, loading.is_disturbed = { 0 }, 1, true
    end
  end
  if not node then return nil end
  adopt_child(task, npc, node)
  if wait.node then (task[1][1] or task[1]).values = wait.values end
  progress.load(task[1], npc, loading, wait.list, wait.at)
end

local function restart(task, npc, reason)
  npc.world:post("script_restarted", npc, reason)
  Script.start(task)
end

-- A mod whose replays are slow has the rest put off, even where what it waits for is not known without one.
local function load_late(task, npc)
  local ok, reason = pcall(load_child, task, npc, task.saved.loading, task.saved.wait, true)
  if ok and not reason then return end
  stop_child(task, npc)
  if not npc.driver then require("prowl.world.brain").drop_orders(npc) end
  restart(task, npc, ok and reason or "its part of the save is damaged")
end

local function catch_up(task, npc)
  local old, has_shared_test = task[1], task.saved.has_shared_test
  local node, reason = replay(task, npc, old and not has_shared_test and old.node or nil)
  if node == (old and old.node) then return end
  if has_shared_test and node and node.size == old.node.size then
    local leaf = old[1] or old
    old.node, leaf.node, leaf.values = node, node[1] or node, nil
    leaf.update = task.mod and leaf.update or leaf.node.kind.update
    return
  end
  stop_child(task, npc)
  if node then
    adopt_child(task, npc, node)
    progress.carry(old, task[1])
    task.awaited = false
  else
    restart(task, npc, reason)
  end
end

---Makes the coroutine of a restored script, if that is still to do.
---@param task table
---@param npc prowl.Npc
function Script.catch_up(task, npc)
  local saved = task.saved
  if saved and not (npc.removed or saved.wait or must_wait(task, saved.loading)) then catch_up(task, npc) end
end

-- Runs the script to its next blocking call. Gives a status if it ended instead.
local function resume(task, npc, given, reason)
  if task.saved then
    local wait, problem = require("prowl.behaviour.script_replay").run(task, npc)
    if not wait then
      restart(task, npc, problem)
      given, reason = sandbox.view(npc), nil
    end
  end
  local log = task.turns
  local turn = log and turns.begin(task, npc, given == true, reason)
  local ok, value, detail = turns.play(task, npc, turn, nil, given, reason)
  local calls = turn and #turn.calls / 3 or 0
  if turn then turns.finish(log, turn) end
  work.spend(npc.world, TURN_WORK)
  if not ok and task.has_gaps then
    restart(task, npc, "it used a value that could not be saved")
    return "running"
  end
  if not ok then sandbox.fail(npc, task.thread, value) end
  if coroutine.status(task.thread) == "dead" then
    local failed = value == false or value == "failure" or value == nil and detail ~= nil
    return failed and "failure" or "success", sandbox.words(detail)
  end
  local node = tree.node(value)
  task.hint, task.awaited =
    calls + (node and node.seconds or 0), turn and node and task.call ~= "run" and encode_step(node)
  if not node then return "running" end -- a bare coroutine.yield waits for the next update
  if npc.mod then sandbox.spend(npc.mod.mod, INSTRUCTIONS_A_PART * node.size) end
  adopt_child(task, npc, node)
  if task.call == "run" and npc.task.remembered then recall(task[1], npc.task.remembered) end
end

function Script.update(task, npc, dt)
  local status, detail, rests
  if task.saved and task.saved.wait then load_late(task, npc) end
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

local script_save -- loaded at first use, since it needs the whole of worlds

function Script.save(task, npc, saving)
  if task.saved and task.saved.wait then load_late(task, npc) end
  local saved = task.saved
  if saved and (saved.made or saved.holes[1] or saved.has_shared_test) then catch_up(task, npc) end
  script_save = script_save or require "prowl.behaviour.script_save"
  return script_save.save(task, npc, saving)
end

-- Gives why it must start again, if it must. The replay is put off where that can make no difference.
local function load(task, npc, loading, record)
  local read = type(record) == "table" and require("prowl.behaviour.script_save").load
    or record and require "prowl.behaviour.script_version_2"
  if not read then return "the save is from a version that did not keep scripts" end
  local wait = read(task, npc, loading, record)
  if not wait then return "it had done too much, in too many places, to be followed" end
  local saved, is_waiting = task.saved, must_wait(task, loading)
  saved.loading, saved.identity = loading, wait.identity
  local is_urgent = task.turns.incomplete_at or saved.listeners
  if wait.test and not (is_waiting or is_urgent) then
    wait.node, wait.values = require("prowl.behaviour.script_tests").load(task, npc, wait.test)
  end
  local is_needed = wait.identity and not (wait.description or wait.node) or is_urgent
  saved.has_shared_test, saved.wait = wait.node and true, is_needed and is_waiting and wait
  if not is_needed then
    loading.scripts[#loading.scripts + 1], loading.scripts[task] = task, npc
  end
  return not saved.wait and load_child(task, npc, loading, wait, is_needed)
end

function Script.load(task, npc, loading, record)
  local ok, reason = pcall(load, task, npc, loading, record)
  if ok and not reason or not task.active then return end
  if task[1] then error "damaged" end
  task.active, task.thread, task.turns, task.saved = false, nil, nil, nil
  npc.world:post("script_restarted", npc, ok and reason or "its part of the save is damaged")
end

---Runs a function that may block. It fails if it returns false, "failure", or nil and a reason.
---@param body fun(npc: prowl.Npc): ...
---@return prowl.Behaviour
function script.script(body)
  check.that("behaviour.script", "body", body, type(body) == "function", "a function")
  return tree.new(Script, { body = body })
end

return script
