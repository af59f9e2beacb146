-- The functions that a script has made and given away: to `world:on`, or to a table or variable near it. They are among
-- what it has `made`, and a restore puts each back where it was. One that is further away is in the game's keeping.
local code = require "prowl.behaviour.script_code"
local contents = require "prowl.world.save_contents"
local sites = require "prowl.behaviour.script_site"
local ways = require "prowl.world.references_game"

local listeners = {}

local NONE, MARK = {}, {}

-- The id of the NPC whose script gave each. A restore in place finds the old one there, and replaces it.
local owners = setmetatable({}, { __mode = "k" })

---@param task table
---@param saving table
---@return table[]? list for each, its position in `made`, and its `event` or else its `container` and `key`
function listeners.save(task, saving)
  local made, list = task.turns.site.made, {}
  for position, object in ipairs(made) do
    for _, event in ipairs(task.turns.handlers and task.turns.handlers[object] or NONE) do
      list[#list + 1], owners[object] = { made = position, event = event }, saving.npc.identity
    end
    for _, container in ipairs(task.turns.site.homes or NONE) do
      for key, value in next, contents.of(container) do
        local where = rawequal(value, object) and ways.is_scalar(key) and saving.exports[container]
        if where and type(where[ways.MARK]) == "string" then
          list[#list + 1], owners[object] = { made = position, container = where, key = key }, saving.npc.identity
        end
      end
    end
  end
  return list[1] and list
end

local function find_old(list, new, npc)
  for key, old in next, list do
    local is_alike = type(old) == "function" and owners[old] == npc.identity and not rawequal(old, new)
    if is_alike and code.place_of(old) == code.place_of(new) then return key end
  end
end

---@param list table[] from `save`, with each container found again
---@param npc prowl.Npc
---@param made table what the replay made
function listeners.put_back(list, npc, made)
  local world = npc.world
  for _, each in ipairs(list) do
    local new, key = made[each.made], each.key
    local container = each.event and world.handlers[each.event] or each.container or NONE
    local old = type(new) == "function" and type(container) == "table" and find_old(container, new, npc)
    if new and each.event and not npc.mod then
      if old then world:off(each.event, container[old]) end
      world:on(each.event, new)
    elseif new and each.container then
      local is_taken = type(key) == "number" and type(container) == "table" and rawget(container, key) ~= nil
      contents.put(container, is_taken and (old or #container + 1) or key, new)
    end
  end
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
