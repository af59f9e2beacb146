-- Plain data (booleans, numbers, strings and tables of them) as bytes. Equal data gives equal bytes on every Lua,
-- numbers come back exactly, and tables that were shared or held themselves still do. Nothing here recurses.
--
-- The bytes are a list of tables, the root first. A table is "{", then keys and values in turn, then "}\n". A value is
--   t or f               a boolean            s5:hello    a string, with its length
--   n12; or n3p-2;       12, or 3 * 2^-2      r2;         the second table in the list
--   ninf; n-inf; nnan; n-0;
local plain = {}

local EXACT = 9007199254740992 -- 2^53
local NEGATIVE_ZERO = -1 / math.huge
local SPECIAL = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0, ["-0"] = NEGATIVE_ZERO }
local is_integer = rawget(math, "type") and function(number) return rawget(math, "type")(number) == "integer" end

local function write_number(number)
  if number ~= number then return "nan" end
  if number == math.huge or number == -math.huge then return number > 0 and "inf" or "-inf" end
  if number == 0 then return 1 / number < 0 and "-0" or "0" end
  if is_integer and is_integer(number) and number + 0.0 ~= number then return ("%d"):format(number) end
  number = number + 0.0
  if number % 1 == 0 and math.abs(number) <= EXACT then return ("%.0f"):format(number) end
  local exponent = 0
  while math.floor(number) ~= number do
    number, exponent = number * 65536, exponent - 16
  end
  while number % 2 == 0 do
    number, exponent = number / 2, exponent + 1
  end
  return ("%.0fp%d"):format(number, exponent)
end

local function read_number(text)
  local digits, exponent = text:match "^(%-?%d+)p(%-?%d%d?%d?%d?)$"
  if not digits then return SPECIAL[text] or text:find "^%-?%d+$" and tonumber(text) end
  local number, factor = tonumber(digits) + 0.0, tonumber(exponent) < 0 and 0.5 or 2
  for _ = 1, math.abs(tonumber(exponent) or 0) do
    number = number * factor
  end
  return number
end

local RANK = { boolean = 1, number = 2, string = 3 }

-- Strings go by their bytes, since `<` follows the locale.
local function before(a, b)
  if type(a) ~= type(b) then return RANK[type(a)] < RANK[type(b)] end
  if type(a) == "boolean" then return b and not a end
  if type(a) == "number" then return a < b end
  local at = 1
  while at <= #a and a:byte(at) == b:byte(at) do
    at = at + 1
  end
  return (a:byte(at) or -1) < (b:byte(at) or -1)
end

local function is_plain(value) return RANK[type(value)] or type(value) == "table" and getmetatable(value) == nil end

---The keys of a table in order, without those of entries that are not plain data; then one such key, if any.
---@param source table
---@return any[] keys, any odd_key
local function sorted_keys(source)
  local keys, odd_key, in_order = {}, nil, true
  for key, value in next, source do
    if RANK[type(key)] and is_plain(value) then
      keys[#keys + 1] = key
      in_order = in_order and key == #keys
    else
      odd_key = key
    end
  end
  if not in_order then table.sort(keys, before) end
  return keys, odd_key
end

---A deep copy, which leaves out whatever is not plain data.
---@param root any
---@return any copy
---@return string? problem names the first thing left out
function plain.copy(root)
  if not is_plain(root) and root ~= nil then return nil, "it is a " .. type(root) .. " that is not plain data" end
  if type(root) ~= "table" then return root end
  local queue, copies, problem = { root }, { [root] = {} }, nil
  for _, source in ipairs(queue) do
    for key, value in next, source do
      if not (RANK[type(key)] and is_plain(value)) then
        problem = problem or ("its field '%s' is not plain data"):format(RANK[type(key)] and tostring(key) or type(key))
      elseif type(value) == "table" then
        if not copies[value] then
          queue[#queue + 1], copies[value] = value, {}
        end
        copies[source][key] = copies[value]
      else
        copies[source][key] = value
      end
    end
  end
  return copies[root], problem
end

---Leaves out whatever is not plain data.
---@param root table
---@return string
function plain.encode(root)
  local tables, numbers, parts = { root }, { [root] = 1 }, {}
  local function write(value)
    if type(value) == "boolean" then return value and "t" or "f" end
    if type(value) == "number" then return "n" .. write_number(value) .. ";" end
    if type(value) == "string" then return "s" .. #value .. ":" .. value end
    if not numbers[value] then
      tables[#tables + 1] = value
      numbers[value] = #tables
    end
    return "r" .. numbers[value] .. ";"
  end
  for _, source in ipairs(tables) do
    parts[#parts + 1] = "{"
    for _, key in ipairs((sorted_keys(source))) do
      parts[#parts + 1] = write(key)
      parts[#parts + 1] = write(source[key])
    end
    parts[#parts + 1] = "}\n"
  end
  return table.concat(parts)
end

---@param bytes string
---@return table? root
---@return string? problem
function plain.decode(bytes)
  local tables, named, count, at = { {} }, 1, 0, 1
  local function read()
    local tag = bytes:sub(at, at)
    if tag == "t" or tag == "f" then
      at = at + 1
      return tag == "t"
    end
    local text, after = bytes:match(tag == "s" and "^(%d+):()" or "^([%w-]+);()", at + 1)
    local number = text and #text <= 24 and read_number(text)
    if not number then return nil end
    at = after
    if tag == "n" then return number end
    if tag == "s" and number <= #bytes then
      at = after + number
      return bytes:sub(after, at - 1)
    end
    if tag == "r" and number == named + 1 then
      named, tables[number] = named + 1, {}
    end
    return tag == "r" and tables[number] or nil
  end
  while count < named and bytes:sub(at, at) == "{" do
    count, at = count + 1, at + 1
    while bytes:sub(at, at + 1) ~= "}\n" do
      local key, value = read(), read()
      if key == nil or type(key) == "table" or key ~= key or value == nil then
        return nil, "bad data near byte " .. at
      end
      tables[count][key] = value
    end
    at = at + 2
  end
  if count < named or at <= #bytes then return nil, "bad data near byte " .. at end
  return tables[1]
end

return plain
