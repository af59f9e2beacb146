-- Names a table or function of the game's by the way to it from a script's function, and follows such a way again.
local contents = require "prowl.world.save_contents"
local tree = require "prowl.behaviour.tree"

local ways = {}

ways.MARK = "\0reference" -- the key that holds a reference's kind
ways.MOST_SEARCHED = 200000 -- entries of the game's tables, in one save

local NONE = {}

-- No way into the game leads through these, so a forged save cannot hand them to a script.
local LIBRARIES = {}
for name in ("coroutine debug io jit math os package string table"):gmatch "%a+" do
  LIBRARIES[rawget(_G, name) or LIBRARIES] = true
end

local function is_scalar(value)
  local form = type(value)
  return form == "number" or form == "string" or form == "boolean" or form == "nil"
end

ways.is_scalar = is_scalar

-- What a table or function of the game's leads to. `true` stands for a metatable, and `false` for a function's globals.
local function steps_from(value, world)
  local metatable = type(value) == "table" and debug.getmetatable(value)
  if type(value) == "table" then
    local is_prowls = metatable
      and (
        metatable == getmetatable(world)
        or rawget(value, "world") == world and rawget(value, "identity")
        or tree.node(value)
      )
    if is_prowls or LIBRARIES[value] then return NONE end
    if not metatable then return value end
  elseif type(value) ~= "function" then
    return NONE
  end
  local steps = contents.copy(value)
  if metatable then steps[true] = metatable end
  if type(value) == "function" then steps[false] = contents.globals_of(value) end
  return steps
end

local function search_game(exporter)
  local saving, queue = exporter.saving, { exporter.body }
  exporter.has_searched = true
  for _, parent in ipairs(saving.searched[exporter.body] and NONE or queue) do
    for key, value in next, steps_from(parent, saving.world) do
      saving.search_left = saving.search_left - 1
      if saving.search_left < 0 then return end
      if is_scalar(key) and not is_scalar(value) and not saving.parents[value] and not LIBRARIES[value] then
        saving.parents[value], saving.keys[value], queue[#queue + 1] = parent, key, value
      end
    end
  end
  saving.searched[exporter.body] = true
end

---The keys that lead from a script's function to a value, last first.
---@param exporter table
---@param value any
---@return table? reference
function ways.way_to(exporter, value)
  local saving = exporter.saving
  if not saving.parents[value] and not exporter.has_searched then search_game(exporter) end
  if not saving.parents[value] then return nil end
  local way = { [ways.MARK] = "game" }
  while saving.parents[value] ~= true do
    way[#way + 1], value = saving.keys[value], saving.parents[value]
  end
  way.script = saving.keys[value]
  return way
end

---@param importer table
---@param way table
---@return any
function ways.follow(importer, way)
  local value = importer.loading.bodies[way.script]
  for i = #way, 1, -1 do
    value = rawget(steps_from(value, importer.loading.world), way[i])
  end
  return not LIBRARIES[value or NONE] and value or nil
end

return ways
