-- The wrapping of a saved world: a first line "prowl-world VERSION CHECKSUM", then plain data.
local plain = require "prowl.world.plain"

local seal = {}

local VERSION = 1
local LONGEST = 2 ^ 28

-- A polynomial hash, whose products stay exact in a double. It finds damage; it is no defence against forgery.
local function checksum(bytes)
  local sum = #bytes + 0.0
  for at = 1, #bytes, 3 do
    local a, b, c = bytes:byte(at, at + 2)
    sum = (sum * 65599 + a + (b or 0) * 256 + (c or 0) * 65536) % 4294967291
  end
  return ("%.0f"):format(sum)
end

---@param body string
---@return string
function seal.wrap(body) return ("prowl-world %d %s\n"):format(VERSION, checksum(body)) .. body end

---@param bytes string
---@return table? data
---@return string? problem
function seal.open(bytes)
  if bytes:sub(1, 12) ~= "prowl-world " then return nil, "this is not a saved world" end
  if #bytes > LONGEST then return nil, "the saved world is larger than the limit of 256 MB" end
  local version, sum, ending, start = bytes:sub(1, 60):match "^prowl%-world (%d+) (%d+)(\r?)\n()"
  if version and tonumber(version) > VERSION then
    return nil, ("the world was saved in version %s, and this Prowl reads up to version %d"):format(version, VERSION)
  end
  if ending == "\r" then return nil, "the saved world's line endings were changed; write and read it in binary mode" end
  local body = version and bytes:sub(start)
  if not body or checksum(body) ~= sum then return nil, "the saved world is damaged or cut short" end
  local data, problem = plain.decode(body)
  if not data then return nil, "the saved world is damaged: " .. problem end
  return data
end

return seal
