-- Copies what a script is likely to read in a turn, so that a replay can read the same.
--
-- Small tables and upvalues near at hand are copied whole. Of others (globals, objects, large tables, the world's
-- memory) only the fields are copied whose names occur in the script's code. A replay reads all else as it is then.
local contents = require "prowl.world.save_contents"

local surroundings = {}

local MOST_OF_MEMORY, MOST_COPIED = 4096, 256 -- entries at each turn
local MOST_NAMED, MOST_NAMES, MOST_FUNCTIONS = 32, 256, 32
local NONE = {}

local sources = setmetatable({}, { __mode = "k" })

---@param code function
---@return string
function surroundings.source_of(code)
  sources[code] = sources[code] or debug.getinfo(code, "S").source
  return sources[code]
end

local source_of = surroundings.source_of

local function is_library(value)
  return value == package.loaded["prowl.behaviour"]
    or value == package.loaded.prowl
    or value == math
    or value == string
    or value == table
end

local name_lists = setmetatable({}, { __mode = "k" })

-- The words in the compiled code of a function, and of the Lua functions in its upvalues. Each is a key too.
local function names_in(body)
  if name_lists[body] then return name_lists[body] end
  local names, queue, is_queued = {}, { body }, { [body] = true }
  for _, code in ipairs(queue) do
    for word in (source_of(code) == "=[C]" and "" or string.dump(code)):gmatch "[%a_][%w_]*" do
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

-- Breadth first. What is too large, or has a metatable, is added to `others`.
local function copy_whole(turn, queue, left, source, globals, others)
  local copies, at = turn.copies, 0
  while queue[at + 1] ~= nil do
    at = at + 1
    local container = queue[at]
    local is_table = type(container) == "table"
    if copies[container] == nil and (is_table and not is_library(container) or type(container) == "function") then
      local copy, count
      if
        left > 0
        and (
          is_table and (getmetatable(container) == nil or container == globals)
          or not is_table and source_of(container) == source
        )
      then
        copy, count = contents.copy(container, left / 2)
      end
      if copy then
        copies[container], left = copy, left - count
      elseif is_table then
        others[#others + 1] = container
      end
      for _, value in next, copy or NONE do
        if type(value) == "table" or type(value) == "function" then queue[#queue + 1] = value end
      end
    end
  end
end

local TEAM = { "team" }

-- The fields of a table that are copied, and what else it leads to. Of Prowl's own tables, that is what games may read.
local function named_fields(turn, source, queue)
  local world, names = turn.world, turn.names_read
  if source == world then
    queue[#queue + 1] = names.memory and world.memory or nil
    return nil
  elseif rawget(source, "world") ~= world or not rawget(source, "identity") then
    return not is_library(source) and names
  end
  queue[#queue + 1] = names.world and world or nil
  queue[#queue + 1] = names.memory and source.memory or nil
  queue[#queue + 1] = names.data and rawget(source, "data") or nil
  return names.team and TEAM
end

---Copies the named fields of some tables, and of those that they lead to.
---@param turn table
---@param queue any[]
function surroundings.copy_named(turn, queue)
  local named, at = turn.named, 0
  while queue[at + 1] ~= nil and turn.named_count < MOST_NAMED do
    at = at + 1
    local source = queue[at]
    local names = type(source) == "table"
      and not (named[source] or turn.copies[source])
      and named_fields(turn, source, queue)
    if names then
      local copy = { names }
      named[source], turn.named_count = copy, turn.named_count + 1
      for i = 1, #names do
        local value = rawget(source, names[i])
        if value ~= nil then copy[names[i]] = value end
        if type(value) == "table" then queue[#queue + 1] = value end
      end
    end
  end
end

---@param turn table with its locals
---@param task table
---@param npc prowl.Npc
---@param functions function[] those under way
function surroundings.copy(turn, task, npc, functions)
  local body, globals = task.node.body, task.mod and task.mod.globals
  ---@type any[], any[]
  local queue, others = { body, globals or false }, globals and {} or { npc, contents.globals_of(body) }
  for i = 1, #functions do
    queue[#queue + 1] = functions[i]
  end
  for i = 1, turn.count do
    if type(turn.locals[i]) == "table" or type(turn.locals[i]) == "function" then queue[#queue + 1] = turn.locals[i] end
  end
  turn.copies, turn.named, turn.named_count, turn.names_read, turn.world = {}, {}, 0, names_in(body), npc.world
  copy_whole(turn, { npc.memory }, MOST_OF_MEMORY, nil, nil, others)
  copy_whole(turn, queue, MOST_COPIED, source_of(body), globals, others)
  surroundings.copy_named(turn, others)
end

---Calls `visit(container, edit)` with what would put each table or function back as it was when a turn began.
---@param turn table
---@param visit fun(container: table|function, edit: table)
function surroundings.each_edit(turn, visit)
  for container, copy in next, turn.copies do
    local edit = contents.difference(contents.of(container), copy)
    if edit then visit(container, edit) end
  end
  for source, copy in next, turn.named do
    local edit
    for _, name in ipairs(copy[1]) do
      local old, new = copy[name], rawget(source, name)
      if old ~= new and not contents.is_same(old, new) then
        edit = edit or { set = {}, clear = {} }
        edit.set[name], edit.clear[name] = old, old == nil or nil
      end
    end
    if edit then visit(source, edit) end
  end
end

return surroundings
