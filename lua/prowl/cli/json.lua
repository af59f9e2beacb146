-- Writes the command's reports as JSON: keys in order, numbers that read back exactly, and only valid UTF-8.
local text = require "prowl.text"

local json = {}

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n" }

---@param character string
---@return string
local function escape(character) return ESCAPES[character] or ("\\u%04x"):format(character:byte()) end

---@param number number
---@return string
local function encode_number(number)
  if number - number ~= 0 then return "null" end
  return text.number(tonumber(("%.15g"):format(number)) == number and "%.15g" or "%.17g", number)
end

---@param value any an empty table is a list
---@return string
function json.encode(value)
  if type(value) == "number" then return encode_number(value) end
  if type(value) == "string" then
    return '"' .. text.utf8(value):gsub('["\\]', escape):gsub("[^ -~\128-\255]", escape) .. '"'
  end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  if value[1] ~= nil or next(value) == nil then
    for i, item in ipairs(value) do
      parts[i] = json.encode(item)
    end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key in pairs(value) do
    parts[#parts + 1] = key
  end
  table.sort(parts)
  for i, key in ipairs(parts) do
    parts[i] = json.encode(key) .. ":" .. json.encode(value[key])
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

return json
