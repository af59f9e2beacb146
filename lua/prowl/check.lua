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

-- The letters to add, drop, change or swap to turn one word into the other.
---@param a string
---@param b string
---@return integer
local function edits_between(a, b)
  local rows = {}
  for i = 0, #a do
    rows[i] = { [0] = i }
    for j = 1, #b do
      local least = j
      if i > 0 then
        local change = a:byte(i) == b:byte(j) and 0 or 1
        least = math.min(rows[i - 1][j] + 1, rows[i][j - 1] + 1, rows[i - 1][j - 1] + change)
      end
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        least = math.min(least, rows[i - 2][j - 2] + 1)
      end
      rows[i][j] = least
    end
  end
  return rows[#a][#b]
end

---Raises for an option that is none of `keys`, and names the one that was probably meant.
---@param name string
---@param key any
---@param keys string[]
---@param depth? integer
function check.unknown(name, key, keys, depth)
  local typed = tostring(key):sub(1, 40)
  local meant, least = nil, #typed > 5 and 3 or 2
  for _, known in ipairs(keys) do
    local edits = edits_between(typed:lower(), known)
    if edits < least then
      meant, least = known, edits
    end
  end
  local guess = meant and (" (did you mean '%s'?)"):format(meant) or ""
  check.fail(
    name,
    ("unknown option '%s'%s; use \"%s\""):format(typed, guess, table.concat(keys, '", "')),
    1 + (depth or 0)
  )
end

---A type of value: its description in messages, and a reader that gives the value to keep, or nil and perhaps a remedy.
---@alias prowl.OptionType { [1]: string, [2]: fun(value: any): any, string? }

---@param wanted string
---@param holds fun(value: any): any
---@return prowl.OptionType
function check.type(wanted, holds)
  return {
    wanted,
    function(value)
      if holds(value) then return value end
    end,
  }
end

---@param wanted string
---@param least number
---@param most number
---@param is_whole? boolean
---@return prowl.OptionType
function check.numbers(wanted, least, most, is_whole)
  return {
    wanted,
    function(value)
      if not (type(value) == "number" and value >= least and value <= most) then return nil end
      if not is_whole then return value end
      return value % 1 == 0 and math.floor(value) or nil
    end,
  }
end

local function of_lua_type(wanted, lua_type)
  return check.type(wanted, function(value) return type(value) == lua_type end)
end

local function in_radians(wanted, least, is_degrees)
  local read = check.numbers(wanted, least, 1e6)[2]
  return {
    wanted,
    function(value)
      if not (read(value) and is_degrees(value)) then return read(value) end
      return nil, ("for degrees write math.rad(%.14g)"):format(value)
    end,
  }
end

---@type table<string, prowl.OptionType>
check.types = {
  any = { "given", function(value) return value end },
  flag = of_lua_type("a boolean", "boolean"),
  text = of_lua_type("a string", "string"),
  table = of_lua_type("a table", "table"),
  ["function"] = of_lua_type("a function", "function"),
  number = check.numbers("a number", -1e15, 1e15),
  whole = check.numbers("a whole number", -1e15, 1e15, true),
  count = check.numbers("a whole number from 1", 1, 1e15, true),
  length = check.numbers("a positive number", 1e-15, 1e15),
  distance = check.numbers("a finite number, zero or more", 0, 1e15),
  range = check.numbers("a number, zero or more", 0, math.huge),
  seconds = check.numbers("a number of seconds, zero or more", 0, math.huge),
  share = check.numbers("a number from 0 to 1", 0, 1),
  -- A heading may have wound past a full turn, but hardly to a round number.
  angle = in_radians(
    "an angle in radians",
    -1e6,
    function(angle) return math.abs(angle) >= 10 and angle % 2.5 == 0 end
  ),
  cone = in_radians("a positive angle in radians", 1e-15, function(angle) return angle >= 10 end),
}

local function choice_of(text)
  local words, is_word = {}, {}
  for word in text:gmatch "[^|]+" do
    words[#words + 1], is_word[word] = '"' .. word .. '"', true
  end
  local wanted = table.concat(words, ", ", 1, #words - 1) .. " or " .. words[#words]
  return check.type(wanted, function(value) return is_word[value] end)
end

---Checks one argument, and gives what its type's reader makes of it.
---@param name string
---@param argument string
---@param value any
---@param kind string|prowl.OptionType a name in check.types, or a type
---@param depth? integer
---@return any
function check.value(name, argument, value, kind, depth)
  kind = check.types[kind] or kind
  local result, remedy = kind[2](value)
  if result ~= nil then return result end
  local complaint = ("'%s' must be %s, got %s"):format(argument, kind[1], describe(value))
  check.fail(name, remedy and complaint .. "; " .. remedy or complaint, 1 + (depth or 0))
end

---@class prowl.Schema
---@field keys string[]
---@field types table<string, prowl.OptionType>
---@field required table<string, boolean>
---@field prefix string
---@field remedies? table<string, string> for options that belong elsewhere

---Describes a table of options, as in "points:route! wait:seconds order:loop|random". A ! marks one that must be given.
---@param text string
---@param types? table<string, prowl.OptionType> besides check.types
---@param prefix? string starts the options' names in messages, such as "sight."
---@return prowl.Schema
function check.schema(text, types, prefix)
  local schema = { keys = {}, types = {}, required = {}, prefix = prefix or "" }
  for key, kind, mark in text:gmatch "([%w_]+):([%w_|]+)(!?)" do
    schema.keys[#schema.keys + 1], schema.required[key] = key, mark == "!"
    schema.types[key] = kind:find "|" and choice_of(kind) or types and types[kind] or assert(check.types[kind], kind)
  end
  return schema
end

local NO_OPTIONS = {}

---Reads a table of options, which may be left out, into a table of its own.
---@param name string
---@param given any
---@param schema prowl.Schema
---@param depth? integer
---@param into? table filled instead of a new table, for a function that must make no garbage
---@return table options
function check.read(name, given, schema, depth, into)
  depth, into = 1 + (depth or 0), into or {}
  if given == nil then given = NO_OPTIONS end
  check.that(name, "options", given, type(given) == "table", "a table of options", depth)
  for key in pairs(given) do
    local remedy = not schema.types[key] and schema.remedies and schema.remedies[key]
    if remedy then check.fail(name, ("unknown option '%s'; %s"):format(key, remedy), depth) end
    if not schema.types[key] then check.unknown(name, key, schema.keys, depth) end
  end
  for _, key in ipairs(schema.keys) do
    local value = given[key]
    if value ~= nil or schema.required[key] then
      value = check.value(name, schema.prefix .. key, value, schema.types[key], depth)
    end
    into[key] = value
  end
  return into
end

---@param name string
---@param ... any the arguments past the last
function check.no_surplus(name, ...)
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    if value ~= nil then check.fail(name, ("surplus argument (%s); remove it"):format(describe(value)), 1) end
  end
end

---Raises a native function's complaint as that of `name`. Any other error is raised as it is.
---@param name string
---@param problem any
---@param depth? integer
function check.relay(name, problem, depth)
  local complaint = type(problem) == "string" and problem:match "^[%a_]+[.:][%a_.]+: (.*)$"
  if not complaint then error(problem, 0) end
  check.fail(name, complaint, 1 + (depth or 0))
end

---Calls a native function on the user's behalf, so that its complaint names `name` and the user's line.
---Assign its results before returning them: a tail call would lose that line.
---@param name string
---@param native function
---@param ... any
---@return any, any, any, any
function check.call(name, native, ...)
  local ok, first, second, third, fourth = pcall(native, ...)
  if not ok then check.relay(name, first, 1) end
  return first, second, third, fourth
end

return check
