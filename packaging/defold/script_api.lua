-- script_api.lua FILE...: prints the file from which Defold's editor completes Prowl's names.
-- The functions are those that the loaded library has, and their words come from the annotations in the files.
local core = require "prowl.core"
local prowl = require "prowl"

local PLAIN_TYPES = { number = "number", integer = "number", string = "string", boolean = "boolean", fun = "function" }

---@class prowl.api.Entry
---@field name string
---@field comments string[]
---@field parameters string?

local by_place, by_class = {}, {} -- entries by "file:line", and lists of them by class

---@param path string
local function read_annotations(path)
  local comments, classes, number = {}, {}, 0
  local is_types = path:find "/types/" ~= nil
  for line in io.lines(path) do
    number = number + 1
    local comment = line:match "^%-%-%-(.*)"
    if comment then
      comments[#comments + 1] = comment
    else
      local variable, class = line:match "^local ([%w_]+) =", table.concat(comments, "\n"):match ".*@class ([%w_.]+)"
      if variable and class then classes[variable] = class end
      local owner, mark, name, parameters = line:match "^function ([%w_]+)([.:])([%w_]+)%((.-)%)"
      local entry = { name = name, comments = comments, parameters = parameters }
      if not owner and (comments[#comments] or ""):find "^@type fun" then
        owner, entry.name = line:match "^([%w_]+)%.([%w_]+) ="
      end
      by_place[path:match "lua/(.*)" .. ":" .. number] = entry
      local is_public = not table.concat(comments):find "@package" and not table.concat(comments):find "@private"
      if owner and is_public and (mark ~= "." or is_types) then
        local key = mark == ":" and classes[owner] or "module " .. owner
        by_class[key] = by_class[key] or {}
        table.insert(by_class[key], entry)
      end
      comments = {}
    end
  end
end

---@param words string
---@return string
local function quote(words) return '"' .. words:gsub('["\\]', "\\%0") .. '"' end

---Parts an annotation's type, which may hold spaces within brackets, from what follows it.
---@param words string
---@return string type
---@return string rest
local function split_type(words)
  local flat = words:gsub("%b()", function(part) return ("_"):rep(#part) end)
  flat = flat
    :gsub("%b{}", function(part) return ("_"):rep(#part) end)
    :gsub("%b<>", function(part) return ("_"):rep(#part) end)
  local length = #flat:gsub(": ", "__"):match "^[^%s,]*"
  if words:find "^fun%(" then length = #flat:gsub("[:,] ", "__"):match "^%S*" end -- it may have several results
  return words:sub(1, length), words:sub(length + 1)
end

---@param words string types, each with an optional name, between commas
---@param results table[]
local function read_results(words, results)
  while words do
    local kind, rest = split_type(words)
    local name, remark = rest:match "^%s*([%a_]*)%s*(.*)$"
    words = remark:match "^,%s*(.*)"
    results[#results + 1] = { name = name ~= "" and name or "result", type = kind, remark = not words and remark or "" }
  end
end

---@param entry prowl.api.Entry
---@return string description
---@return table[] parameters
---@return table[] results
local function read_signature(entry)
  local sentences, parameters, results = {}, {}, {}
  for _, comment in ipairs(entry.comments) do
    local tag, words = comment:match "^@(%a+)%s*(.*)"
    if not tag then
      sentences[#sentences + 1] = comment
    elseif tag == "param" then
      local name, optional, rest = words:match "^([%w_.]+)(%??)%s+(.*)"
      local kind, remark = split_type(rest)
      parameters[#parameters + 1] = { name = name, type = kind, remark = remark, optional = optional == "?" }
    elseif tag == "return" then
      read_results(words, results)
    elseif tag == "type" then
      local inside, after = words:match "^fun(%b()):?%s*(.*)"
      inside = inside:sub(2, -2)
      while inside:find ":" do
        local name, optional, rest = inside:match "^,?%s*([%w_.]+)(%??):%s*(.*)"
        local kind
        kind, inside = split_type(rest)
        parameters[#parameters + 1] = { name = name, type = kind, remark = "", optional = optional == "?" }
      end
      read_results(after ~= "" and after or nil --[[@as string]], results)
    end
  end
  for name in (#parameters == 0 and entry.parameters or ""):gmatch "[%w_]+" do
    parameters[#parameters + 1] = { name = name, type = "any", remark = "" }
  end
  return table.concat(sentences, " "), parameters, results
end

---@param indent string
---@param heading string
---@param values table[]
local function print_values(indent, heading, values)
  if #values > 0 then print(indent .. heading .. ":") end
  for _, value in ipairs(values) do
    local plain = not value.type:find "%[%]" and PLAIN_TYPES[value.type:match "^%a*"]
    print(("%s- name: %s"):format(indent, quote(value.name)))
    print(("%s  type: %s"):format(indent, plain or value.type:find '^"' and "string" or "table"))
    print(("%s  desc: %s"):format(indent, quote((value.type .. value.remark:gsub("^%s*(%S)", ": %1")))))
    if value.optional then print(indent .. "  optional: true") end
  end
end

---@param indent string
---@param name string
---@param description string
---@param entries table<string, prowl.api.Entry>
local function print_table(indent, name, description, entries)
  print(("%s- name: %s\n%s  type: table\n%s  desc: %s"):format(indent, quote(name), indent, indent, quote(description)))
  print(indent .. "  members:")
  local names = {}
  for key in pairs(entries) do
    names[#names + 1] = key
  end
  table.sort(names)
  for _, key in ipairs(names) do
    local words, parameters, results = read_signature(entries[key])
    print(
      ("%s  - name: %s\n%s    type: function\n%s    desc: %s"):format(indent, quote(key), indent, indent, quote(words))
    )
    print_values(indent .. "    ", "parameters", parameters)
    print_values(indent .. "    ", "returns", results)
  end
end

---@param key string
---@return table<string, prowl.api.Entry>
local function entries_of(key)
  local entries = {}
  for _, entry in ipairs(by_class[key] or {}) do
    entries[entry.name] = entry
  end
  return entries
end

---@param functions table
---@param declared table<string, prowl.api.Entry>
---@return table<string, prowl.api.Entry>
local function describe(functions, declared)
  local entries = {}
  for name, value in pairs(functions) do
    if type(value) == "function" then
      local info = debug.getinfo(value, "S")
      local place = ("%s:%d"):format(info.source:match ".*lua/(prowl.*)" or "", info.linedefined)
      entries[name] = declared[name] or by_place[place] or { comments = {} }
    end
  end
  return entries
end

for _, path in ipairs(arg) do
  read_annotations(path)
end

print "# Generated from Prowl's type definitions by make dist-defold."
print_table("", "prowl", 'Navigation meshes, paths, crowds, fog of war and behaviours: require "prowl.prowl".', {})
local parts = { "math" }
for name in pairs(getmetatable(prowl).parts) do
  parts[#parts + 1] = name
end
table.sort(parts)
for _, part in ipairs(parts) do
  print_table("  ", part, "prowl." .. part, describe(prowl[part], entries_of("module " .. part)))
end

-- The editor knows nothing of types, so a class's methods go under the name that its variables usually have.
local classes = {}
for class in pairs(by_class) do
  classes[#classes + 1] = class:match "^prowl%.(%u%a*)$"
end
for class in pairs(core.methods) do
  if not by_class["prowl." .. class] and class ~= "Bake" then classes[#classes + 1] = class end
end
table.sort(classes)
for _, class in ipairs(classes) do
  local declared = entries_of("prowl." .. class)
  local entries = core.methods[class] and describe(core.methods[class], declared) or declared
  local name = class:gsub("(%l)(%u)", "%1_%2"):lower()
  print_table("", name, ("The methods of a prowl.%s. Call them with a colon."):format(class), entries)
end
