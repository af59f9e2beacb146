-- Seeds, dictionaries and seals, for the fuzz targets.
local files = require "prowl.files"

local inputs = {}

-- The contents of the files that shell patterns match, and then their paths.
function inputs.read_all(patterns)
  local contents, paths, listing = {}, {}, assert(io.popen("ls -d " .. patterns .. " 2>/dev/null"))
  for path in listing:lines() do
    contents[#contents + 1], paths[#paths + 1] = assert(files.read(path)), path
  end
  listing:close()
  return contents, paths
end

local NUMBERS = "-1 0.5 1e-7 1e-300 1e9 1e15 -1e15 1e308 255 65535 16777216 2147483647 2147483648 4294967295"

-- A dictionary for a text format, from keys, which get quotes, and other words.
function inputs.words(keys, others)
  local words = {}
  for key in keys:gmatch "%S+" do
    words[#words + 1] = '"' .. key .. '"'
    words[#words + 1] = '"' .. key .. '":1,'
  end
  for word in (others .. " " .. NUMBERS):gmatch "%S+" do
    words[#words + 1] = word
  end
  return words
end

-- As little-endian doubles: 1, -1, 1e15, 1e-300, the greatest and infinity. Then floats, and long varints.
inputs.BINARY_WORDS = {
  "\0\0\0\0\0\0\240\63",
  "\0\0\0\0\0\0\240\191",
  "\0\0\52\38\245\107\12\67",
  "\89\243\248\194\31\110\165\1",
  "\255\255\255\255\255\255\239\127",
  "\0\0\0\0\0\0\240\127",
  "\0\0\128\63",
  "\255\255\127\127",
  "\0\0\192\127",
  "\255\255\255\255\7",
  "\255\255\255\255\15",
  "\255\255\255\255\255\255\255\255\127",
}

local XOR = {}
for a = 0, 15 do
  for b = 0, 15 do
    XOR[a * 16 + b] = a + b == 0 and 0 or XOR[math.floor(a / 2) * 16 + math.floor(b / 2)] * 2 + (a + b) % 2
  end
end

local function little_endian(word)
  local floor = math.floor
  return string.char(word % 256, floor(word / 256) % 256, floor(word / 65536) % 256, floor(word / 16777216))
end

-- Makes the last eight bytes of a binary save the checksum of the rest, so that a changed one gets past it.
function inputs.reseal(bytes)
  if bytes:sub(5, 8) ~= "\1\0\0\0" then
    local content, prime = bytes:sub(1, -9), 4294967291
    local sum, sum_of_sums = #content, 0
    for at = 1, #content + 1, 4 do
      local a, b, c, d = content:byte(at, at + 3)
      sum = (sum + (a or 0) + (b or 0) * 256 + (c or 0) * 65536 + (d or 0) * 16777216) % prime
      sum_of_sums = (sum_of_sums + sum) % prime
    end
    return content .. little_endian(sum) .. little_endian(sum_of_sums)
  end
  local content, high, low, floor = bytes:sub(1, -9), 0xcbf29ce4, 0x84222325, math.floor
  for i = 1, #content do
    local a, b = low % 256, content:byte(i)
    low = low - a + XOR[a % 16 * 16 + b % 16] + 16 * XOR[a - a % 16 + floor(b / 16)]
    high, low = (high * 435 + low * 256 + floor(low * 435 / 4294967296)) % 4294967296, low * 435 % 4294967296
  end
  return content .. little_endian(low) .. little_endian(high)
end

local DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

function inputs.to_base64(bytes)
  return (
    bytes:gsub("..?.?", function(group)
      local a, b, c = group:byte(1, 3)
      local bits, text = a * 65536 + (b or 0) * 256 + (c or 0), ""
      for place = 0, #group do
        local digit = math.floor(bits / 64 ^ (3 - place)) % 64 + 1
        text = text .. DIGITS:sub(digit, digit)
      end
      return text
    end)
  )
end

function inputs.from_base64(text)
  return (
    text:gsub("=", ""):gsub("..?.?.?", function(group)
      local bits = 0
      for place = 1, 4 do
        bits = bits * 64 + DIGITS:find(group:sub(place, place), 1, true) - 1
      end
      return little_endian(bits):sub(5 - #group, 3):reverse()
    end)
  )
end

return inputs
