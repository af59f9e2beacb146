-- Lets restored scripts wait in `wait_until` before they are replayed. Their tests run at every update, so all of them
-- would otherwise be replayed in the first.
--
-- A save numbers the tests that scripts share. For each number, one replay is made and thrown away, but for its test.
-- That then serves all the scripts, and is given each one's variables for as long as a call lasts.
local code = require "prowl.behaviour.script_code"
local compose = require "prowl.behaviour.compose"
local journal = require "prowl.behaviour.script_journal"
local sandbox = require "prowl.mod.sandbox"
local tree = require "prowl.behaviour.tree"

local tests = {}

local LEFT_ALONE, MARK = journal.LEFT_ALONE, {}
local getupvalue, setupvalue = debug.getupvalue, debug.setupvalue

-- LuaJIT from before April 2022, as in Debian 12, compiles a loop over `next` wrongly when a trace is short of
-- registers, and crashes. A trace through an NPC's whole turn is.
local jit = package.loaded.jit
if jit then jit.off(true, true) end

---@param task table in `wait_until`
---@param saving table
---@return table wait its test's `number`, which of the objects that it `made` that is, and its `seconds`
function tests.save(task, saving)
  local node, numbers = task[1].node, saving.tests[task.node.body] or {}
  local test = (node[1] or node).test
  local made = task.turns.site.made[test]
  local key = made and code.words[test] or test
  saving.tests[task.node.body], saving.test_count = numbers, saving.test_count + 1
  numbers[key] = numbers[key] or saving.test_count
  return { number = numbers[key], made = made, seconds = node[1] and node.seconds }
end

local function run_shared(task, npc)
  local test, own, values = task.node.test, task.node.kind.own, task.values
  for index, name in next, own do
    setupvalue(test, index, values[name])
  end
  local holds = sandbox.call(npc, test)
  for index, name in next, own do
    values[name] = select(2, getupvalue(test, index))
  end
  return holds and "success" or "running"
end

-- The variables that undoing the replay puts back are the game's, or the mod's. The others are the script's own.
local function share(node, is_made, put_back)
  local leaf = node and (node[1] or node)
  local test, own = leaf and leaf.test, {}
  for index = 1, test and is_made[test] and 255 or 0 do
    local name = getupvalue(test, index)
    if not name then break end
    if name ~= "_ENV" then own[index] = setupvalue(test, index, MARK) end
  end
  put_back()
  for index in next, own do
    if select(2, getupvalue(test, index)) ~= MARK then own[index] = nil end
  end
  return test and tree.new({ name = "wait_until", update = run_shared, own = own }, { test = test })
end

---@param task table restored, and not replayed
---@param npc prowl.Npc
---@param wait table from `save`
---@return table? node to wait for until it is replayed
---@return table? values which the innermost task is to have
function tests.load(task, npc, wait)
  local saved, shared = task.saved, task.saved.loading.tests
  for _, hole in ipairs(saved.holes) do
    if not (hole.is_stale or hole.table == saved.locals) then return nil end
  end
  if shared[wait.number] == nil then
    shared[wait.number] = require("prowl.behaviour.script_replay").run(task, npc, share) or false
    shared[-wait.number] = task.node.body
  end
  local behaviour, values = shared[wait.number], wait.made and saved.made[2 * wait.made - 1]
  if not behaviour or shared[-wait.number] ~= task.node.body then return nil end
  for _, name in next, tree.node(behaviour).kind.own do
    if values[name] == LEFT_ALONE then return nil end
  end
  saved.test = wait.made
  return tree.node(wait.seconds and compose.timeout(wait.seconds, behaviour) or behaviour), values
end

return tests
