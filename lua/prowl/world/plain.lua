-- Plain data: booleans, numbers, strings, Defold's own values, and tables of them that have no metatable.
-- Equal data gives equal bytes, numbers come back exactly, and tables that were shared or held themselves still do.
-- csrc/binding/world/plain.h has the format.
local native = require("prowl.core").sandbox

local plain = {}

local SCALARS = { boolean = true, number = true, string = true }

-- Defold's vectors, hashes and URLs. No script can make a hash from its number, but the engine can.
local function describe(value)
  local ok, bytes = pcall(function() return rawget(_G, "sys").serialize { value } end)
  return ok and bytes or nil
end

local function make(bytes)
  local ok, value = pcall(function() return rawget(_G, "sys").deserialize(bytes)[1] end)
  return ok and value or nil
end

---Whether a value is plain, whatever it may hold.
---@param value any
---@return boolean
function plain.is_plain(value)
  local form = type(value)
  if form == "table" then return getmetatable(value) == nil end
  return SCALARS[form] or form == "userdata" and describe(value) ~= nil
end

local function copy_of(value, copies)
  if not copies[value] and plain.is_plain(value) then
    copies[value] = type(value) == "table" and {} or make(describe(value))
  end
  return copies[value]
end

---A deep copy, which leaves out whatever is not plain data.
---@param root any
---@return any copy
---@return string? problem names the first thing left out
function plain.copy(root)
  if root == nil or SCALARS[type(root)] then return root end
  local copies, pending, problem = {}, { root }, nil
  if not copy_of(root, copies) then return nil, "it is a " .. type(root) .. " that is not plain data" end
  local function item(value)
    if SCALARS[type(value)] then return value end
    if not copies[value] and copy_of(value, copies) then pending[#pending + 1] = value end
    return copies[value]
  end
  for _, source in ipairs(pending) do
    for key, value in next, type(source) == "table" and source or {} do
      local new_key, new_value = item(key), item(value)
      if new_key ~= nil and new_value ~= nil then
        copies[source][new_key] = new_value
      else
        problem = problem
          or ("its field '%s' is not plain data"):format(SCALARS[type(key)] and tostring(key) or type(key))
      end
    end
  end
  return copies[root], problem
end

---@param root table
---@return string bytes
---@return boolean has_left_out whether it held anything that is not plain data
function plain.encode(root) return native.encode(root, "exact", describe) end

---@param bytes string
---@return table? root
---@return string? problem
function plain.decode(bytes) return native.decode(bytes, "exact", make) end

---What writes the records of a world's NPCs, and the row of plain values beside them.
---@param count integer about how many strings and tables it will meet
---@return table<string, function>
function plain.recorder(count) return native.recorder(describe, count) end

local compile = rawget(_G, "loadstring") or load

---Makes a function of a table `t` from a template, in which "%s" stands for the named fields of `t`. Lua reads or sets
---them several times sooner in one statement than a loop or C can, and waits for their memory only once.
---@param template string such as "return %s"
---@param names string[]
---@return function
function plain.accessor(template, names)
  if not names[1] then
    return function() end
  end
  local body = template:format("t." .. table.concat(names, ", t."))
  return assert(compile("return function(t, ...) " .. body .. " end"))()
end

---@param bytes string
---@param count any about how many strings and tables they hold
---@return table? row each by its number
---@return string? problem
function plain.decode_row(bytes, count) return native.decode(bytes, "row", make, count) end

---A world's save: the data with a version and a checksum. It is the same on every Lua, so 1.0 comes back as 1.
---@param root table
---@param size? integer about how many bytes to expect
---@return string
function plain.seal(root, size) return (native.encode(root, "world", describe, size)) end

---@param bytes string
---@return table? root
---@return string? problem
function plain.open(bytes) return native.decode(bytes, "world", make) end

---A number that tells data from other data, and is the same on every Lua.
---@param root any
---@return integer
---@return boolean has_left_out
function plain.digest(root) return native.encode(root, "digest", describe) end

return plain
