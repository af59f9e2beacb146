-- Reads a world that was saved in version 1, and gives it the shape of today's.
--
-- Its first line is "prowl-world 1 CHECKSUM". Then comes a list of tables, the root first. A table is "{", then keys
-- and values in turn, then "}\n". A value is
--   t or f               a boolean            s5:hello    a string, with its length
--   n12; or n3p-2;       12, or 3 * 2^-2      r2;         the second table in the list
--   ninf; n-inf; nnan; n-0;
local sections = require "prowl.world.sections"

local version_1 = {}

local SPECIAL = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0, ["-0"] = -1 / math.huge }
local MOST_PARTS = 2000 -- of one NPC's progress, which a damaged save could make endless

local function read_number(text)
  local digits, exponent = text:match "^(%-?%d+)p(%-?%d%d?%d?%d?)$"
  if not digits then return SPECIAL[text] or text:find "^%-?%d+$" and tonumber(text) end
  local number, factor = tonumber(digits) + 0.0, tonumber(exponent) < 0 and 0.5 or 2
  for _ = 1, math.abs(tonumber(exponent) or 0) do
    number = number * factor
  end
  return number
end

local function parse(bytes)
  local tables, named, count, at = { {} }, 1, 0, 1
  local function read()
    local tag = bytes:sub(at, at)
    if tag == "t" or tag == "f" then
      at = at + 1
      return tag == "t"
    end
    local text, after = bytes:match(tag == "s" and "^(%d+):()" or "^([%w-]+);()", at + 1)
    local number = text and #text <= 24 and read_number(text)
    if not number then return nil end
    at = after
    if tag == "n" then return number end
    if tag == "s" and number <= #bytes then
      at = after + number
      return bytes:sub(after, at - 1)
    end
    if tag == "r" and number == named + 1 then
      named, tables[number] = named + 1, {}
    end
    return tag == "r" and tables[number] or nil
  end
  while count < named and bytes:sub(at, at) == "{" do
    count, at = count + 1, at + 1
    while bytes:sub(at, at + 1) ~= "}\n" do
      local key, value = read(), read()
      sections.need(key ~= nil and type(key) ~= "table" and key == key and value ~= nil, "data near byte " .. at)
      rawset(tables[count], key, value)
    end
    at = at + 2
  end
  sections.need(count == named and at > #bytes, "data near byte " .. at)
  return tables[1]
end

---A polynomial hash, whose products stay exact in a double.
---@param bytes string
---@return string
function version_1.checksum(bytes)
  local sum = #bytes + 0.0
  for at = 1, #bytes, 3 do
    local a, b, c = bytes:byte(at, at + 2)
    sum = (sum * 65599 + a + (b or 0) * 256 + (c or 0) * 65536) % 4294967291
  end
  return ("%.0f"):format(sum)
end

local function unwrap(bytes)
  local version, sum, ending, start = bytes:sub(1, 60):match "^prowl%-world (%d+) (%d+)(\r?)\n()"
  if version and version ~= "1" then
    error(("the world was saved in version %s, but not by Prowl"):format(version), 0)
  end
  if ending == "\r" then error("the saved world's line endings were changed; write and read it in binary mode", 0) end
  local body = version and bytes:sub(start)
  if not body or version_1.checksum(body) ~= sum then error("the saved world is damaged or cut short", 0) end
  return body
end

-- Appends a task and those below it, as progress.lua does.
local function add_task(data, task, first, is_reached)
  local tasks, node = data.tasks, { kind = task.kind, children = #task, fields = {} }
  sections.need(#data.nodes - first < MOST_PARTS, "progress")
  data.nodes[#data.nodes + 1] = node
  tasks[#tasks + 1] = #data.nodes
  local is_active = task.active or is_reached and task.kind == "script" and task.status == "running"
  tasks[#tasks + 1] = is_active and (task.drives and 2 or 1) or 0
  tasks[#tasks + 1] = task.status or false
  tasks[#tasks + 1] = task.detail or false
  local length_at = #tasks + 1
  tasks[length_at] = 0
  for field, value in next, task.fields do
    node.fields[#node.fields + 1] = field
    tasks[#tasks + 1] = #node.fields
    tasks[#tasks + 1] = value
  end
  tasks[length_at] = #tasks - length_at
  for _, child in ipairs(task) do
    add_task(data, child, first, task.active)
  end
end

---Raises if it is damaged.
---@param bytes string
---@return table data
---@return table user_data
function version_1.read(bytes)
  local old = parse(unwrap(bytes))
  sections.conform(old, { npcs = {}, changes = {} }, "contents")
  local data = { now = old.now, crowd = old.crowd, fog = old.fog, zone = { members = old.changes }, sections = {} }
  local user_data = { memory = old.memory, memories = {}, mods = {}, scripts = {} }
  data.ids, data.fields, data.behaviours, data.progress, data.nodes, data.tasks = {}, {}, {}, {}, {}, {}
  for slot, npc in ipairs(old.npcs) do
    data.ids[slot], user_data.memories[slot] = npc.id, npc.memory
    for field, value in next, npc do
      data.fields[field] = data.fields[field] or {}
      data.fields[field][slot] = value
    end
    data.behaviours[slot] = npc.progress and (npc.behaviour or {}) or false
    data.progress[slot] = #data.tasks + 1
    if npc.progress then add_task(data, npc.progress, #data.nodes, true) end
  end
  for _, section in ipairs(sections.list) do
    data.sections[section.name] = section.from_v1 and section.from_v1(old)
  end
  return data, user_data
end

return version_1
