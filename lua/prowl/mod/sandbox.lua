-- The boundary between the game and a mod. Behaviours call users' functions only through here. While a mod's behaviour
-- is updating, `npc.mod` is its guest record, and each call runs under the meter and sees a view of the NPC.
-- A mod can neither read nor set a metatable, so metatables are private, and none of its code runs unasked.
local journal = require "prowl.behaviour.script_journal"
local library = require "prowl.mod.library"
local native = require("prowl.core").sandbox
local plain = require "prowl.world.plain"
local traceback = require "prowl.behaviour.script_traceback"

local sandbox = {}

local LONGEST_MESSAGE = 500
local METHOD_COST, EMIT_COST = 20, 2000 -- in instructions; the game's handlers run for an event

local running = { guest = false, thread = false } -- whose code is running
journal.unwatched[running] = true

---@param value any
---@return string? words the value, cut short, if it is a string
function sandbox.words(value)
  if type(value) ~= "string" then return nil end
  return #value > LONGEST_MESSAGE and value:sub(1, LONGEST_MESSAGE) .. "..." or value
end

---Where a behaviour is being made.
---@param node table
---@return integer? line of the mod that is running, if one is
---@return number? time if a script is running. It tells this part from a like one that the script makes later.
function sandbox.origin(node)
  local turn = not node.is_reaction and journal.current.turn
  return running.guest and native.line(running.guest.mod.source, running.thread) or nil, turn and turn.time or nil
end

local OVER = {
  instructions = "ran more than %.0f instructions without waiting",
  bytes = "used more than %.0f bytes of memory",
  seconds = "ran more than %g seconds without waiting",
  stack = "stack overflow",
}

-- An error's text, starting with the mod's name and line wherever it was raised.
local function locate(mod, thread, problem, exceeded, stopped_at)
  local line = stopped_at > 0 and stopped_at or native.line(mod.source, thread)
  local text = exceeded and OVER[exceeded]:format(mod[exceeded])
    or sandbox.words(problem)
    or ("raised a %s as an error"):format(type(problem))
  while true do
    local file, number, rest = text:match "^(.-):(%d+): (.*)$"
    if file and (file == mod.name or file:sub(1, 3) == "..." and mod.name:sub(3 - #file) == file:sub(4)) then
      line = number
    elseif not (file and file:find "%.lua$") then
      return mod.name .. (line and ":" .. line or "") .. ": " .. text
    end
    text = rest
  end
end

local replay_meter

---Resumes a coroutine, under a guest's meter if there is a guest.
---@param guest table|false
---@param thread thread
---@param meet? function watches a replay
---@param ... any
---@return boolean ok, any first, any second on failure, `first` is the message
function sandbox.run(guest, thread, meet, ...)
  if not (guest or meet) then return coroutine.resume(thread, ...) end
  if not guest then
    replay_meter = replay_meter or native.meter(1e7, math.huge, math.huge)
    native.refill(replay_meter)
    local ok, first, second = native.run(replay_meter, "", nil, meet, coroutine.resume, thread, ...)
    return ok, first, second
  end
  local mod, outer, outer_thread = guest.mod, running.guest, running.thread
  running.guest, running.thread = guest, thread
  local ok, first, second, exceeded, line =
    native.run(mod.meter, mod.source, library.string, meet, coroutine.resume, thread, ...)
  running.guest, running.thread = outer, outer_thread
  if ok and not exceeded then return true, first, second end
  return false, locate(mod, thread, first, exceeded, line)
end

---Charges a mod for work that Prowl has done for it, and raises once a budget has run out.
---@param mod table
---@param instructions number
function sandbox.spend(mod, instructions)
  local exceeded = native.spend(mod.meter, instructions)
  if exceeded then error(OVER[exceeded]:format(mod[exceeded]), 0) end
end

local function metered_update(task, npc, dt)
  sandbox.spend(task.mod, 0)
  return task.node.kind.update(task, npc, dt)
end

---Puts a new task and all below it under a mod's meter, whatever their kinds.
---@param task table
---@param mod table
function sandbox.supervise(task, mod)
  task.mod, task.update = mod, metered_update
  for i = 1, task.node.mod and 0 or #task do
    sandbox.supervise(task[i], mod)
  end
end

-- A view lends a mod its own NPC's methods, while it is that NPC's turn. It has all but those of npcs.HOST_ONLY.
local View = {}

local function npc_in_turn(view, name)
  if running.guest and running.guest.view == view and view then return running.guest.npc end
  error(("npc:%s: call it with ':', on the NPC that this function was given"):format(name), 0)
end

-- A mod gets back the tables that it passed, and copies of any others.
local function hand_over(npc, name, value, ...)
  if type(value) ~= "table" then return (plain.copy(value)) end
  for i = 1, select("#", ...) do
    if rawequal(value, (select(i, ...))) then return value end
  end
  local key = "npc:" .. name
  if rawget(npc, key) ~= value then return (plain.copy(value)) end
  local own = npc.mod_results[key] or {}
  for field in next, own do
    own[field] = nil
  end
  for field, item in next, value do
    own[field] = plain.copy(item)
  end
  npc.mod_results[key] = own
  return own
end

local function hand_over_rest(...)
  if select("#", ...) > 0 then return (plain.copy((...))), hand_over_rest(select(2, ...)) end
end

local function lend_method(name, method)
  local function finish(npc, first_argument, second_argument, first, ...)
    native.charge(name == "emit" and EMIT_COST or METHOD_COST)
    return hand_over(npc, name, first, first_argument, second_argument), hand_over_rest(...)
  end
  return journal.wrap(name, function(view, ...)
    local npc, first, second = npc_in_turn(view, name), ...
    if name ~= "emit" then return finish(npc, first, second, method(npc, ...)) end
    local copy, problem = plain.copy(second)
    if problem then error("npc:emit: 'value' must be plain data, but " .. problem, 0) end
    return finish(npc, nil, nil, method(npc, first, copy))
  end)
end

setmetatable(View, {
  __index = function(_, name)
    local npcs = package.loaded["prowl.world.npc"]
    local method = not npcs.HOST_ONLY[name] and npcs.methods[name]
    if type(method) ~= "function" then return nil end
    local blocks = package.loaded["prowl.behaviour.script_calls"][name]
    View[name] = blocks and function(view, ...) return method(npc_in_turn(view, name), ...) end
      or lend_method(name, method)
    journal.unwatched[View[name]] = true
    return View[name]
  end,
})

local function refuse_change() error("an NPC cannot be changed; keep your own values in npc.memory", 2) end
local VIEW_FIELDS, WEAK_VALUES = { __index = View }, { __mode = "v" }
journal.unwatched[View], journal.unwatched[npc_in_turn] = true, true

---What one NPC has of a mod, for as long as a task or the mod holds on to it.
---@param mod table
---@param npc prowl.Npc
---@return table guest
function sandbox.guest(mod, npc)
  npc.guests, npc.mod_results = npc.guests or setmetatable({}, WEAK_VALUES), npc.mod_results or {}
  local guest = npc.guests[mod]
  if not guest then
    guest = { mod = mod, npc = npc, fields = setmetatable({}, VIEW_FIELDS), allocated = 0, debt = 0, timed_until = -1 }
    guest.view = setmetatable({}, { __index = guest.fields, __newindex = refuse_change, guest = guest })
    npc.guests[mod], mod.hosts[npc] = guest, true
    rawset(npc, "hosted_mod", true) -- which leaves a packed NPC packed
  end
  guest.fields.team, guest.fields.memory = npc.team, npc.memory
  return guest
end

---The NPC as the running behaviour's functions may see it.
---@param npc prowl.Npc
---@return prowl.Npc
function sandbox.view(npc)
  local guest = npc.mod
  if not guest then return npc end
  guest.fields.team, guest.fields.memory = npc.team, npc.memory
  return guest.view
end

---@param view table
---@return prowl.Npc? npc nil if that is no view
function sandbox.npc_of(view)
  local metatable = debug.getmetatable(view)
  return metatable and rawget(metatable, "__newindex") == refuse_change and metatable.guest.npc or nil
end

---@param body function
---@return thread
function sandbox.thread(body)
  return coroutine.create(function(...) return body(...) end) -- Lua 5.1 refuses a C function
end

---Raises the error that ended one of an NPC's coroutines, and keeps its traceback for the NPC's `script_error`.
---@param npc prowl.Npc
---@param thread thread
---@param problem any
function sandbox.fail(npc, thread, problem)
  npc.traceback = traceback(thread, nil, problem)
  error(problem, 0)
end

local function answer(callback, view, dt) return callback(view, dt) end

-- One coroutine serves all of a guest's plain calls, so that they make no garbage.
local function serve(...)
  local first, second = answer(...)
  while true do
    first, second = answer(coroutine.yield(first, second))
  end
end

---Calls a user's function that does not block, and raises what it raises.
---@param npc prowl.Npc
---@param callback function
---@param dt? number
---@return any, any
function sandbox.call(npc, callback, dt)
  local guest = npc.mod
  if journal.current.paused then journal.note_callback(callback) end
  if not guest then return callback(npc, dt) end
  guest.server = guest.server or coroutine.create(serve)
  local ok, first, second = sandbox.run(guest, guest.server, nil, callback, sandbox.view(npc), dt)
  if ok then return first, second end
  local server = guest.server
  guest.server = nil
  sandbox.fail(npc, server, first)
end

return sandbox
