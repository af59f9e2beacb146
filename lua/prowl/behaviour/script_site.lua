-- A script's *site* is where it waits, with all that only running it can make: its frames, and the functions,
-- coroutines and behaviours with functions that it has `made` and can still reach. The rest is values that can be set.
local behaviours = require "prowl.world.save_behaviours"
local contents = require "prowl.world.save_contents"
local journal = require "prowl.behaviour.script_journal"
local loops = require "prowl.mod.loops"
local native = require("prowl.core").sandbox
local tree = require "prowl.behaviour.tree"

local sites = {}

local MOST_MADE = 500 -- past that they cannot be saved; a behaviour counts as one for every ten parts
local LEFT_ALONE, unwatched, NONE = journal.LEFT_ALONE, journal.unwatched, {}

local function rest_of_loop(state, key)
  local walk = loops.rest_of(state, key)
  journal.private[walk] = true
  return walk
end

-- A loop over one of these is read as a list of the keys that are left. A replay has the second in place of the first.
local LOOPS = { [next] = rest_of_loop, [loops.next] = rest_of_loop }

---The tables that scripts have made to be metatables.
sites.classes = setmetatable({}, { __mode = "k" })

local find_made
sites.noting, find_made = native.finder(unwatched, sites.classes)

-- LuaJIT's compiled code leaves rubbish in locals that it will not read again, which would get into saves.
local jit, interpreted = package.loaded.jit, setmetatable({}, { __mode = "k" })

-- Some builds of LuaJIT keep a slot after a function that is about to be called. `native.locals` is told so.
if jit then
  local thread = coroutine.create(function() return (type(coroutine.yield())) end)
  coroutine.resume(thread)
  unwatched[1] = debug.getlocal(thread, 1, 2) and true
end

---@class prowl.Site
---@field functions function[] those under way
---@field made table from the oldest. It also has each one's position, under that one
---@field homes? table the containers near it, if any has something that it made
---@field count integer of its locals
---@field names? integer and `lines` and `spans`: hashes by which a replay knows it
---@field lines? integer
---@field spans? integer
---@field place? integer a hash by which a loop is known; nil if equal sites may differ in more than their values
---@field hidden? integer how many of its frames have a `...` that Lua 5.1 hides
---@field unseen? integer how many of those, from the innermost, are of calls that the last turn made
---@field shows_arguments? boolean whether any of its values is of `...`

---That of a script which has not started.
---@type prowl.Site
sites.START = { functions = NONE, made = NONE, count = 0 }

---@param thread thread
---@param values table to fill
---@return table values
---@return integer count
function sites.locals(thread, values) return values, (native.locals(thread, LOOPS, LEFT_ALONE, unwatched, values)) end

---The locals of a coroutine, or the upvalues of a function, that a script made.
---@param object thread|function|table
---@param body? function the script's, whose own upvalues are left alone
---@return table
function sites.values_of(object, body)
  local values = type(object) == "function" and contents.of(object) or {}
  if type(object) == "thread" then
    values.names = select(2, native.locals(object, LOOPS, LEFT_ALONE, unwatched, values))
    return values
  end
  for index = 1, body and 255 or 0 do
    local name, value = debug.getupvalue(body --[[@as function]], index)
    if not name then break end
    if type(value) == "table" and rawequal(values[name], value) then values[name] = LEFT_ALONE end
  end
  return values
end

---@param thread thread
---@param values table
function sites.set_locals(thread, values) native.set_locals(thread, LOOPS, LEFT_ALONE, unwatched, values) end

local function mix(hash, number) return hash and number and (hash * 31 + number % 4294967296) % 4294967296 end

-- Adds the functions of a behaviour to a set, and gives a hash of its options.
local function add_functions(node, set)
  local hash = behaviours.summary(node).options
  for _, value in next, node do
    if type(value) == "function" then set[value] = value end
  end
  for _, child in ipairs(node) do
    hash = mix(hash % 4294967296, add_functions(child, set))
  end
  return hash
end

-- Adds what the objects that were found lead to, and makes them all part of the site's place.
local function add_made(site, found, earlier, body)
  local made, places, count = {}, {}, 0
  for _, object in ipairs(found) do
    local values, node = {}, tree.node(object)
    local is_data = node and behaviours.summary(node).description
    made[#made + 1], count = not is_data and object or nil, count + (is_data and 0 or node and node.size / 10 or 1)
    if count > MOST_MADE then return end
    if type(object) == "thread" then
      local _, _, _, _, place, _, hidden = native.locals(object, LOOPS, LEFT_ALONE, unwatched, values, site.functions)
      places[object] = hidden == 0 and place
      find_made(found, earlier, site.functions)
    elseif node then
      places[object] = is_data or add_functions(node, values)
    else
      values, places[object] = sites.values_of(object, body), sites.line_of(object)
    end
    find_made(found, earlier, values)
  end
  table.sort(made, function(a, b) return found[a] < found[b] end)
  for i, object in ipairs(made) do
    made[object], site.place = i, mix(site.place, places[object])
  end
  for _, code in ipairs(made[1] and site.functions or NONE) do
    site.place = mix(site.place, made[code] or 0)
  end
  site.made = made
end

---@param object thread|function
---@return integer line where a function begins, or 0
function sites.line_of(object) return type(object) == "function" and debug.getinfo(object, "S").linedefined or 0 end

-- Adds what the script has put in the tables and variables of which the turn has snapshots.
local function find_homes(turn, made, earlier)
  local snapshots, homes = turn.snapshots, nil
  for i = 1, #snapshots, 2 do
    local container = turn.held[math.abs(snapshots[i])]
    if
      type(container) ~= "thread"
      and not earlier[container]
      and find_made(made, earlier, contents.of(container), true)
    then
      homes = homes or {}
      homes[#homes + 1] = container
    end
  end
  return homes
end

local spare = {}

---Reads the site at which a turn has ended. Call it within the `noting` of that turn.
---@param task table
---@param turn table
---@param node? table for which it now waits
---@return prowl.Site
function sites.read(task, turn, node)
  local earlier = turn.log.site.made
  local functions, values, made = {}, spare.values or {}, spare.made or {}
  spare.values, spare.made = nil, nil
  local count, names, lines, spans, place, shows_arguments, hidden, unseen =
    native.locals(task.thread, LOOPS, LEFT_ALONE, unwatched, values, functions)
  -- stylua: ignore
  local site = {
    functions = functions, made = NONE, count = count, names = names, lines = lines, spans = spans, place = place,
    shows_arguments = shows_arguments,
  }
  if hidden > 0 then
    site.hidden, site.unseen = hidden, unseen
  end
  site.homes, values.handlers = find_homes(turn, made, earlier), turn.log.handlers
  find_made(made, earlier, functions)
  if node then add_functions(node, values) end
  find_made(made, earlier, values)
  if made[1] then add_made(site, made, earlier, task.node.body) end
  for i = 1, jit and #functions or 0 do
    if not interpreted[functions[i]] then jit.off(functions[i]) end
    interpreted[functions[i]] = true
  end
  for key in next, values do
    values[key] = nil
  end
  spare.values, spare.made = values, not made[1] and made or nil
  return site
end

return sites
