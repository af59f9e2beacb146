-- Reads a behaviour's options into a node. Tables are copied, so that a definition never changes once made.
local check = require "prowl.check"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"
local values = require "prowl.squad.values"

local options = { MOST_POINTS = 1000 }

-- Which axes count depends on the world, so a vector stays a vector.
local function copy_point(value)
  local ok, x, y, z, is_vector = pcall(space.coordinates, value)
  if not (ok and space.is_finite(x) and space.is_finite(y or z) and space.is_finite(z or y)) then return nil end
  return is_vector and { x = x, y = y, z = z } or y and { x, y, z }
end

local function copy_points(list)
  if type(list) ~= "table" or #list == 0 or #list > options.MOST_POINTS then return nil end
  local points, is_flat = {}, type(list[1]) == "number"
  for i = 1, #list, is_flat and 2 or 1 do
    local point = copy_point(is_flat and { list[i], list[i + 1] } or list[i])
    if not point then return nil end
    points[#points + 1] = point
  end
  return points
end

---An obstacle or a door, or the same as plain data, which a mod can write and a memory can hold.
---@alias prowl.Building userdata|{ obstacle: prowl.Id }

---@param value any
---@return { obstacle: prowl.Id }? building nil for anything else
function options.building(value)
  local class = type(value) == "userdata" and getmetatable(value)
  if class == "prowl.Obstacle" or class == "prowl.Door" then return { obstacle = value:id() } end
  local id = type(value) == "table" and rawget(value, "obstacle")
  return (type(id) == "string" or type(id) == "number" and id % 1 == 0) and { obstacle = id } or nil
end

---The types that behaviours take, besides check.types.
---@type table<string, prowl.OptionType>
options.types = {
  pace = check.numbers("a share of full speed, from 0.01 to 1", 0.01, 1),
  id = values.types.id,
  limit = values.types.limit,
  name = values.types.name,
  behaviour = {
    "a behaviour",
    function(value)
      if type(value) == "function" then return nil, "call it, or wrap it in action or script" end
      local is_list = type(value) == "table" and tree.node(rawget(value, 1))
      return tree.node(value), is_list and "wrap the list in priority or sequence" or nil
    end,
  },
  point = { "a point", copy_point },
  place = {
    "a point, or the name of one in the NPC's memory",
    function(value) return type(value) == "string" and value or copy_point(value) end,
  },
  route = {
    "a list of 1 to " .. options.MOST_POINTS .. " points, or the name of one in the NPC's memory",
    function(value) return type(value) == "string" and value or copy_points(value) end,
  },
  npc = {
    "an NPC or its id",
    function(value)
      if type(value) == "table" and type(value.id) == "function" then return value:id() end
      if type(value) == "table" then value = value.id end
      local is_hash = type(value) == "userdata" and rawget(_G, "hash_to_hex") and type(getmetatable(value)) ~= "string"
      return (is_hash or type(value) == "string" or type(value) == "number" and value % 1 == 0) and value or nil
    end,
  },
}

for name, other in next, { destination = options.types.place, leader = options.types.npc } do
  local read = other[2]
  options.types[name] = {
    other[1] .. ", or an obstacle",
    function(value) return options.building(value) or read(value) end,
  }
end

---Raises at the line that called the function that calls this.
---@param name string the behaviour's
---@param argument string
---@param value any
---@param type_name string
---@param depth? integer
---@return any
function options.one(name, argument, value, type_name, depth)
  return (check.value("behaviour." .. name, argument, value, options.types[type_name] or type_name, 1 + (depth or 0)))
end

local schemas = {}

---@param name string the behaviour's
---@param given table?
---@param schema string as for check.schema
---@param depth? integer
---@return table node
function options.read(name, given, schema, depth)
  schemas[schema] = schemas[schema]
    or check.schema(schema:find "name:" and schema or schema .. " name:name", options.types)
  return (check.read("behaviour." .. name, given, schemas[schema], 1 + (depth or 0)))
end

---Reads a list that has options beside its entries.
---@param name string the behaviour's
---@param list any
---@param schema string
---@param depth? integer
---@return table node
---@return any[] entries
function options.list(name, list, schema, depth)
  depth = 1 + (depth or 0)
  check.that("behaviour." .. name, "list", list, type(list) == "table" and list[1], "a list of behaviours", depth)
  local entries, given, count = {}, {}, 0
  for key, value in next, list do
    if type(key) == "number" then
      count = count + 1
      entries[count] = list[count] or false
    else
      given[key] = value
    end
  end
  return options.read(name, given, schema, depth), entries
end

---Reads an entry of such a list: one behaviour, and options beside it.
---@param name string the list's behaviour's
---@param entry any
---@param schema string
---@param depth? integer
---@return table child
---@return table options
function options.entry(name, entry, schema, depth)
  depth = 1 + (depth or 0)
  local wanted = "a table of one behaviour and its " .. schema:match "%a+"
  check.that("behaviour." .. name, "entry", entry, type(entry) == "table" and entry[1] and not entry[2], wanted, depth)
  local given, entries = options.list(name, entry, schema, depth)
  return options.one(name, "behaviour", entries[1], "behaviour", depth), given
end

---The value of an option that may name a field of the NPC's memory.
---@param npc prowl.Npc
---@param option any
---@return any
function options.recall(npc, option)
  if type(option) ~= "string" then return option end
  return npc.memory[option] or error(("the NPC's memory has no '%s'"):format(option:sub(1, 40)), 0)
end

return options
