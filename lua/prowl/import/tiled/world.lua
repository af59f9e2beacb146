-- Tiled's .world file: maps at their places, listed or found by patterns in the file's folder.
local data = require "prowl.import.editors.data"
local files = require "prowl.files"

local MAX_MAPS = 65536

---As a Lua pattern. It takes what Tiled's manual uses: groups, sets, \d, and repeats of one character.
---@param place string
---@param expression string
---@return string
local function to_pattern(place, expression)
  local pattern = expression:gsub("\\?.", function(token)
    if token == "\\d" then return "%d" end
    if token == "\\w" then return "[%w_]" end
    if token:find "^\\%w" or token:find "^[|{]" then return "\0" end
    return (#token == 2 or token == "%" or token == "-") and "%" .. token:sub(-1) or token
  end)
  pattern = pattern:gsub("(%w)%%%-(%w[^[]*%])", "%1-%2") -- a range in a set
  local _, repeats = pattern:gsub("[*+]", "")
  if pattern:find "%z" or pattern:find "%)[*+?]" or pattern:find "%(%?" or repeats > 6 then
    data.fail(place, "its pattern %s is beyond what Prowl reads; list the maps in the file", expression:sub(1, 80))
  end
  return pattern
end

---@param place string
---@param folder string
---@return string[]
local function list_folder(place, folder)
  local love = rawget(_G, "love")
  local names = type(love) == "table" and love.filesystem and love.filesystem.getDirectoryItems(files.simplify(folder))
    or data.native(place).list(folder .. ".")
    or data.fail(place, "its patterns need a folder that can be listed; list the maps in the file")
  return names
end

---@param opened prowl.editors.Opened
---@param pattern table
---@return table[] entries as the list of maps has them
local function matching(opened, pattern)
  local place, entries = opened.place, {}
  local expression = to_pattern(place, data.text(place, pattern, "regexp"))
  local across, down = data.number(place, pattern, "multiplierX", 1), data.number(place, pattern, "multiplierY", 1)
  for _, name in ipairs(list_folder(place, opened.path:match "^.*[/\\]" or "")) do
    local ok, column, row = pcall(string.match, name, expression)
    if not ok or (column and not (tonumber(column) and tonumber(row or ""))) then
      data.fail(place, "its pattern must have two groups that match numbers")
    end
    if column then
      local entry = { fileName = name }
      entry.x = tonumber(column) * (across + 0.0) + data.number(place, pattern, "offsetX", 0)
      entry.y = tonumber(row) * (down + 0.0) + data.number(place, pattern, "offsetY", 0)
      entry.width = data.number(place, pattern, "mapWidth", math.abs(across))
      entry.height = data.number(place, pattern, "mapHeight", math.abs(down))
      entries[#entries + 1] = entry
    end
  end
  table.sort(entries, function(a, b)
    if a.y ~= b.y then return a.y < b.y end
    return a.x < b.x or (a.x == b.x and a.fileName < b.fileName)
  end)
  return entries
end

---@param opened prowl.editors.Opened
---@return table[] maps each with `name`, `path` and a rectangle, whose size is 0 where it is not given
return function(opened)
  local place, maps, is_listed = opened.place, {}, {}
  local function add(entry)
    local name = data.text(place, entry, "fileName")
    if is_listed[name] then return end
    if #maps == MAX_MAPS then data.fail(place, "it has over %d maps", MAX_MAPS) end
    local map = { name = name, path = files.beside(opened.path, name) }
    for _, key in ipairs { "x", "y", "width", "height" } do
      map[key] = data.number(place, entry, key, 0)
    end
    maps[#maps + 1], is_listed[name] = map, true
  end
  for entry in data.each(place, opened.content, "maps") do
    add(entry)
  end
  for pattern in data.each(place, opened.content, "patterns") do
    for _, entry in ipairs(matching(opened, pattern)) do
      add(entry)
    end
  end
  if #maps == 0 then data.fail(place, "this world has no maps") end
  return maps
end
