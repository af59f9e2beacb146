-- Takes snapshots of what a script is likely to read in a turn, so that a replay can read the same.
--
-- Small tables and upvalues near at hand are taken whole. Of others (globals, objects, large tables, the world's
-- memory) only the fields are taken whose keys occur in the script's code or its locals. A replay reads all else as it
-- is then. The walk also finds the game's C functions that the script may call, so that their results can be recorded.
local arguments = require "prowl.world.arguments"
local contents = require "prowl.world.save_contents"
local native = require("prowl.core").sandbox

local surroundings = {}

local MOST_OF_MEMORY, MOST_WHOLE = 4096, 256 -- entries at each turn
local MOST_NAMED, MOST_NAMES, MOST_FUNCTIONS, MOST_COMPUTED = 32, 256, 32, 16
local NONE, WEAK_KEYS = {}, { __mode = "k" }

local sources, word_lists, name_lists = setmetatable({}, WEAK_KEYS), setmetatable({}, WEAK_KEYS), {}
setmetatable(name_lists, WEAK_KEYS)

---@param code function
---@return string
function surroundings.source_of(code)
  sources[code] = sources[code] or debug.getinfo(code, "S").source
  return sources[code]
end

local source_of = surroundings.source_of

---@param code function
---@return string
function surroundings.place_of(code)
  local about = debug.getinfo(code, "S")
  return about.short_src .. ":" .. about.linedefined
end

---Lua's own tables, which are no part of any game's state.
surroundings.LIBRARIES = {}
for name in ("bit coroutine debug io jit math os package string table utf8"):gmatch "%a+" do
  surroundings.LIBRARIES[rawget(_G, name) or string] = true
end

---The words in the compiled code of a function.
---@param code function
---@return string[]
function surroundings.words_in(code)
  if not word_lists[code] then
    local ok, compiled = pcall(string.dump, code)
    local words = { arg = true, _ENV = true } -- only some Luas have these
    local first, last = (ok and compiled or ""):find(source_of(code), 1, true) -- which may be all the chunk's text
    compiled = first and compiled:sub(1, first - 1) .. " " .. compiled:sub(last + 1) or ok and compiled or ""
    for word in compiled:gsub("%(for %a+%)", ""):gmatch "[%a_][%w_]*" do
      words[#words + 1], words[word] = not words[word] and word or nil, true
    end
    word_lists[code] = words
  end
  return word_lists[code]
end

-- The words in a function, and in the Lua functions in its upvalues. Each is a key too.
local function names_in(body)
  if name_lists[body] then return name_lists[body] end
  local names, queue, is_queued = {}, { body }, { [body] = true }
  for _, code in ipairs(queue) do
    for _, word in ipairs(surroundings.words_in(code)) do
      if not names[word] and #names < MOST_NAMES then
        names[#names + 1], names[word] = word, true
      end
    end
    for index = 1, 255 do
      local name, value = debug.getupvalue(code, index)
      if not name or #queue == MOST_FUNCTIONS then break end
      if type(value) == "function" and not is_queued[value] then
        queue[#queue + 1], is_queued[value] = value, true
      end
    end
  end
  name_lists[body] = names
  return names
end

---The keys that a turn is likely to look up: a list of names, and one of keys that it may compute.
---@param turn table with its `task`, `npc`, `locals` and their `count`
---@return table[]
function surroundings.keys_of(turn)
  if turn.keys then return turn.keys end
  local computed = { turn.npc and turn.npc.identity }
  for i = 1, turn.count do
    local value = turn.locals[i]
    if #computed < MOST_COMPUTED and (type(value) == "string" or type(value) == "number" and value % 1 == 0) then
      computed[#computed + 1], computed[#computed + 2] = value, type(value) == "number" and value + 1 or nil
    end
  end
  turn.keys = { names_in(turn.task.node.body), computed }
  return turn.keys
end

---A closure that a script made cannot be saved, but what it alone holds can.
---@param task table
---@param code function
---@return table? upvalues nil if the script did not make it
function surroundings.own_upvalues(task, code)
  local body = task.node.body
  if code == body or source_of(code) ~= source_of(body) then return nil end
  if task.mod and task.mod.catalogue.names[code] then return nil end
  local inner, outer = debug.getinfo(code, "S"), debug.getinfo(body, "S")
  local is_inside = inner.linedefined >= outer.linedefined and inner.lastlinedefined <= outer.lastlinedefined
  if not (is_inside or task.mod) then return nil end
  local upvalues = contents.of(code)
  for name in next, contents.of(body) do
    upvalues[name] = nil
  end
  return upvalues
end

local function is_library(value, mod)
  if not mod then return value == package.loaded["prowl.behaviour"] or value == package.loaded.prowl end
  local lent = getmetatable(mod.globals).__index
  return value == lent.behaviour or value == lent.math or value == lent.string or value == lent.table
end

-- A snapshot that is the same as the last of its table is only marked so.
local function add_snapshot(turn, container, bytes, sign)
  local journal, snapshots = turn.journal, turn.snapshots
  local held = journal.held
  if not held[container] then
    held[container], held[#held + 1] = #held + 1, container
  end
  local key = sign * held[container]
  local latest = journal.latest[key]
  snapshots[#snapshots + 1], snapshots[#snapshots + 2] = key, latest == bytes or bytes
  if latest ~= bytes then
    turn.replaced[key], journal.latest[key] = latest or false, bytes
  end
end

local function note_native(turn, container, key, value)
  if type(value) ~= "function" or turn.task.mod or source_of(value) ~= "=[C]" then return end
  local natives = turn.natives or {}
  turn.natives, natives[#natives + 1], natives[#natives + 2], natives[#natives + 3] = natives, container, key, value
end

-- A table that has a field which the script names is a record, whose other fields it is unlikely to follow.
local function names_of_record(turn, entries)
  local names = names_in(turn.task.node.body)
  for key in next, entries do
    if type(key) == "string" and names[key] then return names end
  end
end

-- Gives how many entries it took, or nil if there are more than `most`.
local function take_whole(turn, container, most, queue)
  local task, keys = turn.task, {}
  local own = type(container) == "function" and surroundings.own_upvalues(task, container)
  local entries = own or contents.of(container)
  local bytes, count = native.pack(entries, turn.journal.held, turn.named, most, keys)
  if not bytes then return nil end
  if own then
    turn.closures[container] = next(own) and bytes
  elseif count > 0 or entries == container then
    add_snapshot(turn, container, bytes, 1)
  end
  local names = keys[1] and entries == container and not turn.is_in_memory and names_of_record(turn, entries)
  for _, key in ipairs(keys) do
    if not names or names[key] or type(key) ~= "string" then
      queue[#queue + 1] = rawget(entries, key)
      note_native(turn, container, key, queue[#queue])
    end
  end
  return count
end

-- Gives the fields of a table that the turn may look up, or nil if it has none.
local function named_fields(turn, source, queue)
  local fields
  for _, keys in ipairs(surroundings.keys_of(turn)) do
    for i = 1, #keys do
      local value = rawget(source, keys[i])
      if value ~= nil then
        fields = fields or {}
        note_native(turn, source, keys[i], value)
        if type(value) ~= "function" or turn.named[value] then fields[keys[i]] = value end
      end
    end
  end
  local keys = {}
  local bytes = native.pack(fields or NONE, turn.journal.held, turn.named, math.huge, keys)
  for i = 1, #keys do
    queue[#queue + 1] = fields[keys[i]]
  end
  return bytes, fields
end

-- Of Prowl's own tables, only what games may read.
local function take_prowls(turn, source, queue)
  local world, names = turn.npc and turn.npc.world, surroundings.keys_of(turn)[1]
  if source == world then
    queue[#queue + 1] = names.memory and world.memory or nil
    return true
  end
  if getmetatable(source) ~= arguments.npc_meta then
    local metatable = debug.getmetatable(source) or NONE -- that of a behaviour, of a mod's view, or of a world
    return rawget(metatable, "held") or rawget(metatable, "guest") or metatable == arguments.world_meta
  end
  queue[#queue + 1] = names.world and world or nil
  queue[#queue + 1] = names.memory and source.memory or nil
  queue[#queue + 1] = names.data and rawget(source, "data") or nil
  if names.team then add_snapshot(turn, source, native.pack({ team = source.team }, NONE, NONE), -1) end
  return true
end

-- The methods of a userdata of the game's.
local function methods_of(object)
  local metatable = debug.getmetatable(object)
  local is_prowls = type(getmetatable(object)) == "string" and getmetatable(object):find "^prowl%."
  return metatable and not is_prowls and rawget(metatable, "__index") or nil
end

---Takes the fields that the turn may look up in some tables, and in those that they lead to.
---@param turn table
---@param queue any[]
function surroundings.take_named(turn, queue)
  local seen, at = turn.seen, 0
  while queue[at + 1] ~= nil and turn.named_count < MOST_NAMED do
    at = at + 1
    local source = queue[at]
    local is_methods = type(source) == "userdata"
    if is_methods then source = methods_of(source) end
    if type(source) == "table" and not seen[source] and not is_library(source, turn.task.mod) then
      seen[source] = true
      if not take_prowls(turn, source, queue) then
        local bytes, fields = named_fields(turn, source, is_methods and {} or queue)
        local is_state = not (is_methods or surroundings.LIBRARIES[source])
        local is_lookup = is_state and not getmetatable(source) and (not fields or rawget(source, 1) ~= nil)
        local count = is_lookup and source ~= turn.globals and take_whole(turn, source, turn.left / 2, queue)
        if is_state and not count then add_snapshot(turn, source, bytes, -1) end
        turn.left, turn.named_count = turn.left - (count or 0), turn.named_count + 1
        turn.is_incomplete = turn.is_incomplete or is_lookup and source ~= turn.globals and not count
      end
    end
  end
end

-- Breadth first. What is too large, or has a metatable, is added to `others`.
local function take_near(turn, queue, others)
  local seen, mod, source = turn.seen, turn.task.mod, source_of(turn.task.node.body)
  for _, container in ipairs(queue) do
    local is_table = type(container) == "table"
    if not seen[container] and not (is_table and is_library(container, mod)) then
      local is_plain = is_table and getmetatable(container) == nil and not surroundings.LIBRARIES[container]
      local is_wanted = is_plain
        or mod and container == mod.globals
        or type(container) == "function" and source_of(container) == source
      local count = is_wanted and take_whole(turn, container, turn.left / 2, queue)
      turn.left, seen[container] = turn.left - (count or 0), count and true or nil
      if not count then others[#others + 1] = container end
      if is_wanted and not count then turn.is_incomplete = true end
    end
  end
end

---@param turn table with its `journal`, `task`, `locals` and their `count`; and an `npc`, whose memory is taken too
---@param roots any[] the functions under way
function surroundings.take(turn, roots)
  local task, npc = turn.task, turn.npc
  local mod, body = task.mod, task.node.body
  turn.snapshots, turn.replaced, turn.closures, turn.seen, turn.named_count = {}, {}, {}, {}, 0
  turn.named, turn.globals = mod and mod.catalogue.names or NONE, not mod and contents.globals_of(body)
  local queue, others = { body, mod and mod.globals or nil }, {}
  others[1] = not mod and npc or nil
  others[#others + 1] = turn.globals or nil
  for i = 1, #roots do
    queue[#queue + 1] = roots[i]
  end
  for i = 1, turn.count do
    local form = type(turn.locals[i])
    if form == "table" or form == "function" or form == "userdata" then queue[#queue + 1] = turn.locals[i] end
  end
  turn.left, turn.is_in_memory = MOST_OF_MEMORY, true
  if npc then take_near(turn, { npc.memory }, others) end
  turn.left, turn.is_in_memory = MOST_WHOLE, false
  take_near(turn, queue, others)
  surroundings.take_named(turn, others)
end

---What the function of a script leads to by itself, whichever NPC runs it.
---@param task table
---@return { container: table|function, entries: table, is_named: boolean }[] nearest first
function surroundings.of_function(task)
  local held, found = {}, {}
  local turn = { journal = { held = held, latest = {} }, task = task, count = 0 }
  surroundings.take(turn, NONE)
  for i = 1, #turn.snapshots, 2 do
    local key, entries = turn.snapshots[i], native.unpack(turn.snapshots[i + 1], held, true)
    found[#found + 1] = { container = held[math.abs(key)], entries = entries, is_named = key < 0 }
  end
  return found
end

return surroundings
