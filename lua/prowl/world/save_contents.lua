-- What a table or a function holds: a table's entries, or a function's upvalues by name. No metamethod is called.
local native = require("prowl.core").sandbox

local contents = {}

local getupvalue, setupvalue = debug.getupvalue, debug.setupvalue

---@param container table|function
---@return table
function contents.copy(container)
  if type(container) == "table" then return native.copy(container) end
  local copy = {}
  for index = 1, 255 do
    local name, value = getupvalue(container, index)
    if not name then break end
    local is_named = name ~= "" and name:byte() ~= 40 -- stripped code has "" or "(no name)"
    if name ~= "_ENV" then copy[is_named and name or index] = value end
  end
  return copy
end

---@param code function
---@return table? globals
function contents.globals_of(code)
  if rawget(debug, "getfenv") then return rawget(debug, "getfenv")(code) end
  for index = 1, 255 do
    local name, value = getupvalue(code, index)
    if name == "_ENV" or not name then return value end
  end
end

---@param container table|function
---@param key any
---@param value any
function contents.put(container, key, value)
  if type(container) == "table" then
    rawset(container, key, value)
    return
  end
  for index = 1, 255 do
    local name = getupvalue(container, index)
    if name == key or key == index then setupvalue(container, index, value) end
    if name == key or not name then return end
  end
end

local number_type = rawget(math, "type") or type

---@param a any
---@param b any
---@return boolean
function contents.is_same(a, b)
  if type(a) ~= "number" or type(b) ~= "number" then return rawequal(a, b) end
  return (a == b or a ~= a and b ~= b) and number_type(a) == number_type(b)
end

---What would turn the entries of `from` into those of `to`.
---@param from table
---@param to table
---@return { set: table, clear: table }? edit nil if nothing
function contents.difference(from, to)
  if native.same(from, to) then return nil end
  local edit
  for key, value in next, to do
    local other = rawget(from, key)
    if not contents.is_same(other, value) then
      edit = edit or { set = {}, clear = {} }
      edit.set[key] = value
    end
  end
  for key in next, from do
    if rawget(to, key) == nil then
      edit = edit or { set = {}, clear = {} }
      edit.clear[key] = true
    end
  end
  return edit
end

---@param container table|function
---@param edit { set: table, clear: table }?
function contents.edit(container, edit)
  if not edit then return end
  for key in next, edit.clear do
    contents.put(container, key, nil)
  end
  for key, value in next, edit.set do
    contents.put(container, key, value)
  end
end

---@param container table|function
---@return table entries itself, if it is a table
function contents.of(container) return type(container) == "table" and container or contents.copy(container) end

---Makes a container hold what a copy does, and touches no entry that is right already.
---@param container table|function
---@param copy table
function contents.reset(container, copy) contents.edit(container, contents.difference(contents.of(container), copy)) end

return contents
