-- The functions that a script has made and given away: to `world:on`, or to a table or variable near it. They are among
-- what it has `made`, and a restore puts each back where it was. One that is further away is in the game's keeping.
local code = require "prowl.behaviour.script_code"
local contents = require "prowl.world.save_contents"
local sites = require "prowl.behaviour.script_site"
local tree = require "prowl.behaviour.tree"
local ways = require "prowl.world.references_game"

local listeners = {}

local NONE, MARK = {}, {}

-- The id of the NPC whose script gave each. A restore in place finds the old one there, and replaces it.
local owners = setmetatable({}, { __mode = "k" })
-- For each stand-in, the `place` of what it stands for, and that function as `real` once there is one.
local stand_ins = setmetatable({}, { __mode = "k" })

local function list_bodies(node, list)
  list[#list + 1] = node and node.body
  for _, child in ipairs(node or NONE) do
    list_bodies(child, list)
  end
  return list
end

-- Lists one apart from the NPC's record, with the NPC and the script from whose function its way starts.
local function announce(saving, each)
  local way = each.container
  local entry = { id = saving.npc.identity, event = each.event, way = way, key = each.key, place = each.place }
  local root = way and saving.body_npcs[way.script or NONE]
  for i, body in ipairs(root and list_bodies(tree.node(root.behaviour), {}) or NONE) do
    if saving.bodies[body] == way.script then
      entry.root, entry.body = root.identity, i
    end
  end
  saving.listeners[#saving.listeners + 1] = entry
end

---@param task table
---@param saving table
---@return table[]? list for each, its position in `made`, its `place`, and its `event` or its `container` and `key`
function listeners.save(task, saving)
  local made, list = task.turns.site.made, {}
  for position, object in ipairs(made) do
    for _, event in ipairs(task.turns.handlers and task.turns.handlers[object] or NONE) do
      list[#list + 1] = { made = position, event = event }
    end
    for _, container in ipairs(task.turns.site.homes or NONE) do
      for key, value in next, contents.of(container) do
        local where = rawequal(value, object) and ways.is_scalar(key) and saving.exports[container]
        if where and type(where[ways.MARK]) == "string" then
          list[#list + 1] = { made = position, container = where, key = key }
        end
      end
    end
  end
  for _, each in ipairs(list) do
    local object = made[each.made]
    owners[object], each.place = saving.npc.identity, type(object) == "function" and code.place_of(object) or nil
    if each.place and not task.mod and (each.event or each.container[ways.MARK] == "game") then
      announce(saving, each)
    end
  end
  return list[1] and list
end

-- Gives the key and the function of an NPC's that a new one from the same place is to replace.
local function find_old(container, id, place, kept)
  for key, old in next, container and contents.of(container) or NONE do
    local is_own = type(old) == "function" and owners[old] == id and not kept[old]
    if is_own and (stand_ins[old] and stand_ins[old].place or code.place_of(old)) == place then return key, old end
  end
end

local function put(npc, each, new, kept)
  local world, key = npc.world, each.key
  local container = each.event and world.handlers[each.event] or each.container
  local old_key, old = find_old(container, npc.identity, each.place, kept)
  if stand_ins[old] then stand_ins[old].real = new end
  if each.event and not npc.mod then
    if old then world:off(each.event, old) end
    world:on(each.event, new)
  elseif each.container then
    local is_taken = type(key) == "number" and type(container) == "table" and rawget(container, key) ~= nil
    contents.put(container, is_taken and (old_key or #container + 1) or key, new)
  end
end

---@param list table[] from `save`, with each container found again
---@param npc prowl.Npc
---@param made table what the replay made
function listeners.put_back(list, npc, made)
  for _, each in ipairs(list) do
    local new = made[each.made]
    each.place = each.place or type(new) == "function" and code.place_of(new)
    if new then put(npc, each, new, NONE) end
  end
end

local function add_stand_in(loading, entry, unpack)
  local world, about = loading.world, { place = entry.place, event = entry.event, key = entry.key }
  local npc, root = world.by_id[entry.id], entry.root and world.by_id[entry.root]
  if root then loading.bodies[entry.way.script] = list_bodies(tree.node(root.behaviour), {})[entry.body] end
  about.container = entry.way and ways.follow({ loading = loading }, entry.way)
  local function stand_in(...)
    if not about.real then unpack(npc) end
    if about.real then return about.real(...) end
  end
  owners[stand_in], stand_ins[stand_in], loading.stand_ins[stand_in] = npc.identity, about, about
  put(npc, about, stand_in, loading.stand_ins)
end

---Puts a stand-in for each of a save's listeners, as their scripts are not replayed until the game has had the time to
---put its own state back. A call to one replays its script there and then, and is passed on.
---@param loading table
---@param list table[]
---@param unpack fun(npc: prowl.Npc)
function listeners.stand_in(loading, list, unpack)
  loading.stand_ins = {}
  for _, entry in ipairs(list) do
    pcall(add_stand_in, loading, entry, unpack) -- a damaged one is left to its script
  end
end

---Takes away the stand-ins that are left, whose scripts have had to start again.
---@param loading table
function listeners.withdraw(loading)
  for stand_in, about in next, loading.stand_ins do
    local container = not about.real and about.container ---@type any
    if about.event then loading.world:off(about.event, stand_in) end
    for key, value in next, container and contents.copy(container) or NONE do
      local is_in_list = type(container) == "table" and type(key) == "number" and key % 1 == 0 and key >= 1
      if rawequal(value, stand_in) and is_in_list and key <= #container then
        table.remove(container, key)
      elseif rawequal(value, stand_in) then
        contents.put(container, key, nil)
      end
    end
    about.real = about.real or function() end
  end
  loading.stand_ins = nil
end

local function shares_variable(value, task, npc)
  for index = 1, 255 do
    local name, held = debug.getupvalue(value, index)
    if not name then return false end
    debug.setupvalue(value, index, MARK)
    local locals = sites.locals(task.thread, {})
    debug.setupvalue(value, index, held)
    for _, each in next, rawequal(held, npc) and NONE or locals do
      if rawequal(each, MARK) then return true end
    end
  end
end

---Whether undoing a replay has taken from the game a function that uses the script's variables, and was not saved.
---@param task table
---@param npc prowl.Npc
---@param log prowl.Undo
---@param taken any[] the new values that the game's tables had
---@return boolean
function listeners.has_lost(task, npc, log, taken)
  for _, value in ipairs(taken) do
    local is_unsaved = type(value) == "function" and not task.turns.site.made[value]
    if is_unsaved and shares_variable(value, task, npc) then return true end
    for _, inner in next, type(value) == "table" and value or NONE do
      if log.known[inner] == "new" and not taken[inner] then
        taken[#taken + 1], taken[inner] = inner, true
      end
    end
  end
  return false
end

return listeners
