-- Argument checks for the parts of Prowl that are written in Lua, worded as the native ones are.
-- `name` is the public function's full name. Each check raises at the line that called the function that calls it,
-- or `depth` calls further up.
local check = {}

---@param name string
---@param message string
---@param depth? integer
function check.fail(name, message, depth) error(name .. ": " .. message, 3 + (depth or 0)) end

---@param value any
---@return string
local function describe(value)
  if value ~= value then return "NaN" end
  if type(value) == "number" then return ("%.14g"):format(value) end
  if type(value) == "string" then return ('the string "%s"'):format(value:sub(1, 40)) end
  return type(value)
end

---@param name string
---@param argument string
---@param value any
---@param holds any whether the value is acceptable
---@param wanted string such as "a positive number"
---@param depth? integer
function check.that(name, argument, value, holds, wanted, depth)
  if holds then return end
  check.fail(name, ("'%s' must be %s, got %s"):format(argument, wanted, describe(value)), 1 + (depth or 0))
end

---Checks an optional table for unknown keys.
---@generic T: table
---@param name string
---@param options T?
---@param keys string[]
---@param depth? integer
---@return T options the table, or an empty one
function check.options(name, options, keys, depth)
  if options == nil then return {} end
  depth = 1 + (depth or 0)
  check.that(name, "options", options, type(options) == "table", "a table of options", depth)
  for key in pairs(options) do
    local known = false
    for i = 1, #keys do
      known = known or keys[i] == key
    end
    if not known then
      check.fail(name, ("unknown option '%s'; use \"%s\""):format(tostring(key), table.concat(keys, '", "')), depth)
    end
  end
  return options
end

---@param name string
---@param ... any the arguments past the last
function check.no_surplus(name, ...)
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    if value ~= nil then check.fail(name, ("surplus argument (%s); remove it"):format(describe(value)), 1) end
  end
end

---Calls a native function on the user's behalf, so that its complaint names `name` and the user's line.
---Assign its results before returning them: a tail call would lose that line.
---@param name string
---@param native function
---@param ... any
---@return any, any, any, any
function check.call(name, native, ...)
  local ok, first, second, third, fourth = pcall(native, ...)
  if ok then return first, second, third, fourth end
  if type(first) ~= "string" then error(first, 0) end
  local complaint = first:match "^[%a_]+[.:][%a_.]+: (.*)$"
  if not complaint then error(first, 0) end
  error(name .. ": " .. complaint, 3)
end

return check
