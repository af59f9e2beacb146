-- The standard library as a mod sees it. Whatever could work for long where the meter cannot see is rewritten here
-- or charged for first. A mod gets copies of these tables, never the tables themselves.
local loops = require "prowl.mod.loops"
local native = require("prowl.core").sandbox

local find, charge, rep, sub, concat = native.find, native.charge, string.rep, string.sub, table.concat
local unpack, jit = rawget(table, "unpack") or rawget(_G, "unpack"), package.loaded.jit
local MOST_RESULTS = 4000

if jit then jit.off(true, true) end -- compiled loops skip the hook

local strings = { find = find }
for _, name in ipairs { "byte", "char", "format", "len", "lower", "reverse", "sub", "upper" } do
  strings[name] = string[name]
end

function strings.rep(text, count, separator)
  text, separator = sub(text, 1), sub(separator or "", 1)
  if #text + #separator == 0 or count < 1 then return "" end
  charge(count / 64)
  if separator == "" then return rep(text, count) end
  return rep(text .. separator, count - 1) .. text
end

local function captures(text, first, last, ...)
  if not first then return nil end
  if select("#", ...) == 0 then return sub(text, first, last) end
  return ...
end

function strings.match(text, pattern, from) return captures(text, find(text, pattern, from)) end

-- Gives a function that finds each match in turn. An empty match just after another does not count.
local function matches(text, pattern, from)
  local previous
  local function accept(first, last, ...)
    if first and last == previous then return accept(find(text, pattern, first + 1)) end
    if first then
      from, previous = last + 1, last
    end
    return first, last, ...
  end
  return function() return accept(find(text, pattern, from)) end
end

function strings.gmatch(text, pattern, from)
  local next_match = matches(text, sub(pattern, 1, 1) == "^" and "%" .. pattern or pattern, from)
  return function() return captures(text, next_match()) end
end

local function expand(template, whole, ...)
  local parts, from = {}, 1
  while true do
    local at = find(template, "%", from, true)
    parts[#parts + 1] = sub(template, from, at and at - 1)
    if not at then return concat(parts) end
    local code = sub(template, at + 1, at + 1)
    local index = find("123456789", code, 1, true)
    local part = code == "%" and code or code == "0" and whole or code ~= "" and index and select(index, ...)
    parts[#parts + 1] = part or error("invalid use of '%' in replacement string", 0)
    from = at + 2
  end
end

local function replace(text, replacement, first, last, ...)
  if not first then return nil end
  local whole = sub(text, first, last)
  local value
  if type(replacement) == "table" then
    value = replacement[captures(text, first, last, ...)]
  elseif type(replacement) == "function" then
    value = replacement(captures(text, first, last, ...))
  else
    value = expand(replacement, whole, captures(text, first, last, ...))
  end
  return first, last, value or whole
end

function strings.gsub(text, pattern, replacement, most)
  local parts, count, from, next_match = {}, 0, 1, matches(text, pattern, 1)
  most = math.min(most or math.huge, sub(pattern, 1, 1) == "^" and 1 or math.huge)
  while count < most do
    local first, last, value = replace(text, replacement, next_match())
    if not first then break end
    parts[#parts + 1] = sub(text, from, first - 1)
    parts[#parts + 1] = value
    count, from = count + 1, last + 1
  end
  return concat(parts) .. sub(text, from), count
end

local tables = {}

local function check_position(position, last)
  if not (position >= 1 and position <= last and position % 1 == 0) then error("position out of bounds", 0) end
end

function tables.insert(list, ...)
  local last = #list + 1
  local position, value = ...
  if select("#", ...) == 1 then
    position, value = last, position
  end
  check_position(position, last)
  for i = last, position + 1, -1 do
    list[i] = list[i - 1]
  end
  list[position] = value
end

function tables.remove(list, position)
  local last = #list
  if position == last + 1 or last == 0 and (position or 0) == 0 then return nil end
  position = position or last
  check_position(position, last)
  local value = list[position]
  for i = position, last do
    list[i] = list[i + 1]
  end
  return value
end

function tables.concat(list, separator, first, last)
  charge((last or #list) - (first or 1))
  return concat(list, separator or "", first or 1, last or #list)
end

function tables.unpack(list, first, last)
  first, last = first or 1, last or #list
  local few = last + 0.0 - first < MOST_RESULTS and math.abs(first + 0.0) < 1e9 and math.abs(last + 0.0) < 1e9
  if not few then error("too many results to unpack", 0) end
  return unpack(list, first, last)
end

local function ascending(a, b) return a < b end

-- A merge sort, so equal items keep their order on every Lua.
local function sort(list, first, last, before, spare)
  if first >= last then return end
  local middle = math.floor((first + last) / 2)
  sort(list, first, middle, before, spare)
  sort(list, middle + 1, last, before, spare)
  for i = first, middle do
    spare[i - first + 1] = list[i]
  end
  local left, right = 1, middle + 1
  for i = first, last do
    if left > middle - first + 1 then return end
    if right <= last and before(list[right], spare[left]) then
      list[i], right = list[right], right + 1
    else
      list[i], left = spare[left], left + 1
    end
  end
end

function tables.sort(list, before) sort(list, 1, #list, before or ascending, {}) end

local trigonometry = require("prowl.core").math
local maths = { direction = trigonometry.direction }

-- Given a point, the native function could call back into the mod, and so recurse through C.
function maths.heading(x, y) return trigonometry.heading(x + 0, y + 0) end

for name in ("abs acos asin atan ceil cos deg exp floor fmod huge log max min modf pi rad sin sqrt tan"):gmatch "%a+" do
  maths[name] = math[name]
end

return {
  string = strings,
  table = tables,
  math = maths,
  assert = assert,
  error = error,
  ipairs = ipairs,
  next = loops.next,
  pairs = loops.pairs,
  pcall = native.pcall,
  select = select,
  tonumber = tonumber,
  tostring = tostring,
  type = type,
  unpack = tables.unpack,
}
