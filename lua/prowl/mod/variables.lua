-- Saves a mod's own variables: its globals, the locals that its functions share, and the tables that it made as it
-- loaded. Each is named by how the text reaches it, and only what has changed since loading is saved. So an edited mod
-- keeps its new constants, and takes the old save's values for whatever still has the same name.
local contents = require "prowl.world.save_contents"
local journal = require "prowl.behaviour.script_journal"
local plain = require "prowl.world.plain"
local references = require "prowl.world.references"
local tree = require "prowl.behaviour.tree"

local variables = {}

local LONGEST_NAME = 64
local NONE = {}

-- While a mod is catalogued, each upvalue that has been met holds its record, which has this metatable.
local CELL = {}

local function new_name(catalogue, name)
  if #name > LONGEST_NAME then name = ("%.0f"):format(plain.digest(name)) end
  local count = (catalogue.counts[name] or 0) + 1
  catalogue.counts[name] = count
  return count == 1 and name or name .. "\0" .. count
end

local function add(catalogue, value, name)
  local form = type(value)
  if form ~= "table" and form ~= "function" and form ~= "userdata" or catalogue.names[value] then return end
  name = new_name(catalogue, name)
  catalogue.names[value], catalogue.objects[name], catalogue.queue[#catalogue.queue + 1] = name, value, value
end

local function add_entries(catalogue, source, prefix)
  local words, keys = {}, {}
  for key, value in next, source do
    if type(value) ~= "number" and type(value) ~= "string" and (type(key) == "number" or type(key) == "string") then
      local word = type(key) == "number" and ("[%.14g]"):format(key) or "." .. key:sub(1, LONGEST_NAME)
      words[#words + 1], keys[word] = word, key
    end
  end
  table.sort(words)
  for _, word in ipairs(words) do
    add(catalogue, source[keys[word]], prefix .. word)
  end
end

local function add_upvalues(catalogue, code)
  for index = 1, 255 do
    local name, value = debug.getupvalue(code, index)
    if not name then return end
    if name ~= "_ENV" and (type(value) ~= "table" or debug.getmetatable(value) ~= CELL) then
      local cell = setmetatable({ code = code, index = index, first = value }, CELL)
      catalogue.cells[new_name(catalogue, "local " .. name)] = cell
      debug.setupvalue(code, index, cell)
      add(catalogue, value, name)
    end
  end
end

local function add_node(catalogue, node, name)
  for i, child in ipairs(node.mod and NONE or node) do
    add_node(catalogue, child, name .. "/" .. i)
  end
  local functions = {}
  for key, value in next, node do
    if type(value) == "function" then functions[key] = value end
  end
  add_entries(catalogue, functions, name)
end

---Lists what a mod has just made, before any NPC has run it.
---@param mod table
---@return table catalogue
function variables.catalogue(mod)
  local catalogue = { objects = {}, firsts = {}, cells = {}, counts = {}, queue = {} }
  catalogue.names = { [journal.LEFT_ALONE] = false } -- which a script's journal is not to hold
  add(catalogue, mod.globals, "")
  add_entries(catalogue, getmetatable(mod.globals).__index, "")
  add_node(catalogue, mod.body, "return")
  for _, value in ipairs(catalogue.queue) do
    local name = catalogue.names[value]
    if tree.node(value) then
      add_node(catalogue, tree.node(value), name)
    elseif type(value) == "table" and (value == mod.globals or getmetatable(value) == nil) then
      catalogue.firsts[value] = contents.copy(value)
      add_entries(catalogue, value, name)
    elseif type(value) == "function" and debug.getinfo(value, "S").source == mod.source then
      add_upvalues(catalogue, value)
    end
  end
  for _, cell in next, catalogue.cells do
    debug.setupvalue(cell.code, cell.index, cell.first)
  end
  catalogue.counts, catalogue.queue = nil, nil
  return catalogue
end

local function value_of(cell) return (select(2, debug.getupvalue(cell.code, cell.index))) end

---Saves a mod's variables, unless that is done.
---@param saving table
---@param mod table
---@return string key under which they are, if any has changed
function variables.save(saving, mod)
  if saving.mod_keys[mod] then return saving.mod_keys[mod] end
  local key, catalogue = new_name({ counts = saving.mod_counts }, mod.name), mod.catalogue
  saving.user_data.namesakes = saving.user_data.namesakes or saving.mod_counts[mod.name] ~= 1 or nil
  local changes, shared = { tables = {}, cells = {} }, {}
  for object, first in next, catalogue.firsts do
    changes.tables[catalogue.names[object]] = contents.difference(first, object)
    if saving.in_memory(object) then shared[catalogue.names[object]] = object end
  end
  for name, cell in next, catalogue.cells do
    if not contents.is_same(value_of(cell), cell.first) then changes.cells[name] = { value_of(cell) } end
  end
  if next(changes.tables) or next(changes.cells) or next(shared) then
    saving.user_data.mods[key] =
      { changes = references.export(references.exporter(saving, nil, mod), changes), shared = shared }
  end
  saving.mod_keys[mod] = key
  return key
end

-- A memory that held one of the mod's own tables was saved with a copy, and gets the table itself back.
local function share_again(loading, catalogue, shared)
  local originals = {}
  for name, copy in next, shared do
    originals[copy] = catalogue.objects[name]
    loading.imported[copy] = originals[copy]
  end
  for holder in next, next(originals) and references.tables_in_memory(loading.user_data) or NONE do
    for key, value in next, holder do
      if originals[value] then holder[key] = originals[value] end
    end
  end
end

local function restore(loading, mod, record)
  local catalogue, importer = mod.catalogue, references.importer(loading, nil, mod)
  share_again(loading, catalogue, record.shared or NONE)
  local changes = references.import(importer, record.changes) or { tables = NONE, cells = NONE }
  for name, cell in next, catalogue.cells do
    local value = (changes.cells[name] or { cell.first })[1]
    if value ~= journal.LEFT_ALONE then debug.setupvalue(cell.code, cell.index, value) end
  end
  for object, first in next, catalogue.firsts do
    local edit = changes.tables[catalogue.names[object]]
    for key, value in next, edit and edit.set or NONE do -- a function made in play cannot be saved, so it stays
      if value == journal.LEFT_ALONE then edit.set[key] = rawget(object, key) end
    end
    local wanted = contents.copy(first)
    contents.edit(wanted, edit)
    contents.reset(object, wanted)
  end
  references.give_up(importer.holes)
end

---Puts a mod's variables back as they were once it had loaded.
---@param mod table
function variables.reset(mod)
  for _, cell in next, mod.catalogue.cells do
    debug.setupvalue(cell.code, cell.index, cell.first)
  end
  for object, first in next, mod.catalogue.firsts do
    contents.reset(object, first)
  end
end

---Puts a mod's variables back as they were saved, unless that is done.
---@param loading table
---@param mod table
---@param key any
function variables.restore(loading, mod, key)
  if loading.mod_keys[mod] or not loading.is_restoring then return end
  local record = loading.user_data.mods[key]
  loading.mod_keys[mod], loading.mod_keys[key] = key, true
  variables.join(mod, loading.world)
  if not pcall(restore, loading, mod, record or NONE) then variables.reset(mod) end
end

local loaded, loaded_count = setmetatable({}, { __mode = "k" }), 0

---@param mod table
function variables.register(mod)
  loaded_count = loaded_count + 1
  loaded[mod] = loaded_count
end

-- The mods that have run in a world, or in none, in the order of their loading.
local function mods_for(world)
  local list = {}
  for mod in next, loaded do
    if not mod.worlds or mod.worlds[world] then list[#list + 1] = mod end
  end
  table.sort(list, function(a, b) return loaded[a] < loaded[b] end)
  return list
end

---The behaviour of the mod that was last loaded under a name.
---@param name string
---@param world prowl.World one that has run there is preferred
---@return prowl.Behaviour?
function variables.behaviour_named(name, world)
  local best, best_rank = nil, 0
  for mod, order in next, loaded do
    local rank = order + ((not mod.worlds or mod.worlds[world]) and loaded_count or 0)
    if mod.name == name and rank > best_rank then
      best, best_rank = mod, rank
    end
  end
  return best and best.behaviour
end

---@param mod table
---@param world prowl.World whose saves are to have the mod's variables from now on
function variables.join(mod, world)
  mod.worlds = mod.worlds or setmetatable({}, { __mode = "k" })
  mod.worlds[world] = true
end

---Saves the variables of the mods that have run in the world, but that no NPC is running now.
---@param saving table
function variables.save_rest(saving)
  for _, mod in ipairs(mods_for(saving.world)) do
    if mod.worlds then variables.save(saving, mod) end
  end
end

local function find_mods(node, list)
  if not node or list[node] then return end
  list[node], list[#list + 1] = true, node.mod
  for _, child in ipairs(node) do
    find_mods(child, list)
  end
end

---Restores the mods that their names tell apart, before any script can hold a table that a memory shares with one.
---@param loading table
function variables.restore_named(loading)
  local records, in_use, by_name = loading.user_data.mods, {}, {}
  if not next(records) then return end
  for _, npc in ipairs(loading.npcs) do
    find_mods(tree.node(npc.behaviour), in_use)
  end
  for _, list in ipairs { mods_for(loading.world), in_use } do
    local found = {}
    for _, mod in ipairs(list) do
      found[mod.name] = found[mod.name] == nil and mod
      by_name[mod.name] = found[mod.name]
    end
  end
  for name, mod in next, by_name do
    if mod and records[name] and not loading.user_data.namesakes then variables.restore(loading, mod, name) end
  end
end

---@param loading table
function variables.restore_rest(loading)
  local list, records = mods_for(loading.world), loading.user_data.mods
  for i = #list, 1, -1 do
    local mod = list[i]
    local key = new_name({ counts = {} }, mod.name)
    local is_saved = records[key] and not loading.mod_keys[key]
    if is_saved or mod.worlds then variables.restore(loading, mod, is_saved and key or "") end
  end
end

return variables
