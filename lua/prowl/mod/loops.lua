-- Loops over a table that can be saved half way. Their state is a *walk*: the table, a list of keys, and a position.
local charge = require("prowl.core").sandbox.charge

local loops = {}

local next, jit = next, package.loaded.jit
local IS_WALK = "\0walk"

if jit then jit.off(true, true) end -- compiled loops skip the hook

local function step(walk)
  while true do
    walk.at = walk.at + 1
    local key = walk[walk.at]
    if key == nil then return nil end
    if rawget(walk.source, key) ~= nil then return key, walk.source[key] end
  end
end

---Numbers in order, then strings, then other keys. So a loop goes the same way on every Lua, and after a restore.
---@param source table
---@return function step, table walk, false
function loops.pairs(source)
  local walk, words, others = { source = source, at = 0 }, {}, {}
  for key in next, source do
    local list = type(key) == "number" and walk or type(key) == "string" and words or others
    list[#list + 1] = key
  end
  charge(8 * (#walk + #words))
  table.sort(walk)
  table.sort(words)
  for _, list in ipairs { words, others } do
    for i = 1, #list do
      walk[#walk + 1] = list[i]
    end
  end
  return step, walk, false
end

---Lua's `next`, which also goes on with what `rest_of` gave.
---@param state table
---@param key? any
---@return any key, any value
function loops.next(state, key)
  if type(state) == "table" and rawget(state, IS_WALK) then return step(state) end
  return next(state, key)
end

local function list_rest(walk, state, key)
  if not rawget(state, IS_WALK) then
    for later in next, state, key do
      walk[#walk + 1] = later
    end
    return
  end
  walk.source = state.source
  for at = state.at + 1, #state do
    if rawget(state.source, state[at]) ~= nil then walk[#walk + 1] = state[at] end
  end
end

---What a loop over `next` has yet to visit. No other table need have the same order, not even a copy.
---@param state table
---@param key any
---@return table walk
function loops.rest_of(state, key)
  local walk = { source = state, at = 0, [IS_WALK] = true }
  pcall(list_rest, walk, state, key) -- which raises if the table has lost the key
  return walk
end

return loops
