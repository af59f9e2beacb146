-- Reading a level editor's data without trusting it. Bad data unwinds to `data.guard`, which gives nil and the message.
local files = require "prowl.files"
local import = require "prowl.import"

local data = { MAX_TILES = 2 ^ 24 }

local LARGEST = 1e10
local Fault = {}

---@param place string the file and the part of it
---@param format string
---@param ... any
---@return table fault for `error`
function data.fault(place, format, ...)
  local message = place .. ": " .. format:format(...)
  return setmetatable({ message = message }, Fault)
end

---@param place string
---@param format string
---@param ... any
---@return any
function data.fail(place, format, ...) error(data.fault(place, format, ...)) end

---@param message string? which names its place already
---@return any
function data.raise(message) error(setmetatable({ message = message }, Fault)) end

---@generic T
---@param work fun(): T
---@return T? result
---@return string? message
function data.guard(work)
  local ok, result = pcall(work)
  if ok then return result end
  if getmetatable(result) ~= Fault then error(result, 0) end
  return nil, result.message
end

---Other JSON libraries leave a userdata or a function for null.
local IS_DATA = { number = true, string = true, table = true, boolean = true }

---@param kind string
---@param wanted string
---@return fun(place: string, owner: table, key: string|integer, default?: any): any
local function getter(kind, wanted)
  return function(place, owner, key, default)
    local value = owner[key]
    if not IS_DATA[type(value)] then value = default end
    if type(value) == kind and (kind ~= "number" or (value >= -LARGEST and value <= LARGEST)) then return value end
    local name = type(key) == "string" and ("'%s'"):format(key) or "item " .. key
    if value == nil then data.fail(place, "%s is missing", name) end
    data.fail(place, "%s must be %s", name, wanted)
  end
end

data.number = getter("number", "a number (within 1e10)")
data.text = getter("string", "a string")
data.table = getter("table", "a list or an object")

---@param place string
---@param owner table
---@param key string
---@param default? number
---@return number
function data.size(place, owner, key, default)
  local size = data.number(place, owner, key, default)
  if size < 1e-6 then data.fail(place, "'%s' must be positive", key) end
  return size
end

---@param place string
---@param owner table
---@param key string
---@return integer
function data.count(place, owner, key)
  local count = data.number(place, owner, key)
  if count < 0 or count % 1 ~= 0 then data.fail(place, "'%s' must be a whole number, zero or more", key) end
  return math.floor(count)
end

---Iterates over the tables in a list, which may be missing.
---@param place string
---@param owner table
---@param key string
---@return fun(): table?
function data.each(place, owner, key)
  local list, position = data.table(place, owner, key, {}), 0
  return function()
    position = position + 1
    if position > #list then return nil end
    if type(list[position]) ~= "table" then data.fail(place, "item %d of '%s' must be an object", position, key) end
    return list[position]
  end
end

---A copy of a list of strings, which may be missing.
---@param place string
---@param owner table
---@param key string
---@return string[]
function data.texts(place, owner, key)
  local list, copy = data.table(place, owner, key, {}), {}
  for i = 1, #list do
    copy[i] = data.text(place, list, i)
  end
  return copy
end

---The native functions that parse and unpack.
---@param place string
---@return table
function data.native(place)
  local importer, missing = import.find()
  if not importer then data.fail(place, "%s", missing) end
  return importer.editors
end

---@param path string
---@return table? content
---@return string? message
function data.load(path)
  local bytes, unread = files.read(path)
  if not bytes then return nil, unread end
  local content, message = data.native(path).decode(bytes)
  return content, message and path .. ": " .. message
end

---A file that has been read, or a table that the game has loaded.
---@class prowl.editors.Opened
---@field place string
---@field path string beside which the files that it names are
---@field content table
local Opened = {}

---@param source string|table a path, a loaded table, or what this gave before
---@param options table
---@param title string for a loaded table
---@return prowl.editors.Opened
function data.opened(source, options, title)
  if getmetatable(source) == Opened then
    return source --[[@as prowl.editors.Opened]]
  end
  if type(source) == "table" then
    return setmetatable(
      { place = title, path = options.folder and options.folder .. "/" or "", content = source },
      Opened
    )
  end
  local content, message = data.load(source)
  return setmetatable({ place = source, path = source, content = content or data.raise(message) }, Opened)
end

---A new table with the entries of all of them, of which the later count.
---@param ... table
---@return table
function data.merged(...)
  local result = {}
  for _, source in ipairs { ... } do
    for key, value in pairs(source) do
      result[key] = value
    end
  end
  return result
end

---@param words string
---@return table<string, true>
function data.set_of(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

---Lower case, whatever the locale.
---@param name string
---@return string
function data.fold(name)
  return (name:gsub("[A-Z]", function(letter) return string.char(letter:byte() + 32) end))
end

---Quotes names for a message, without repeats and not too many.
---@param names string[]
---@return string
function data.list(names)
  local shown, seen = {}, {}
  for _, name in ipairs(names) do
    if not seen[name] then shown[#shown + 1] = ('"%s"'):format(name:sub(1, 60)) end
    seen[name] = true
    if #shown == 40 then return table.concat(shown, ", ") .. ", ..." end
  end
  return #shown > 0 and table.concat(shown, ", ") or "none"
end

return data
