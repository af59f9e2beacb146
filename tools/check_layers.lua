-- Holds the includes under csrc to the table in docs/architecture.md. Run it from the project's root.
-- A folder includes exactly those that its row lists, all of which stand above it. The binding sees only base and the
-- public headers of the core, and only it includes Lua's. A type that files share has just one definition.
local LUA_HEADERS = { ["lua.h"] = true, ["lauxlib.h"] = true, ["lualib.h"] = true }
local problems = {}

---@param format string
---@param ... any
local function complain(format, ...) problems[#problems + 1] = format:format(...) end

---@type table<string, { rank: integer, listed: table<string, boolean> }>
local rows = {}
local count = 0
for line in io.lines "docs/architecture.md" do
  local folder, includes = line:match "^| `csrc/([%w/]+)` |[^|]*|([^|]*)|$"
  if folder then
    count = count + 1
    rows[folder] = { rank = count, listed = {} }
    for name in includes:gmatch "`([%w/]+)`" do
      rows[folder].listed[name] = false
    end
  end
end

---The nearest folder above a file that has a row.
---@param path string below csrc
---@return string?
local function folder_of(path)
  local parent = path:match "^(.*)/"
  return parent and (rows[parent] and parent or folder_of(parent))
end

---@param path string
---@param folder string
---@param header string
local function check_include(path, folder, header)
  local target = not header:find "^prowl/" and folder_of(header)
  if LUA_HEADERS[header] and not folder:find "^binding" then
    complain("%s includes %s, which only the binding may", path, header)
  end
  if not target or target == folder or target == "base" then return end
  if rows[target].rank > rows[folder].rank then
    complain("%s includes %s, which stands below it", path, header)
  elseif folder:find "^binding" and not target:find "^binding" then
    complain("%s includes %s, which is private", path, header)
  elseif rows[folder].listed[target] == nil then
    complain("%s includes %s, but the row of %s does not list %s", path, header, folder, target)
  else
    rows[folder].listed[target] = true
  end
end

---@type table<string, string> the file that defines each
local types = {}

local listing = assert(io.popen "cd csrc && find * -type f")
for path in listing:lines() do
  local folder = folder_of(path)
  if not folder then complain("%s is in no folder of the table", path) end
  for line in io.lines("csrc/" .. path) do
    local header = line:match '^#include ["<](.-)[">]'
    if folder and header then check_include(path, folder, header) end
    local name = line:match "^} (Prowl%w+);" or line:match "^typedef .*[)}] (Prowl%w+);"
    if name and (types[name] or path) ~= path then
      complain("%s is defined in %s and in %s", name, types[name], path)
    end
    if name then types[name] = path end
    if path:find "%.h$" and line:find "^#%s*e?l?if.*PROWL_WITH_" then
      complain("%s asks which parts there are; only a .c file may, since other objects serve every mix", path)
    end
    if folder == "include" and header and header:find "/" and not header:find "^prowl/" then
      complain("%s is public, and includes %s", path, header)
    end
  end
end
listing:close()

for folder, row in pairs(rows) do
  for name, is_used in pairs(row.listed) do
    if not is_used then complain("the row of %s lists %s, which it does not include", folder, name) end
  end
end

table.sort(problems)
for _, problem in ipairs(problems) do
  io.stderr:write(problem, "\n")
end
os.exit(#problems == 0 and count > 0 and 0 or 1)
