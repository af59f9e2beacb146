-- Base64, to reach the index inside a saved zone.
local base64 = {}

local DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

function base64.encode(bytes)
  return (
    bytes:gsub("..?.?", function(group)
      local a, b, c = group:byte(1, 3)
      local value, text = a * 65536 + (b or 0) * 256 + (c or 0), ""
      for place = 3, 3 - #group, -1 do
        local digit = math.floor(value / 64 ^ place) % 64 + 1
        text = text .. DIGITS:sub(digit, digit)
      end
      return text .. ("="):rep(3 - #group)
    end)
  )
end

function base64.decode(text)
  return (
    text:gsub("=", ""):gsub("...?.?", function(group)
      local value = 0
      for i = 1, 4 do
        value = value * 64 + DIGITS:find(group:sub(i, i), 1, true) - 1
      end
      return string.char(math.floor(value / 65536), math.floor(value / 256) % 256, value % 256):sub(1, #group - 1)
    end)
  )
end

return base64
