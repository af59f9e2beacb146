-- Keeps a replayed script from changing anything.
--
-- The native watch shows `meet` each table, function and userdata that the script comes to hold, before it can act on
-- it. What was there before the replay is copied, and is put back after it. A C function could do anything, so
-- unless it is known to be harmless it is swapped for one that does nothing until the replay is over.
local code = require "prowl.behaviour.script_code"
local contents = require "prowl.world.save_contents"
local journal = require "prowl.behaviour.script_journal"
local native = require("prowl.core").sandbox
local resumable_next = require("prowl.mod.loops").next
local swaps = require "prowl.behaviour.script_swaps"

local undo = {}

local current, unwatched, harmless, sources = journal.current, journal.unwatched, swaps.harmless, code.sources
local UNKNOWN, NONE, SCALARS = journal.UNKNOWN, {}, { boolean = true, number = true, string = true }
local jit, getfenv, create, resume = package.loaded.jit, rawget(debug, "getfenv"), coroutine.create, coroutine.resume

unwatched[UNKNOWN], unwatched[unwatched], unwatched[harmless], unwatched[resumable_next] = true, true, true, true

local stand_ins = setmetatable({}, { __mode = "v" })
unwatched[stand_ins] = true

local function finish(ok, ...)
  if not ok then error((...), 0) end
  return ...
end

-- It may be left in a local, so after the replay it calls the real one. Constructors of behaviours are safe and slow.
-- A script may run only the coroutines that it has made.
local function stand_in_for(real, is_safe)
  local stand_in = stand_ins[real]
    or function(...)
      local known = current.answer and current.turn.undo.known
      if not known or real == resume and known[(...)] == "new" then return real(...) end
      if is_safe then return finish(native.unwatched(real, ...)) end
      if real == require and package.loaded[(...)] then return package.loaded[(...)] end
      local result = real == create and create(...) or UNKNOWN
      known[result], current.turn.is_unsure = "new", current.turn.is_unsure or result == UNKNOWN
      return result
    end
  stand_ins[real], unwatched[stand_in] = stand_in, true
  return stand_in
end

local ACTING_EVENTS = { "__newindex", "__call" }

local function is_native(value) return type(value) == "function" and sources[value] == "=[C]" end

---@class prowl.Undo
---@field npc prowl.Npc whose script it is
---@field kept any[] in order
---@field copies table what to put back
---@field metatables table
---@field has_guessed? boolean whether any call has been held back
---@field study? table see script_arguments.lua
---@field has_old_arguments? boolean whether the script's `...` may not be what they were
---@field known table<any, "new"|"old"> what the replay has made, and the older functions that it has run
---@field watch fun(value: any, is_new?: boolean): function|true|nil a replacement, or true if it need not be watched
---@field meet? function what watches the replay, which is usually that

---Notes what a table or function holds, unless the replay made it.
---@param log prowl.Undo
---@param value any
function undo.keep(log, value)
  if value == nil or log.copies[value] or log.known[value] == "new" or unwatched[value] then return end
  local is_container = type(value) == "table" or type(value) == "function"
  log.kept[#log.kept + 1], log.copies[value] = value, is_container and contents.copy(value) or true
  if rawequal(value, log.npc) then log.copies[value].script = false end -- as it is after each turn
  local metatable = type(value) ~= "function" and debug.getmetatable(value)
  if type(value) == "table" then log.metatables[value] = metatable or false end
  if not metatable or log.copies[metatable] or unwatched[metatable] then return end
  undo.keep(log, metatable)
  for _, event in ipairs(ACTING_EVENTS) do -- these act without passing through a register
    local handler = rawget(metatable, event)
    if is_native(handler) then rawset(metatable, event, stand_in_for(handler)) end
    if type(handler) == "table" then undo.keep(log, handler) end
  end
end

local function meet_function(log, value)
  if jit then jit.flush(value) end -- compiled code skips the watch
  log.known[value] = log.known[value] or "old"
  undo.keep(log, value)
  if getfenv then return undo.keep(log, getfenv(value)) end
  for index = 1, 255 do -- Lua 5.4 writes to a table in an upvalue directly
    local name, upvalue = debug.getupvalue(value, index)
    if not name then return end
    if type(upvalue) == "table" or type(upvalue) == "userdata" then undo.keep(log, upvalue) end
  end
end

local function new_log()
  local log, constructors = { kept = {}, copies = {}, metatables = {}, known = {} }, {}
  for _, constructor in next, require "prowl.behaviour" do
    constructors[constructor] = true
  end
  function log.watch(value, is_new)
    if value == next then return resumable_next end
    if unwatched[value] or harmless[value] then return true end
    if is_new then log.known[value] = "new" end
    if type(value) ~= "function" then return undo.keep(log, value) end
    if constructors[value] then return stand_in_for(value, true) end
    if not is_native(value) then return meet_function(log, value) end
    return log.known[value] ~= "new" and stand_in_for(value) or nil
  end
  for _, own in ipairs { log, log.kept, log.copies, log.metatables, log.known, log.watch } do
    unwatched[own] = true
  end
  return log
end

local spare

---@param npc prowl.Npc
---@return prowl.Undo
function undo.new(npc)
  local log = spare or new_log()
  spare, log.npc, log.meet = nil, npc, log.watch
  return log
end

---Keeps all that a mod can reach from some values, so that it may run without a watch. Any other function is then new.
---@param log prowl.Undo
---@param mod table
---@param queue any[]
---@return boolean is_safe false if it reaches an object of the game's, whose methods only a watch can hold back
function undo.keep_all(log, mod, queue)
  local seen, is_safe = {}, true
  for _, container in ipairs(queue) do
    local is_code = type(container) == "function"
    local metatable = not is_code and container ~= mod.globals and debug.getmetatable(container)
    if metatable and not (rawget(metatable, "held") or rawget(metatable, "guest") or unwatched[container]) then
      is_safe = is_safe and container == journal.LEFT_ALONE
    elseif not metatable and (type(container) == "table" or is_code and sources[container] == mod.source) then
      log.known[container] = "old"
      undo.keep(log, container)
      for key, value in next, log.copies[container] or NONE do
        if not (SCALARS[type(key)] or seen[key]) then
          seen[key], queue[#queue + 1] = true, key
        end
        if not (SCALARS[type(value)] or seen[value]) then
          seen[value], queue[#queue + 1] = true, value
        end
      end
    end
  end
  return is_safe
end

---The latest is put back first, since functions may share a variable.
---@param log prowl.Undo
---@return any[] taken the values that the replay had made, and had put there
function undo.put_back(log)
  local kept, taken = log.kept, {}
  for i = #kept, 1, -1 do
    local value = kept[i]
    local copy, metatable = log.copies[value], log.metatables[value]
    local present = copy ~= true and contents.of(value)
    local edit = present and contents.difference(present, copy)
    for key, entry in next, edit and present or NONE do
      if log.known[entry] == "new" and copy[key] ~= journal.LEFT_ALONE then taken[#taken + 1] = entry end
    end
    contents.edit(value, edit or nil)
    if metatable ~= nil and debug.getmetatable(value) ~= (metatable or nil) then
      debug.setmetatable(value, metatable or nil)
    end
    kept[i], log.copies[value], log.metatables[value] = nil, nil, nil
  end
  return taken
end

---Puts everything back, and keeps the log for the next replay.
---@param log prowl.Undo
function undo.finish(log)
  undo.put_back(log)
  for value in next, log.known do
    log.known[value] = nil
  end
  spare, log.npc, log.meet, log.study, log.has_guessed = log, nil, nil, nil, nil
end

return undo
