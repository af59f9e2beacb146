-- Writes a target's seeds and findings to FOLDER/corpus, and its words to FOLDER/dictionary: sow.lua TARGET FOLDER
local inputs = require "spec.fuzz.inputs"

local name, folder = ...
local target = require("spec.fuzz.targets." .. name)

local function write(path, bytes)
  local file = assert(io.open(folder .. "/" .. path, "wb"))
  assert(file:write(bytes))
  assert(file:close())
end

for i, seed in ipairs(target.seeds()) do
  write("corpus/seed-" .. i, seed)
end
for i, finding in ipairs(inputs.read_all("spec/fixtures/fuzz/" .. name .. "-*")) do
  write("corpus/finding-" .. i, finding)
end

local lines = {}
for i, word in ipairs(target.words) do
  lines[i] = '"' .. word:gsub("%W", function(letter) return ("\\x%02x"):format(letter:byte()) end) .. '"\n'
end
write("dictionary", table.concat(lines))
