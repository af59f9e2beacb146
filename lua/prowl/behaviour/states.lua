-- A state machine. A state's behaviour may be another machine, and the outer one's transitions come first.
local check = require "prowl.check"
local history = require "prowl.squad.history"
local motion = require "prowl.behaviour.motion"
local options = require "prowl.behaviour.options"
local sandbox = require "prowl.mod.sandbox"
local tree = require "prowl.behaviour.tree"

local states = {}

local NAME = "behaviour.states"
local MOST_TRANSITIONS = 32 -- from one state
local MOST_MOVES = 4 -- in one update, through states that end at once
local ENDS = { success = true, failure = true }
local NONE = {}

-- A state's transitions are lists of { cause, where to }. That is a state's number, or "success" or "failure".
local States = tree.kind { name = "states", fields = { chosen = 0, serial = 0, entered_at = 0, is_done = false } }

local function enter(task, npc, number, cause)
  if task[task.chosen] then tree.halt(task[task.chosen], npc) end
  if ENDS[number] then return number, cause end
  task.chosen, task.entered_at, task.is_done = number, npc.world.now, false
  history.note(npc, "entered", task.node.states[number].name, cause)
end

function States.start(task, npc)
  task.serial = npc.serial
  for _, event in ipairs(task.node.events) do
    history.listen(npc, event)
  end
  enter(task, npc, 1)
end

-- The earliest event that has not been dealt with.
local function first_event(task, npc, list, best, least)
  for _, transition in ipairs(list) do
    local serial = history.listen(npc, transition[1]).serial
    if serial > task.serial and serial < least and (list ~= task.node.on or transition[2] ~= task.chosen) then
      best, least = transition, serial
    end
  end
  return best, least
end

local function first_test(task, npc, list)
  for _, transition in ipairs(list) do
    local is_new = list ~= task.node.when or transition[2] ~= task.chosen
    if sandbox.call(npc, transition[1]) then return is_new and transition[2], true end
  end
end

local function find_transition(task, npc)
  local node = task.node
  local state = node.states[task.chosen]
  if npc.serial > task.serial then
    local found, serial = first_event(task, npc, state.on, first_event(task, npc, node.on, nil, math.huge))
    task.serial = found and serial or npc.serial
    if found then return found[2], found[1] end
  end
  local to, holds = first_test(task, npc, node.when)
  if not holds then to = first_test(task, npc, state.when) end
  if to then return to, "test" end
  if state.after and npc.world.now >= task.entered_at + state.after[1] - tree.INSTANT then
    return state.after[2], "time"
  end
end

function States.update(task, npc, dt)
  local node = task.node
  local to, cause = find_transition(task, npc)
  local state, child, status, detail, rests
  for _ = 1, MOST_MOVES do
    if to and enter(task, npc, to, cause) then return to, cause end
    state, child = node.states[task.chosen], task[task.chosen]
    status, detail, rests = "running", nil, math.huge
    if not task.is_done then
      status, detail, rests = tree.tick(child, npc, dt)
    end
    if not state[status] then break end
    to, cause, dt = state[status], detail or status, 0
  end
  if state[status] then return enter(task, npc, to, cause) or "running", cause end
  task.is_done = task.is_done or status == "success" and not child.node.is_reaction
  if to or npc.serial > task.serial then return "running", detail end
  if status == "failure" then rests = rests or motion.REST end
  if node.when[1] or state.when[1] then rests = tree.sooner(rests, motion.REST) end
  return "running",
    detail,
    tree.sooner(rests, state.after and task.entered_at + state.after[1] - npc.world.now or math.huge)
end

function States.annotate(task, i) return "state " .. task.node.states[i].name end

local function destination(numbers, name)
  if type(name) == "string" and (numbers[name] or ENDS[name]) then return numbers[name] or name end
  local known = '"' .. table.concat(numbers, '", "') .. '", "success" or "failure"'
  check.fail(NAME, ("there is no state '%.40s'; use %s"):format(tostring(name), known), 2)
end

local function read_transitions(state, numbers, events)
  local on, when = {}, {}
  for event, name in next, state.on or NONE do
    check.that(NAME, "on", event, type(event) == "string", 'a table such as { spotted = "fight" }', 1)
    if ENDS[event] then
      state[event] = destination(numbers, name)
    else
      on[#on + 1], events[event] = { event, destination(numbers, name) }, true
    end
  end
  table.sort(on, function(a, b) return a[1] < b[1] end)
  local tests = state.when and type(state.when[1]) ~= "table" and { state.when } or state.when or NONE
  for i, test in ipairs(tests) do
    local is_pair = type(test) == "table" and type(test[1]) == "function"
    check.that(NAME, "when", test, is_pair, 'a pair such as { test, "flee" }, or a list of them', 1)
    when[i] = { test[1], destination(numbers, test[2]) }
  end
  if #on + #when > MOST_TRANSITIONS then
    check.fail(NAME, "a state may have at most " .. MOST_TRANSITIONS .. " transitions", 1)
  end
  state.on, state.when = on, when
  if not state.after then return end
  state.after = { check.value(NAME, "after", state.after[1], "seconds", 1), destination(numbers, state.after[2]) }
end

---@class prowl.State
---@field [1] prowl.Behaviour
---@field name string
---@field on? table<string, string> from an event, a message, a stage of awareness, "success" or "failure", to a state
---@field when? table a test and a state, or a list of such pairs
---@field after? { [1]: number, [2]: string } seconds and a state

---Starts in the first state. Its own `on` and `when` hold in every state. It ends by going to "success" or "failure".
---@param list { [integer]: prowl.State, on: table<string, string>?, when: table? }
---@return prowl.Behaviour
function states.states(list)
  local node, entries = options.list("states", list, "on:table when:table")
  local numbers, events = {}, {}
  node.states, node.events = {}, {}
  for i, entry in ipairs(entries) do
    node[i], node.states[i] = options.entry("states", entry, "name:name! on:table when:table after:table")
    local name = node.states[i].name
    check.that(NAME, "name", name, not (numbers[name] or ENDS[name]), 'unique, and not "success" or "failure"')
    numbers[i], numbers[name] = name, i
  end
  read_transitions(node, numbers, events)
  for _, state in ipairs(node.states) do
    read_transitions(state, numbers, events)
    state.success, state.failure = state.success or node.success, state.failure or node.failure
  end
  for event in next, events do
    node.events[#node.events + 1] = event
  end
  if #node.events > MOST_TRANSITIONS then
    check.fail(NAME, "it may listen for at most " .. MOST_TRANSITIONS .. " events")
  end
  table.sort(node.events)
  return tree.new(States, node)
end

return states
