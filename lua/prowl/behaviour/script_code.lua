-- What can be learned of a function without running it: where it is, and which words it has.
local code = {}

local MOST_NAMES, MOST_FUNCTIONS = 256, 32

local function memo(work, mode)
  return setmetatable({}, {
    __mode = mode,
    __index = function(known, key)
      local value = work(key)
      known[key] = value
      return value
    end,
  })
end

---@type table<function, string>
code.sources = memo(function(value) return debug.getinfo(value, "S").source end, "k")

---@param value function
---@return string
function code.place_of(value)
  local about = debug.getinfo(value, "S")
  return about.short_src .. ":" .. about.linedefined
end

-- Closures of one function have the same compiled code.
local words_of_bytes = memo(function(bytes)
  local words = { arg = true, _ENV = true } -- only some Luas have these
  for word in bytes:gsub("%(for %a+%)", ""):gmatch "[%a_][%w_]*" do
    if not words[word] then
      words[#words + 1], words[word] = word, true
    end
  end
  return words
end, "v")

---The words in the compiled code of each function. Each is a key too.
---@type table<function, table>
code.words = memo(function(value)
  local ok, bytes = pcall(string.dump, value)
  local first, last = (ok and bytes or ""):find(code.sources[value], 1, true) -- which may be all the chunk's text
  return words_of_bytes[first and bytes:sub(1, first - 1) .. " " .. bytes:sub(last + 1) or ok and bytes or ""]
end, "k")

---The same, with the words of the Lua functions in its upvalues.
---@type table<function, table>
code.names = memo(function(body)
  local names, queue = {}, { body, [body] = true }
  for _, each in ipairs(queue) do
    for index = 1, 255 do
      local name, value = debug.getupvalue(each, index)
      if not name or #queue == MOST_FUNCTIONS then break end
      if type(value) == "function" and not queue[value] then
        queue[#queue + 1], queue[value] = value, true
      end
    end
    if not queue[2] and not code.words[body][MOST_NAMES] then return code.words[body] end
    for _, word in ipairs(code.words[each]) do
      if not names[word] and #names < MOST_NAMES then
        names[#names + 1], names[word] = word, true
      end
    end
  end
  return names
end, "k")

return code
