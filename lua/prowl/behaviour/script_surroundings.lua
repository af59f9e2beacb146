-- Takes snapshots of what a script is likely to read in a turn, so that a replay can read the same.
--
-- Small tables and upvalues near at hand are taken whole. Of others (globals, objects, large tables, the world's
-- memory) only the fields are taken whose keys occur in the script's code or its locals. A replay reads all else as it
-- is then. The walk also finds the game's C functions that the script may call, so that their results can be recorded.
--
-- A turn's `snapshots` has two values for each: its container's position in `held`, negated if only some fields were
-- taken, and its bytes. Long bytes are held too, so that the turns in which they are the same share them.
local arguments = require "prowl.world.arguments"
local code = require "prowl.behaviour.script_code"
local contents = require "prowl.world.save_contents"
local journal = require "prowl.behaviour.script_journal"
local native = require("prowl.core").sandbox
local plain = require "prowl.world.plain"
local sites = require "prowl.behaviour.script_site"
local swaps = require "prowl.behaviour.script_swaps"

local surroundings = {}

local MOST_OF_MEMORY, MOST_WHOLE = 4096, 256 -- entries at each turn
local MOST_NAMED, MOST_COMPUTED, LONGEST_UNSHARED = 32, 16, 64
local NONE, LIBRARIES, REPLACEMENTS, sources = {}, swaps.LIBRARIES, swaps.REPLACEMENTS, code.sources
local type, next, rawget, getmetatable = type, next, rawget, getmetatable
local pack, new_table = native.pack, native.table

-- A pack keeps only the functions that are `named`, and nothing that is false there.
local NOT_KEPT = { [journal.LEFT_ALONE] = false }
for library in next, LIBRARIES do
  NOT_KEPT[library] = false
end

-- Every script needs a table like this at every turn, so one is used again.
local spare
-- stylua: ignore
local forget = plain.accessor("%s = nil", {
  "body", "log", "mod", "npc", "held", "thread", "named", "globals", "gap", "natives", "has_replacements", "locals",
  "seen", "computed", "callbacks", "is_lost", "is_incomplete", "undo", "answer", "is_unsure",
})

---@param task table
---@param npc prowl.Npc|false
---@param held table
---@return table turn with nothing recorded
function surroundings.new_turn(task, npc, held)
  local turn, mod, body = spare or { inner = {} }, task.mod, task.node.body
  spare, turn.log, turn.snapshots, turn.calls = nil, task.turns, new_table(16, 0), {}
  turn.body, turn.mod, turn.npc, turn.held, turn.thread, turn.named_count = body, mod, npc, held, task.thread, 0
  turn.named, turn.globals = mod and mod.catalogue.names or NOT_KEPT, not mod and contents.globals_of(body)
  return turn
end

---@param turn table which is not to be used again
function surroundings.put_away(turn)
  forget(turn)
  spare = turn
end

---@param turn table
---@param value any
---@return integer position in the journal's list
function surroundings.hold(turn, value)
  local held = turn.held
  if not held[value] then
    held[value], held[#held + 1] = #held + 1, value
  end
  return held[value]
end

local hold = surroundings.hold

---The entries of a snapshot. Raises if it is damaged.
---@param held table
---@param bytes string|integer
---@param not_kept any stands for each value that was not kept
---@return table
function surroundings.open(held, bytes, not_kept)
  return assert(native.unpack(type(bytes) == "string" and bytes or held[bytes], held, not_kept))
end

---The keys that a turn is likely to look up: a list of names, and one of keys that it may compute.
---@param turn table with its `locals` and their `count`
---@return string[] names, any[] computed
function surroundings.keys_of(turn)
  local computed = turn.computed or { turn.npc and turn.npc.identity or nil }
  if not turn.computed then
    turn.computed = computed
    for i = 1, turn.count do
      local value = turn.locals[i]
      if #computed < MOST_COMPUTED and (type(value) == "string" or type(value) == "number" and value % 1 == 0) then
        computed[#computed + 1], computed[#computed + 2] = value, type(value) == "number" and value + 1 or nil
      end
    end
  end
  return code.names[turn.body], computed
end

local function is_library(value, mod)
  if not mod then return value == package.loaded["prowl.behaviour"] or value == package.loaded.prowl end
  local lent = getmetatable(mod.globals).__index
  return value == lent.behaviour or value == lent.math or value == lent.string or value == lent.table
end

local function add_snapshot(turn, container, bytes, sign)
  local snapshots, position = turn.snapshots, sign * hold(turn, container)
  local count = #snapshots
  snapshots[count + 1], snapshots[count + 2] = position, #bytes > LONGEST_UNSHARED and hold(turn, bytes) or bytes
end

-- A replay swaps the same ones, if it is told that there are some of Lua's own, or that one was called.
local function note_native(turn, container, key, value)
  local other = REPLACEMENTS[value]
  if turn.mod or other == false or sources[value] ~= "=[C]" then return end
  if other and (container == _G or LIBRARIES[container]) then return end
  local natives = turn.natives or {}
  turn.natives, natives[#natives + 1], natives[#natives + 2], natives[#natives + 3] = natives, container, key, value
  turn.has_replacements = turn.has_replacements or other ~= nil
end

-- A table that has a field which the script names is a record, whose other fields it is unlikely to follow.
local function names_of_record(turn, entries)
  local names = code.names[turn.body]
  for key in next, entries do
    if type(key) == "string" and names[key] then return names end
  end
end

-- Gives how many entries it took, or nil if there are more than `most`.
local function take_whole(turn, container, entries, most, queue)
  local inner = turn.inner
  local bytes, count = pack(entries, turn.held, turn.named, most, inner)
  if not bytes then return nil end
  if count > 0 or entries == container or most == math.huge then add_snapshot(turn, container, bytes, 1) end
  local names = inner[1] and entries == container and not turn.is_in_memory and names_of_record(turn, entries)
  for i = 1, #inner do
    local key = inner[i]
    inner[i] = nil
    if not names or names[key] or type(key) ~= "string" then
      local value = rawget(entries, key)
      queue[#queue + 1] = value
      if type(value) == "function" and type(container) ~= "thread" then note_native(turn, container, key, value) end
    end
  end
  return count
end

local function find_fields(turn, source, keys, fields)
  local has_any, is_plain = false, not getmetatable(source)
  for i = 1, #keys do
    local value = is_plain and source[keys[i]]
    if not is_plain then value = rawget(source, keys[i]) end
    if value ~= nil then
      has_any = true
      if type(value) == "function" then note_native(turn, source, keys[i], value) end
      if type(value) ~= "function" or turn.named[value] or turn.held[value] then fields[keys[i]] = value end
    end
  end
  return has_any
end

-- Gives the bytes of the fields of a table that the turn may look up, and whether it has any.
local function named_fields(turn, source, queue)
  local fields, inner, names, computed = {}, turn.inner, surroundings.keys_of(turn)
  local has_named = find_fields(turn, source, names, fields)
  local has_any = find_fields(turn, source, computed, fields) or has_named
  local bytes = pack(fields, turn.held, turn.named, math.huge, inner)
  for i = 1, #inner do
    queue[#queue + 1], inner[i] = fields[inner[i]], nil
  end
  return bytes, has_any
end

-- Of Prowl's own tables, only what games may read.
local function take_prowls(turn, source, queue)
  local world, names = turn.npc and turn.npc.world, code.names[turn.body]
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
  if names.team then add_snapshot(turn, source, pack({ team = source.team }, NONE, NONE), -1) end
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
    if type(source) == "table" and not seen[source] and not is_library(source, turn.mod) then
      seen[source] = true
      if not take_prowls(turn, source, queue) then
        local bytes, has_any = named_fields(turn, source, is_methods and {} or queue)
        local is_state = not (is_methods or LIBRARIES[source])
        local is_lookup = is_state and source ~= turn.globals and (not has_any or rawget(source, 1) ~= nil)
        local count = is_lookup and take_whole(turn, source, source, turn.left / 2, queue)
        if is_state and not count then add_snapshot(turn, source, bytes, -1) end
        turn.left, turn.named_count = turn.left - (count or 0), turn.named_count + 1
        turn.is_incomplete = turn.is_incomplete or is_lookup and not count and not getmetatable(source)
      end
    end
  end
end

-- Breadth first, from a position in a queue. What is too large, or is an object of the game's, is added to `others`.
local function take_near(turn, queue, at, others)
  local seen, mod = turn.seen, turn.mod
  while queue[at] do
    local container, entries = queue[at], nil
    local form = not seen[container] and type(container)
    local metatable = form == "table" and debug.getmetatable(container)
    if sites.classes[metatable] then queue[#queue + 1] = metatable end
    if form == "table" and is_library(container, mod) then
      form = false
    elseif form == "table" and (not metatable or sites.classes[metatable] or mod and container == mod.globals) then
      entries = not LIBRARIES[container] and container
    elseif form == "function" and sources[container] == sources[turn.body] then
      entries = contents.copy(container)
    end
    local count = entries and take_whole(turn, container, entries, turn.left / 2, queue)
    if count then
      turn.left, seen[container] = turn.left - count, true
    elseif form then
      others[#others + 1], turn.is_incomplete = container, turn.is_incomplete or entries and true
    end
    at = at + 1
  end
  return at
end

---@param turn table from `new_turn`
---@param site prowl.Site
---@param locals? table by default those of the turn's `thread`
function surroundings.take(turn, site, locals)
  local npc, mod, queue, others = turn.npc, turn.mod, new_table(16, 0), { nil, nil, nil, nil }
  locals = locals or site.count > 0 and sites.locals(turn.thread, new_table(site.count, 0)) or NONE
  turn.locals, turn.count, turn.seen = locals, site.count, new_table(0, 8)
  turn.seen[journal.LEFT_ALONE], others[1] = true, not mod and npc or nil
  others[#others + 1] = turn.globals or nil
  turn.left, turn.is_in_memory, queue[1] = MOST_OF_MEMORY, true, npc and npc.memory or nil
  local at = take_near(turn, queue, 1, others)
  turn.left, turn.is_in_memory, queue[at] = MOST_WHOLE, false, turn.body
  queue[at + 1] = mod and mod.globals or nil
  for i = 1, #site.functions do
    queue[#queue + 1] = site.functions[i]
  end
  for i = 1, site.count do
    local form = type(locals[i])
    if form == "table" or form == "function" or form == "userdata" then queue[#queue + 1] = locals[i] end
  end
  for _, object in ipairs(site.made) do
    turn.seen[object] = take_whole(turn, object, sites.values_of(object, turn.body), math.huge, queue)
  end
  take_near(turn, queue, at, others)
  surroundings.take_named(turn, others)
end

---What the function of a script leads to by itself, whichever NPC runs it.
---@param task table
---@return { container: table|function, entries: table, is_named: boolean }[] nearest first
function surroundings.of_function(task)
  local held, found = {}, {}
  local turn = surroundings.new_turn(task, false, held)
  surroundings.take(turn, sites.START)
  for i = 1, #turn.snapshots, 2 do
    local key, entries = turn.snapshots[i], surroundings.open(held, turn.snapshots[i + 1], true)
    found[#found + 1] = { container = held[math.abs(key)], entries = entries, is_named = key < 0 }
  end
  surroundings.put_away(turn)
  return found
end

return surroundings
