-- Turns sound arguments into wrong ones, at any depth.
local values = require "spec.monkey.values"

local NAN = 0 / 0
local NUMBERS =
  { NAN, math.huge, -math.huge, 0, -1 / math.huge, -1, 0.5, 1, 65, 255, 5e-324, 1e-15, 1e15, -1e15, 1e308 }
for _, number in ipairs { 2 ^ 31 - 1, 2 ^ 31, -2 ^ 31, 2 ^ 32 + 1, 2 ^ 53, 2 ^ 63, math.maxinteger, math.mininteger } do
  NUMBERS[#NUMBERS + 1] = number
end

local function refuse() error "a metamethod raised" end

local function wrong_table(monkey)
  local form, made = monkey.random.integer(1, 8), {}
  if form == 1 then return setmetatable(made, { __index = refuse, __newindex = refuse, __len = refuse }) end
  if form == 2 then return { position = function() error(made) end } end
  if form == 3 then return { position = coroutine.yield } end
  if form == 4 then
    made[1], made.holes, made.x, made.from = made, { made }, made, made
  elseif form == 5 then
    for power = 40, 0, -1 do -- its length may be 2^40
      made[2 ^ power] = { 1, 1 }
    end
  elseif form == 6 then
    for i = 1, 100 do
      made["radius\0" .. i] = i
    end
  elseif form == 7 then
    made[true], made[0.5], made[made] = 1, 1, 1
  end
  return made
end

local function damage(random, text)
  local at = random.integer(1, math.max(#text, 1))
  return text:sub(1, at - 1) .. (random.chance(0.5) and string.char(random.integer(0, 255)) .. text:sub(at + 1) or "")
end

local function wrong_value(monkey, sound)
  local random = monkey.random
  if type(sound) == "number" and random.chance(0.8) then return random.pick(NUMBERS) end
  if type(sound) == "string" and random.chance(0.6) then return damage(random, sound) end
  local kind = monkey.kind_of(sound)
  if kind and random.chance(0.7) then return monkey:find_stranger(kind) end
  local form = random.integer(1, 8)
  if form == 1 then return nil end
  if form == 2 then return random.pick(NUMBERS) end
  if form == 3 then return random.pick { "", "7", "%s%n", "a\0b", ("x"):rep(2000) } end
  if form == 4 then return random.pick { true, false, refuse, io.stdout, coroutine.create(refuse) } end
  if form == 5 then return monkey:find_stranger() end
  return wrong_table(monkey)
end

local function spoil_within(monkey, value, depth)
  local is_plain = type(value) == "table" and not getmetatable(value) and depth < 5
  local keys = is_plain and values.sorted_keys(value) or {}
  if #keys == 0 or monkey.random.chance(0.15) then return wrong_value(monkey, value) end
  local copy, chosen = {}, monkey.random.pick(keys)
  for _, key in ipairs(keys) do
    copy[key] = value[key]
  end
  copy[chosen] = spoil_within(monkey, value[chosen], depth + 1)
  return copy
end

-- `arguments.n` is their number. One more may be added.
return function(monkey, arguments)
  local position = monkey.random.integer(1, arguments.n + 1)
  if monkey.random.chance(0.6) then
    position = monkey.random.integer(math.min(2, position), math.max(arguments.n, 1))
  end
  arguments[position] = spoil_within(monkey, arguments[position], 1)
  arguments.n = math.max(arguments.n, position)
end
