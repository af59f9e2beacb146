-- The type definitions, as the LuaLS comments in the source give them.
local manual = require "spec.docs.manual"

local types = {}

-- By path, the lines. By "Owner.name", the place of a declaration. By class, its fields and the classes above it.
local lines_of, declared, fields_of, parents_of = {}, {}, {}, {}

local function lines(path)
  if not lines_of[path] then
    lines_of[path] = {}
    for line in manual.read(path):gmatch "([^\n]*)\n" do
      table.insert(lines_of[path], line)
    end
  end
  return lines_of[path]
end

for _, path in ipairs(manual.files "lua/prowl/*.lua lua/prowl/*/*.lua lua/prowl/*/*/*.lua") do
  local class
  for number, line in ipairs(lines(path)) do
    local owner, name = line:match "^function ([%w_]+)[.:]([%w_]+)%("
    if not owner and (lines(path)[number - 1] or ""):find "^%-%-%-@type fun" then
      owner, name = line:match "^([%w_]+)%.([%w_]+) ="
    end
    local key = owner and owner .. "." .. name
    if key and (path:find "/types/" or not declared[key]) then declared[key] = { path, number } end
    class = line:match "^%-%-%-@class ([%w_.]+)" or line:find "^%-%-%-" and class
    local field = class and line:match "^%-%-%-@field ([%w_]+)%??%s"
    if field and field ~= "private" and field ~= "package" then
      fields_of[class] = fields_of[class] or {}
      table.insert(fields_of[class], field)
    end
    local parents = line:match "^%-%-%-@class [%w_.]+%s*:(.*)"
    if parents then parents_of[class] = parents end
  end
end

local function describe(path, number)
  local source, comments = lines(path), {}
  for above = number - 1, 1, -1 do
    if not source[above]:find "^%s*%-%-%-" then break end
    table.insert(comments, 1, source[above])
  end
  local text = table.concat(comments, "\n")
  local list = text:match "@type fun(%b())" or source[number]:match "function[^(]*(%b())" or ""
  local names = {}
  for parameter in list:sub(2, -2):gsub("%b()", ""):gsub("%b{}", ""):gsub("%b<>", ""):gmatch "[^,]+" do
    local name = parameter:match "^%s*([%w_]+)"
    if name and name ~= "self" then names[#names + 1] = name end
  end
  return {
    comments = text,
    parameters = names,
    takes_more = list:find "%.%.%." and not text:find "@param %.%.%. nil" or text:find "@overload",
    is_internal = text:find "@package" or text:find "@private",
  }
end

-- A function written in Lua is annotated where it stands. A native one needs a declaration.
function types.of(class, name, value)
  local place = declared[class:match "[%w_]+$" .. "." .. name]
  local info = type(value) == "function" and debug.getinfo(value, "S")
  if info and info.what == "Lua" and not (place and place[1]:find "/types/") then
    local found = describe(info.source:sub(2), info.linedefined)
    if found.comments ~= "" then return found end
  end
  return place and describe(place[1], place[2])
end

-- The fields of the tables of options that a function takes, those that they inherit included.
function types.options(definition)
  local names = {}
  local function add(text)
    for class in text:gmatch "prowl%.[%w_.]+" do
      if class:find "Options$" or class:find "Settings$" then
        for _, field in ipairs(fields_of[class] or {}) do
          names[#names + 1] = field
        end
        add(parents_of[class] or "")
      end
    end
  end
  for parameter in definition.comments:gmatch "@param [^\n]*" do
    add(parameter)
  end
  add(definition.comments:match "@type fun(%b())" or "")
  return names
end

return types
