-- A running hash of every bit of some numbers, strings, booleans and Paths. Its sums stay exact in a double, and it
-- formats no number, so it is the same on every Lua.
local floor = math.floor

return function()
  local sum, digest = 0.0, {}

  local function mix(whole) sum = (sum * 65599 + whole) % 4294967291 end

  local function add_number(number)
    assert(number == number, "a result is NaN")
    mix(number < 0 and 1 or 2)
    local rest = math.min(math.abs(number + 0.0), 2 ^ 40)
    for _ = 1, 5 do
      mix(floor(rest))
      rest = (rest - floor(rest)) * 67108864
    end
  end

  local function add_text(text)
    for at = 1, #text, 3 do
      local a, b, c = text:byte(at, at + 2)
      mix(a + (b or 256) * 257 + (c or 256) * 66049)
    end
  end

  -- Gives its arguments back.
  function digest.add(...)
    for i = 1, select("#", ...) do
      local value = select(i, ...)
      if type(value) == "number" then
        add_number(value)
      elseif getmetatable(value) == "prowl.Path" then
        digest.add(value:coordinates(), value:length(), value:surface_length(), value:is_partial())
      elseif type(value) == "table" and not getmetatable(value) then
        for _, item in ipairs(value) do
          digest.add(item)
        end
      elseif type(value) == "table" or type(value) == "userdata" then
        digest.add(value:id())
      else
        add_text(tostring(value))
      end
    end
    return ...
  end

  function digest.text() return ("%04x%04x"):format(floor(sum / 65536), floor(sum % 65536)) end

  return digest
end
