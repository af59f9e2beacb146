-- Curves, which turn a measured value into a score from 0 to 1. They use only arithmetic that is the same everywhere.
local check = require "prowl.check"

local curves = {}

local SHAPES = {
  linear = function(x) return x end,
  square = function(x) return x * x end,
  root = math.sqrt,
  smooth = function(x) return x * x * (3 - 2 * x) end,
  step = function(x) return x >= 0.5 and 1 or 0 end,
  bell = function(x) return 16 * x * x * (1 - x) * (1 - x) end,
}

local MOST_VALUES = 32

---@alias prowl.Curve "linear"|"square"|"root"|"smooth"|"step"|"bell"|number[]

local function read(given)
  if type(given) ~= "table" then return SHAPES[given or false] and given end
  local list = {}
  for i = 1, math.min(#given, MOST_VALUES + 1) do
    list[i] = check.types.share[2](given[i])
    if not list[i] then return nil end
  end
  return #list >= 2 and #list <= MOST_VALUES and list or nil
end

---@type prowl.OptionType
curves.type = { '"linear", "square", "root", "smooth", "step", "bell" or a list of 2 to 32 scores from 0 to 1', read }

---@param curve prowl.Curve?
---@param value number
---@param from number the value at the start of the curve
---@param to number the value at its end, which may be the lower
---@return number score
function curves.apply(curve, value, from, to)
  local x = (value - from) / (to - from)
  x = x >= 1 and 1 or x > 0 and x or 0
  if type(curve) ~= "table" then return SHAPES[curve or "linear"](x) end
  local place = x * (#curve - 1)
  local before = math.min(math.floor(place), #curve - 2)
  return curve[before + 1] + (curve[before + 2] - curve[before + 1]) * (place - before)
end

---What a user's function gave, as a number. True is 1, and false or nothing is 0.
---@param value any
---@return number
function curves.number(value)
  if value == true or not value then return value and 1 or 0 end
  if type(value) == "number" and value == value then return value end
  error("a score must be a number or a boolean, and this is " .. (value ~= value and "NaN" or "a " .. type(value)), 0)
end

return curves
