-- Checks of the names and values that squads keep. Each raises at the line that called the method.
local check = require "prowl.check"
local plain = require "prowl.world.plain"

local values = {}

local LONGEST_NAME, MOST_BYTES_FROM_A_MOD = 64, 1024

---@type table<string, prowl.OptionType>
values.types = {
  name = check.type(
    "a name of 1 to " .. LONGEST_NAME .. " bytes",
    function(value) return type(value) == "string" and #value > 0 and #value <= LONGEST_NAME end
  ),
  limit = check.numbers("a whole number, zero or more", 0, 1e15, true),
  id = check.type(
    "a string or a whole number",
    function(value) return type(value) == "string" or type(value) == "number" and value % 1 == 0 end
  ),
}

---@param caller string
---@param argument string
---@param value any
---@return string
function values.name(caller, argument, value) return (check.value(caller, argument, value, values.types.name, 1)) end

---A copy of a value that is to be kept.
---@param caller string
---@param value any
---@param is_mods any whether a mod gave it
---@return any
function values.keep(caller, value, is_mods)
  local copy, problem = plain.copy(value)
  if problem then check.fail(caller, "'value' must be plain data, but " .. problem, 1) end
  local bytes = is_mods and (type(copy) == "table" and plain.encode(copy) or copy)
  if type(bytes) == "string" and #bytes > MOST_BYTES_FROM_A_MOD then
    check.fail(caller, ("a mod's 'value' may have at most %d bytes"):format(MOST_BYTES_FROM_A_MOD), 1)
  end
  return copy
end

---@param map table
---@return integer
function values.count(map)
  local count = 0
  for _ in next, map do
    count = count + 1
  end
  return count
end

---Checks an optional list that a method is to fill, and empties it.
---@param caller string
---@param list any
---@return table
function values.list(caller, list)
  check.that(caller, "list", list, list == nil or type(list) == "table", "a table to fill", 1)
  list = list or {}
  for i in ipairs(list) do
    list[i] = nil
  end
  return list
end

return values
