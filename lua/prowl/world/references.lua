-- Turns what a script or a mod holds into plain data, and back.
--
-- Tables in a memory are saved there, and stay as they are. Other tables of its own are copied. Anything else becomes a
-- *reference*, a table that says where to find it again: an NPC by its id, something that a mod made as it loaded by
-- its name, a table of the game's by the way to it from the script's function. What cannot be found again is a *hole*,
-- which a replay fills if it is a function or a coroutine that the script made.
local behaviours = require "prowl.world.save_behaviours"
local code = require "prowl.behaviour.script_code"
local contents = require "prowl.world.save_contents"
local journal = require "prowl.behaviour.script_journal"
local native = require("prowl.core").sandbox
local npcs = require "prowl.world.npc"
local plain = require "prowl.world.plain"
local sandbox = require "prowl.mod.sandbox"
local sites = require "prowl.behaviour.script_site"
local swaps = require "prowl.behaviour.script_swaps"
local tree = require "prowl.behaviour.tree"
local ways = require "prowl.world.references_game"

local references = {}

local MARK, is_scalar, way_to, follow = ways.MARK, ways.is_scalar, ways.way_to, ways.follow
local LEFT_ALONE, NONE = journal.LEFT_ALONE, {}
local WORLD_PARTS = { "zone", "crowd", "fog" }

---@param user_data table
---@return table<table, true> tables all those in any memory
function references.tables_in_memory(user_data)
  local found, queue = {}, { user_data.memories, { user_data.memory } }
  for _, source in ipairs(queue) do
    for key, value in next, source do
      if type(value) == "table" and not found[value] and not getmetatable(value) then
        found[value], queue[#queue + 1] = true, value
      end
      if type(key) == "table" then queue[#queue + 1] = not found[key] and { key } or nil end
    end
  end
  return found
end

-- A table that a method fills again at each call, such as the one from npc:target.
local function own_result(exporter, value)
  local npc, saving = exporter.npc, exporter.saving
  local owner = npc and (exporter.mod and (npc.mod_results or NONE) or npc) or NONE
  if saving.result_owner ~= owner then
    saving.result_owner, saving.result_keys = owner, {}
    for key, held in next, owner do
      if type(held) == "table" and type(key) == "string" and key:find "^npc:" then saving.result_keys[held] = key end
    end
  end
  local key = saving.result_keys[value]
  return key and { [MARK] = "result", key = key, holds = plain.copy(value) }
end

local function member_of(world, value)
  local has_id, id = pcall(function() return getmetatable(value):find "^prowl%." and value:id() end)
  for _, part in ipairs(WORLD_PARTS) do
    if world[part] == value then return { [MARK] = "part", part = part } end
    if has_id and id and world[part] and world[part]:get(id) == value then
      return { [MARK] = "part", part = part, id = id }
    end
  end
end

local function reference_to(exporter, value, is_own)
  local world, mod, form = exporter.saving.world, exporter.mod, type(value)
  if mod and mod.catalogue.names[value] then return { [MARK] = "mod", name = mod.catalogue.names[value] } end
  if value == journal.UNKNOWN or swaps.LIBRARIES[value] then return { [MARK] = "hole" } end
  if form == "function" then return { [MARK] = "hole", place = code.place_of(value) } end
  if form == "userdata" and not mod then
    if getmetatable(value) == "prowl.Path" and not way_to(exporter, value) then
      return { [MARK] = "path", list = references.export(exporter, native.path_to_list(value, world.zone), true) }
    end
    local member = member_of(world, value)
    if member then return member end
  end
  local metatable = form == "table" and getmetatable(value)
  local npc = metatable and (mod and sandbox.npc_of(value) or not mod and rawget(value, "world") == world and value)
  if npcs.is_npc(npc) then return { [MARK] = "npc", id = npc.identity, is_removed = npc.removed or nil } end
  if value == world and not mod then return { [MARK] = "world" } end
  local node = tree.node(value)
  local description = node and behaviours.summary(node).description
  if description then return { [MARK] = "behaviour", description = description } end
  if form == "userdata" and plain.is_plain(value) or is_own and metatable == nil then return nil end
  if value == LEFT_ALONE or journal.private[value] then return nil end
  local way = not mod and ways.known_way_to(exporter.saving, value)
  if way and #way == 1 then return way end -- a variable of the script's function, which spares the search of its NPC
  return metatable == nil and own_result(exporter, value) or not mod and way_to(exporter, value) or nil
end

local function export_one(exporter, value, pending, is_own)
  if is_scalar(value) then return value end
  local exported, made = exporter.saving.exported, exporter.made[value]
  if made then return { [MARK] = "hole", made = made, id = exporter.npc.identity } end
  if exported[value] then return exported[value] end
  if not is_own and exporter.saving.in_memory(value) then return value end
  local result = reference_to(exporter, value, is_own)
  if not result and type(value) == "table" and value ~= LEFT_ALONE then
    local metatable = debug.getmetatable(value)
    local class = metatable and not exporter.mod and not tree.node(value) and way_to(exporter, metatable)
    class = class or sites.classes[metatable] and export_one(exporter, metatable, pending, true)
    if class or not metatable then
      result, pending[#pending + 1] = { [MARK] = class or nil }, value
    end
  end
  exported[value] = result or type(value) == "userdata" and plain.is_plain(value) and value or { [MARK] = "hole" }
  return exported[value]
end

---@param saving table
---@param npc? prowl.Npc
---@param mod? table
---@param made? table by a script
---@return table exporter
function references.exporter(saving, npc, mod, made)
  return { saving = saving, npc = npc, mod = mod, made = made or NONE }
end

---@param exporter table
---@param root any
---@param is_own? boolean its plain tables are known to be no one else's
---@return any exported
function references.export(exporter, root, is_own)
  if is_scalar(root) then return root end
  local pending = {}
  local result = export_one(exporter, root, pending, is_own)
  for _, source in ipairs(pending) do
    local copy = exporter.saving.exported[source]
    for key, value in next, source do
      if key ~= MARK then
        copy[export_one(exporter, key, pending, is_own)] = export_one(exporter, value, pending, is_own)
      end
    end
  end
  return result
end

---@param exported any
---@return boolean
function references.is_hole(exported) return type(exported) == "table" and exported[MARK] == "hole" end

---As `export`, for a table or function whose contents a replay will change for a while.
---@param exporter table
---@param container table|function
---@return table?
function references.export_container(exporter, container)
  if type(container) == "function" and not exporter.mod then return ways.known_way_to(exporter.saving, container) end
  local exported = references.export(exporter, container)
  return not references.is_hole(exported) and exported or nil
end

local FINDERS = {}

function FINDERS.mod(importer, reference) return importer.mod and importer.mod.catalogue.objects[reference.name] end
function FINDERS.world(importer) return not importer.mod and importer.loading.world end
function FINDERS.behaviour(_, reference) return behaviours.build(reference.description, {}) end

function FINDERS.game(importer, way)
  local value = not importer.mod and follow(importer, way)
  return type(value) ~= "function" and value
end

function FINDERS.npc(importer, reference)
  local world = importer.loading.world
  local npc = reference.is_removed and npcs.new(world, reference.id) or world.by_id[reference.id]
  if reference.is_removed then npc.removed = true end
  if not (npc and importer.mod) then return npc end
  local guest = sandbox.guest(importer.mod, npc)
  return guest.view
end

function FINDERS.part(importer, reference)
  local part = not importer.mod and importer.loading.world[reference.part]
  if type(part) ~= "userdata" then return nil end ---@cast part any
  return reference.id == nil and part or part:get(reference.id)
end

function FINDERS.path(importer, reference)
  return not importer.mod
    and native.path_from_list(references.import(importer, reference.list), importer.loading.world.zone)
end

function FINDERS.result(importer, reference)
  local owner = importer.mod and importer.npc.mod_results or importer.npc
  assert(reference.key:find "^npc:")
  owner[reference.key] = owner[reference.key] or {}
  contents.reset(owner[reference.key], reference.holds)
  return owner[reference.key]
end

local function import_one(importer, value, pending)
  if type(value) ~= "table" then return value end
  local imported, kind = importer.loading.imported, value[MARK]
  if imported[value] then return imported[value] end
  if importer.loading.in_memory(value) then return value end
  if type(kind) == "string" then
    imported[value] = FINDERS[kind] and FINDERS[kind](importer, value) or LEFT_ALONE
    return imported[value]
  end
  local is_own = kind and not importer.mod and type(kind[MARK]) ~= "string" and not importer.loading.in_memory(kind)
  imported[value] = LEFT_ALONE -- for a damaged one that is its own metatable
  local class = is_own and import_one(importer, kind, pending) or kind and FINDERS.game(importer, kind)
  if is_own and class then sites.classes[class] = true end
  imported[value] = kind and not class and LEFT_ALONE or setmetatable({}, class or nil)
  if imported[value] ~= LEFT_ALONE then pending[#pending + 1] = value end
  return imported[value]
end

---@param loading table
---@param npc? prowl.Npc
---@param mod? table
---@param body? function
---@param number? integer
---@return table importer whose `holes` lists the entries that are not yet filled, and hold journal.LEFT_ALONE
function references.importer(loading, npc, mod, body, number)
  if number then loading.bodies[number] = body end
  return { loading = loading, npc = npc, mod = mod, holes = {} }
end

---@param importer table
---@param saved table the reference
---@param holder table
---@param key any nil if the hole is the key
---@param value? any under that key
function references.add_hole(importer, saved, holder, key, value)
  local made = importer.npc and saved.id == importer.npc.identity and saved.made or nil
  importer.holes[#importer.holes + 1] = { table = holder, key = key, value = value, place = saved.place, made = made }
end

---@param hole table
---@param filling any
function references.fill(hole, filling)
  if hole.key == nil then
    rawset(hole.table, filling, hole.value)
  elseif rawget(hole.table, hole.key) == LEFT_ALONE then
    rawset(hole.table, hole.key, filling)
  end
end

---It may raise if the data is damaged.
---@param importer table
---@param root any
---@return any value journal.LEFT_ALONE for a hole
function references.import(importer, root)
  if type(root) ~= "table" then return root end
  local pending = {}
  local result = import_one(importer, root, pending)
  for _, source in ipairs(pending) do
    local copy = importer.loading.imported[source]
    for saved_key, saved in next, source do
      if saved_key ~= MARK then
        local key, value = import_one(importer, saved_key, pending), import_one(importer, saved, pending)
        if key == LEFT_ALONE then
          references.add_hole(importer, saved_key, copy, nil, value)
        else
          rawset(copy, key, value)
          if value == LEFT_ALONE then references.add_hole(importer, saved, copy, key) end
        end
      end
    end
  end
  return result
end

---@param importer table
---@param where table from `export_container`
---@return table|function|nil
function references.import_container(importer, where)
  local found = importer.loading.followed
  if found[where] == nil and where[MARK] == "game" and not importer.mod and not importer.loading.in_memory(where) then
    found[where] = follow(importer, where) or false
  end
  local container = not importer.mod and found[where] or references.import(importer, where)
  return container ~= LEFT_ALONE and (type(container) == "table" or type(container) == "function") and container or nil
end

---Fills the holes that are left.
---@param holes table[] an importer's
---@param filling? any
function references.give_up(holes, filling)
  for _, hole in ipairs(holes) do
    if hole.key ~= nil then references.fill(hole, filling) end
  end
end

return references
