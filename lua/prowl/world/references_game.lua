-- Names a table or function of the game's by the way to it, from a script's function or an NPC's `data`, and follows
-- such a way again. The search goes only as far as it must, and only into the globals that its functions name.
local arguments = require "prowl.world.arguments"
local code = require "prowl.behaviour.script_code"
local contents = require "prowl.world.save_contents"
local native = require("prowl.core").sandbox
local swaps = require "prowl.behaviour.script_swaps"
local tree = require "prowl.behaviour.tree"

local ways = {}

ways.MARK = "\0reference" -- the key that holds a reference's kind

local MOST_READ = 64 -- functions whose names are looked up in one save. Past that it is quicker to try all globals.
local FEW_STEPS = 200 -- after which a search first makes sure that there is a way
local NONE = {}

-- No way into the game leads through these, so a forged save cannot hand them to a script.
local LIBRARIES = swaps.LIBRARIES

local CLOSED = { [arguments.npc_meta] = true, [arguments.world_meta] = true }
for library in next, LIBRARIES do
  CLOSED[library] = true
end

local function is_scalar(value)
  local form = type(value)
  return form == "number" or form == "string" or form == "boolean" or form == "nil"
end

ways.is_scalar = is_scalar

local function is_closed(value) return CLOSED[value] or CLOSED[getmetatable(value) or NONE] or tree.node(value) end

-- One step from a table or function of the game's. `true` stands for a metatable, and `false` for a function's globals.
local function step(value, key)
  if type(value) == "function" then return key == false and contents.globals_of(value) or contents.of(value)[key] end
  if type(value) ~= "table" or is_closed(value) then return nil end
  return key == true and debug.getmetatable(value) or rawget(value, key)
end

-- `parents` and `keys` say how each value was reached, and `queues` the values whose own steps are still to be tried.
local function search_of(saving)
  for name, module in next, saving.search and NONE or package.loaded do
    if type(name) == "string" and type(module) == "table" and (name .. "."):find "^prowl%." then
      CLOSED[module] = true
    end
  end
  saving.search = saving.search
    or { parents = {}, keys = {}, queues = {}, globals = {}, roots = {}, read = 0, steps = 0 }
  return saving.search
end

local function reach(search, queue, value, parent, key)
  if is_scalar(value) or LIBRARIES[value] then return end
  if search.globals[value] then
    search.globals[value], queue[#queue + 1] = false, value
  end
  if search.parents[value] then return end
  search.parents[value], search.keys[value], queue[#queue + 1] = parent, key, value
end

local function reach_globals(search, queue, body)
  local globals = contents.globals_of(body)
  if type(globals) ~= "table" then return end
  if not search.parents[globals] then
    search.parents[globals], search.keys[globals], search.globals[globals] = body, false, true
  end
  search.read = search.read + 1
  if search.read > MOST_READ or not search.globals[globals] then return reach(search, queue, globals) end
  for _, word in ipairs(code.words[body]) do
    reach(search, queue, rawget(globals, word), globals, word)
  end
end

local function expand(search, queue, parent)
  local is_code = type(parent) == "function"
  if is_code and code.sources[parent] == "=[C]" then return end
  if not is_code and (type(parent) ~= "table" or is_closed(parent)) then return end
  local entries = contents.of(parent)
  for _, key in ipairs(native.inner_keys(entries) or NONE) do
    reach(search, queue, rawget(entries, key), parent, key)
  end
  if is_code then return reach_globals(search, queue, parent) end
  reach(search, queue, debug.getmetatable(parent), parent, true)
end

---Makes a script's function a start for ways.
---@param saving table with the function's number in `bodies`
---@param body function
---@param around table[] what script_surroundings.lua finds that it leads to
function ways.add_script(saving, body, around)
  local search, queue = search_of(saving), { body, at = 0 }
  search.parents[body], search.keys[body], search.queues[#search.queues + 1] =
    true, { script = saving.bodies[body] }, queue
  search.roots[#search.roots + 1] = body
  reach_globals(search, queue, body)
  for _, each in ipairs(around) do
    local keys = search.parents[each.container] and native.inner_keys(each.entries)
    for _, key in ipairs(keys or NONE) do
      reach(search, queue, each.entries[key], each.container, key)
    end
  end
end

local function add_data(search, world)
  local queue = { at = 0 }
  search.has_data = true
  for npc in world:each() do
    if not is_scalar(npc.data) then
      search.roots[#search.roots + 1] = npc.data
      reach(search, queue, npc.data, true, { npc = npc.identity })
    end
  end
  table.insert(search.queues, 1, queue)
end

---The keys that lead to a value, last first, if a search has come across it.
---@param saving table
---@param value any
---@return table? reference
function ways.known_way_to(saving, value)
  local search = search_of(saving)
  if not search.parents[value] then return nil end
  local way = { [ways.MARK] = "game" }
  while search.parents[value] ~= true do
    way[#way + 1], value = search.keys[value], search.parents[value]
  end
  way.script, way.npc = search.keys[value].script, search.keys[value].npc
  return way
end

-- Whether the next step of a queue is into a long list.
local function is_large(queue)
  local parent = queue[queue.at + 1]
  return type(parent) == "table" and rawget(parent, FEW_STEPS) ~= nil
end

---The same, after searching as far as need be.
---@param exporter table
---@param value any
---@return table? reference
function ways.way_to(exporter, value)
  local search = search_of(exporter.saving)
  local parents, queues = search.parents, search.queues
  if not (parents[value] or search.has_data) then add_data(search, exporter.saving.world) end
  while queues[1] and not parents[value] do
    search.steps = search.steps + 1
    if search.steps > FEW_STEPS or is_large(queues[#queues]) then
      search.reaches = search.reaches or native.reach(CLOSED)
      if not search.reaches(search.roots, value) then return nil end
    end
    local queue = queues[#queues]
    queue.at = queue.at + 1
    if queue[queue.at] == nil then queues[#queues] = nil end
    expand(search, queue, queue[queue.at])
  end
  return ways.known_way_to(exporter.saving, value)
end

---@param importer table
---@param way table
---@return any
function ways.follow(importer, way)
  local loading = importer.loading
  local npc = way.npc ~= nil and loading.world.by_id[way.npc]
  local value = npc and npc.data or loading.bodies[way.script or NONE]
  for i = #way, 1, -1 do
    value = step(value, way[i])
  end
  return not (is_scalar(value) or LIBRARIES[value]) and value or nil
end

return ways
