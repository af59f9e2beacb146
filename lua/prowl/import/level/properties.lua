-- An object's properties as designers type them: names in any case, and numbers and flags perhaps as text.
local data = require "prowl.import.editors.data"

---@class prowl.level.Properties
---@field place string
---@field values table<string, any> by folded name, without those that are empty
---@field private scale number
local Properties = {}
Properties.__index = Properties

---@param place string
---@param scale number
---@param ... table of which the later count
---@return prowl.level.Properties
function Properties.new(place, scale, ...)
  local values = {}
  for _, source in ipairs { ... } do
    local own = {}
    for name, value in pairs(source) do
      local key = type(name) == "string" and data.fold(name):gsub(" ", "_"):gsub("^behavior$", "behaviour")
      if key and own[key] ~= nil then data.fail(place, "it has two properties called '%s'", key) end
      if key and value ~= "" then
        own[key], values[key] = value, value
      end
    end
  end
  return setmetatable({ place = place, values = values, scale = scale }, Properties)
end

---@param name string
---@param wanted string
---@return any
function Properties:refuse(name, wanted)
  local value = self.values[name]
  local shown = type(value) == "table" and "a list or a reference" or ('"%s"'):format(tostring(value):sub(1, 40))
  return data.fail(self.place, "its property '%s' must be %s, got %s", name, wanted, shown)
end

---@param name string
---@return number?
function Properties:number(name)
  local value = self.values[name]
  if type(value) == "string" then
    value = data.native(self.place).number((value:gsub(" ", ""):gsub(",(%d%d?)$", ".%1"))) or value
  end
  if value ~= nil and type(value) ~= "number" then self:refuse(name, "a number") end
  return value
end

---In the editor's units, which become the game's.
---@param name string
---@return number?
function Properties:length(name)
  local value = self:number(name)
  return value and value * self.scale
end

---In degrees, which become radians.
---@param name string
---@return number?
function Properties:angle(name)
  local value = self:number(name)
  return value and value / 180 * math.pi
end

local FLAGS = { ["true"] = true, yes = true, ["1"] = true, ["false"] = false, no = false, ["0"] = false }

---@param name string
---@return boolean?
function Properties:flag(name)
  if self.values[name] == nil then return nil end
  local flag = FLAGS[data.fold(tostring(self.values[name]))]
  if flag == nil then self:refuse(name, "true or false") end
  return flag
end

---@param name string
---@return string?
function Properties:text(name)
  local value = self.values[name]
  if value ~= nil and type(value) ~= "string" then self:refuse(name, "text") end
  return value
end

---One of Prowl's own words, such as an LDtk enum's "Locked".
---@param name string
---@return string?
function Properties:word(name)
  local value = self:text(name)
  return value and (data.fold(value):gsub("[ -]", "_"))
end

---A list, or text with commas.
---@param name string
---@return string[]?
function Properties:names(name)
  local value, names = self.values[name], {}
  for _, item in ipairs(type(value) == "table" and value or { value }) do
    item = type(item) == "table" and item.value or item -- an item of a list in Tiled
    if type(item) ~= "string" then self:refuse(name, "names, with commas between them") end
    for word in item:gmatch "[^,%s][^,]*" do
      names[#names + 1] = word:match "^.*%S"
    end
  end
  return names[1] and names or nil
end

return Properties
